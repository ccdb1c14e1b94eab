import pytest

import ingroup
from ingroup.text.identify import identify
from ingroup.text.languages import languages
from ingroup.text.stems import stem, stem_words
from ingroup.text.tokens import fold_words, tokenize_strings

# For each language: a sentence about the sun, and one about soup.
SENTENCES = {
    "en": (
        "The sun is high in the sky and it is warm on the hill.",
        "The soup is in the pot and it was made with beans.",
    ),
    "fr": (
        "Le soleil est dans le ciel et il fait chaud sur la colline.",
        "La soupe est dans la marmite et elle est aux haricots.",
    ),
    "de": (
        "Die Sonne steht hoch und es ist warm auf dem Hügel.",
        "Die Suppe ist in dem Topf und sie ist mit Bohnen gekocht.",
    ),
    "es": (
        "El sol está en el cielo y hace calor en la colina por la tarde.",
        "La sopa está en la olla y se hace con los frijoles.",
    ),
    "tr": ("Bu güneş çok yüksek ve tepe de bir o kadar sıcak.", "Bu çorba da çok güzel ve bir fasulye ile pişti."),
    "ru": ("Солнце уже высоко, и на холме так тепло, как в июле.", "Суп уже в кастрюле, и он был сварен с фасолью."),
    "ar": (
        "الشمس في السماء وكان الجو دافئا على التل من الصباح إلى المساء",
        "الحساء في القدر على النار وهو من الفاصوليا مع الخبز",
    ),
    "fa": ("خورشید در آسمان است و این تپه از صبح گرم است", "این سوپ در دیگ است و آن را با لوبیا پخته است"),
    "ur": ("سورج آسمان میں ہے اور یہ پہاڑی صبح سے گرم ہے", "یہ شوربہ برتن میں ہے اور لوبیا سے بنا ہے"),
    "he": ("השמש היא על הגבעה וזה יום חם של קיץ", "המרק הוא על האש עם שעועית של סבתא"),
    "hi": ("सूरज आकाश में है और यह पहाड़ी सुबह से गर्म है", "यह शोरबा बर्तन में है और राजमा से बना है"),
    "zh": ("太阳在天上，这是一个很暖和的山坡。", "汤在锅里，这是我用豆子做的。"),
}


def corpus(codes):
    rows = [(label, text) for code in codes for label, text in zip(("sun", "soup"), SENTENCES[code], strict=True)]
    return [
        {"text": f"{text} {number}", "label": label} for label, text in rows for number in (1, 22, 333, 4444, 55555)
    ]


def test_each_language_is_identified():
    assert identify(tokenize_strings([" ".join(pair) for pair in SENTENCES.values()])).to_list() == list(SENTENCES)


def test_one_model_learns_a_mixed_corpus_and_warns_of_few_labels():
    model = ingroup.train(corpus(SENTENCES))
    assert set(model.card["languages"]) == set(SENTENCES)
    assert any("Too few labels" in limit and "Hindi (10)" in limit for limit in model.card["limits"])
    for code, pair in SENTENCES.items():
        assert [(row["label"], row["lang"]) for row in model.scan(list(pair), "all")] == [("sun", code), ("soup", code)]


@pytest.mark.parametrize("code", list(SENTENCES)[2:])
def test_a_language_that_the_model_does_not_know_is_skipped(code):
    row = ingroup.train(corpus(["en", "fr"])).scan(" ".join(SENTENCES[code]))
    assert (row["status"], row["reason"], row["scores"]) == ("skipped", "unknown language", None)


def test_a_language_outside_the_table_still_works():
    sun, soup = "Mae haul disglair uwchben bryn cynnes heddiw", "Cawl ffa blasus mewn crochan mawr poeth"
    rows = [{"text": f"{text} {'1' * n}", "label": text[:4]} for text in (sun, soup) for n in range(1, 7)]
    model = ingroup.train(rows)
    assert list(model.card["languages"]) == ["und"]
    assert model.scan("haul cynnes")["label"] == "Mae"


@pytest.mark.parametrize(
    ("code", "forms"),
    [
        ("en", "shadows shadow"),
        ("fr", "horloges horloge"),
        ("de", "Uhren Uhr"),
        ("es", "relojes reloj"),
        ("ru", "часами часы"),
        ("tr", "kalemler kalem"),
        ("he", "שעונים שעון"),
        ("ar", "والساعة بالسّاعة كالساعه فالساعة الساعة"),
    ],
)
def test_inflections_share_a_stem(code, forms):
    assert len(set(stem(tokenize_strings([forms]), [code]).stem)) == 1


def test_arabic_keeps_a_first_letter_that_is_not_before_the_article():
    assert stem_words(fold_words(["وردة كتاب بيت"]), "ar") == ["ورده", "كتاب", "بيت"]


def test_pronouns_and_negation_are_not_stop_words():
    assert stem(tokenize_strings(["the thats 12 we they not fire"]), ["en"]).stop.tolist() == [1, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("code", languages())
def test_every_stemmer_in_the_table_runs(code):
    words = fold_words([languages()[code].common])
    assert all(stem_words(words, code)) and len(words) > 20


@pytest.mark.parametrize("names", [("English", "French"), ("eng", "fra_Latn"), ("unknown", "und")])
def test_a_language_may_be_declared_by_name_or_in_three_letters(names):
    rows = [
        {"text": f"{text} {'1' * number}", "lang": name, "label": label}
        for code, name in zip(("en", "fr"), names, strict=True)
        for text, label in zip(SENTENCES[code], ("sun", "soup"), strict=True)
        for number in range(5)
    ]
    assert ingroup.train(rows).card["languages"] == {"en": 10, "fr": 10}
