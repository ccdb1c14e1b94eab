"""Searching a case for the forms of a word."""

import pytest

from ingroup.review.case import Case
from ingroup.review.search.query import hits
from ingroup.review.snippets import snippet
from ingroup.text.languages import languages
from ingroup.text.tokens import tokenize_strings

FORMS = {
    "en": ["lantern lanterns Lantern's", "carry carried carries carrying", "sun-dial sun-dials"],
    "ar": ["فانوس الفانوس والفانوس بالفانوس للفانوس وفانوس فانوسها", "ساعة الساعات ساعتها", "بيت البيت وبيت"],
    "fr": ["horloge l'horloge horloges", "cheval chevaux", "chanter chantée chantaient"],
    "ru": ["фонарь фонари фонарями ФОНАРЕЙ", "ёлка елки"],
    "he": ["ירושלים בירושלים ובירושלים מירושלים לירושלים", "פנס הפנסים ופנס", "שעון השעונים", "זורבלק בזורבלק לזורבלק"],
    "de": ["Haus Häuser Hauses Häusern", "Uhr Uhren"],
    "es": ["farol faroles", "canción canciones", "cantar cantaban"],
    "fa": ["چراغ چراغها چراغ\u200cهای", "کتاب کتابم"],
    "ur": ["لالٹین لالٹینیں لالٹینوں", "لڑکا لڑکے لڑکوں"],
    "tr": ["fener fenerler feneri fenerlerimizden", "ev evde evleri", "kitap kitabı", "IŞIK ışıklar"],
    "hi": ["लालटेन लालटेनों", "लड़का लड़के"],
    "it": ["orologio orologi"],
    "pt": ["relógio relógios"],
    "nl": ["boom bomen"],
    "sv": ["klocka klockorna"],
    "da": ["lygte lygterne"],
    "no": ["lykt lyktene"],
    "fi": ["kello kellossa kellot"],
    "pl": ["zegar zegarów zegarami"],
    "cs": ["svítilna svítilnami"],
    "hr": ["svjetiljka svjetiljkama"],
    "ro": ["ceas ceasul"],
    "hu": ["lámpa lámpák lámpában"],
    "id": ["baca membaca dibaca bacaan"],
    "ca": ["rellotge rellotges"],
    "lt": ["žibintas žibintai"],
    "et": ["raamat raamatud"],
    "uk": ["ліхтар ліхтарі ліхтарями"],
    "bg": ["часовник часовникът"],
    "sr": ["светиљка светиљкама"],
    "el": ["φανάρι φανάρια ΦΑΝΑΡΙΑ"],
    "ta": ["விளக்கு விளக்குகள்"],
    "ko": ["등불 등불을 등불들이"],
    "ja": ["食べる 食べた 食べました"],
}
FAMILIES = [family.split() for families in FORMS.values() for family in families]


@pytest.fixture
def index(tmp_path):
    """Gives a function from a query to the texts that it finds."""

    def index(texts):
        words = Case.create(tmp_path / "a.case").words
        words.add(1, tokenize_strings(texts))

        def found(query):
            found = [texts[number - 1] for number in words.find(query)]
            assert all(hits(words.terms(query), found)), "whatever is found can be shown"
            return found

        return found

    return index


def test_every_language_with_a_stemmer_is_tried():
    assert FORMS.keys() >= {code for code, row in languages().items() if row.stemmer}


def test_each_form_finds_the_others_and_no_other_word(index):
    """No text here is long enough to show its language."""
    found = index([form for family in FAMILIES for form in family])
    wrong = {}
    for family in FAMILIES:
        for form in family:
            expected = {other for other in family if "'" not in form or other == form}
            if differing := set(found(form)) ^ expected:
                wrong[form] = differing
    assert wrong == {}


def test_a_language_lends_its_rules_only_to_texts_that_may_be_in_it(index):
    english = "We take care of the garden, and it is in bloom."
    italian = "Il giardino è una delle cose che sono care a tutti."
    mixed = f"{english} She wrote to them that they had been there: die Häuser sind nicht mit dem Zug zu sehen."
    found = index([english, italian, mixed])
    assert (found("caro"), found("Haus"), found("gardens")) == ([italian], [mixed], [english, mixed])


SENTENCES = {
    "relógio": "Os relógios da torre não são de ouro, mas todos gostam de os ver.",
    "boom": "De bomen in het park zijn al oud.",
    "klocka": "Klockorna i tornet är gamla, men de går.",
    "zegar": "Nie ma tu zegarów, a to jest problem.",
    "svítilna": "Šli jsme do lesa se svítilnami a bylo to dobré.",
    "ліхтар": "На вулиці не було ліхтарів, і ми пішли додому.",
    "fener": "Bu fenerler çok eski ama hala yanıyor.",
    "lámpa": "A lámpák a szobában nem égnek.",
    "orologio": "Gli orologi a Roma in estate",
    "Uhr": "Uhren in Berlin",
    "چراغ": "چراغها را در خانه روشن کردیم",
}


def test_forms_are_found_among_languages_that_share_function_words(index):
    found = index(list(SENTENCES.values()))
    assert {query: found(query) for query in SENTENCES} == {query: [text] for query, text in SENTENCES.items()}


def test_two_english_words_stay_apart_in_a_text_too_short_to_show_its_language(index):
    assert index(["Nice care package", "Nice cars"])("car") == ["Nice cars"]


def test_letters_that_only_look_like_prefixes_are_kept(index):
    found = index(["שלום", "כלום", "كتاب", "عتاب", "وتاب"])
    assert (found("שלום"), found("كتاب")) == (["שלום"], ["كتاب"])


def test_scripts_without_spaces_are_searched_by_their_runs(index):
    texts = ["我们喜欢灯笼和阳光", "笼灯", "東京のランタンは綺麗です"]
    found = index(texts)
    assert (found("灯笼"), found("ランタン"), found("東京 綺麗")) == (texts[:1], texts[2:], texts[2:])


def test_a_snippet_shows_the_hit_as_it_was_written(tmp_path):
    text = "😀 Plain words go on. " * 300 + "Two LANTERNS hung there. " + "More words follow. " * 50
    words = Case.create(tmp_path / "a.case").words
    words.add(1, tokenize_strings([text]))
    runs = snippet(text, hits(words.terms("lantern"), [text])[0])
    assert [run.text for run in runs if run.kind == "hit"] == ["LANTERNS"]
    shown = "".join(run.text for run in runs)
    assert (shown[0], shown[-1], shown.strip("… \xa0") in text, len(shown) < 260) == ("…", "…", True, True)


def test_a_search_finds_every_text_however_many(tmp_path):
    words = Case.create(tmp_path / "a.case").words
    words.add(1, tokenize_strings(["a lantern"] * 60_000))
    assert words.find("lantern").tolist() == list(range(1, 60_001))
