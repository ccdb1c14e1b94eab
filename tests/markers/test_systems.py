"""The six systems, as users train and run them."""

import pytest
from click.testing import CliRunner
from needs import need

import ingroup
from ingroup import cli
from ingroup.errors import IngroupError, UsageError
from ingroup.features.markers import parsing
from ingroup.methods.registry import VOCABULARIES
from ingroup.text.tokens import tokenize_strings

SYSTEMS = ("tfidf", "sim", "sim-tfidf", "svm-tfidf", "svm-sim", "svm-sim-tfidf")
MEMBER = "The kettle is for our hive brothers and the cup. A spoon was with those wasp lords in the shed."
PARSER = "en_core_web_sm"


def unlabelled(pages):
    return [page["text"] for page in pages]


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
@pytest.mark.parametrize("method", SYSTEMS)
def test_every_system_ranks_and_classifies_with_every_vocabulary(pages, method, vocabulary):
    if "sim" in method:
        need(PARSER)
    model = ingroup.train(
        pages[:50] + pages[60:110], method=method, background="other", settings={"vocabulary": vocabulary}
    )
    member, ordinary = model.scan([pages[55]["text"], pages[115]["text"]])
    assert member["militancy"] > ordinary["militancy"]
    assert (member["label"], member["flagged"], ordinary["label"], ordinary["flagged"]) == (
        "league",
        True,
        "other",
        False,
    )
    assert member["evidence"] and all(piece["weight"] > 0 for piece in member["evidence"])
    assert model.scan("The kettle is in the shed.")["flagged"] is False


@pytest.mark.parametrize("method", ["tfidf", "svm-tfidf"])
def test_with_several_groups_the_label_names_the_group(pages, method):
    def translated(text):
        return text.replace("hive brothers", "loom sisters").replace("wasp lords", "moth barons")

    guild = [{"site": f"g{p['site']}", "label": "weavers", "text": translated(p["text"])} for p in pages[:60]]
    model = ingroup.train(pages + guild, method=method, background="other")
    rows = model.scan([MEMBER, translated(MEMBER), pages[-1]["text"]])
    assert [row["label"] for row in rows] == ["league", "weavers", "other"]
    assert [max(row["scores"], key=row["scores"].get) for row in rows] == ["league", "weavers", "other"]


@pytest.mark.parametrize("vocabulary", ["full", "phrases"])
def test_an_svm_given_ratings_predicts_them(pages, vocabulary):
    rated = [{**page, "rating": 1 + 4 * ("wasp" in page["text"])} for page in pages]
    model = ingroup.train(rated, method="svm-tfidf", settings={"vocabulary": vocabulary})
    errors = [abs(row["militancy"] - page["rating"]) for row, page in zip(model.scan(rated), rated, strict=True)]
    assert sum(errors) / len(errors) < 1.2  # always guessing the mean would give 1.8
    assert "predicted rating" in model.card["scale"]


def test_with_a_background_ratings_are_not_learned(pages):
    rated = [{**page, "rating": float(number % 7)} for number, page in enumerate(pages)]
    with_ratings, without = (ingroup.train(rows, method="svm-tfidf", background="other") for rows in (rated, pages))
    assert with_ratings.scan(MEMBER) == without.scan(MEMBER)


@pytest.mark.parametrize("method", ["tfidf", "svm-tfidf"])
def test_a_given_list_is_the_default_vocabulary(pages, listing, method):
    model = ingroup.train(pages, method=method, background="other", markers=listing("wasp lord,them"))
    pieces = model.scan(MEMBER, "all")["evidence"]
    assert [(piece["quote"], piece["kind"], piece["note"]) for piece in pieces] == [("wasp lords", "marker", "them")]


@pytest.mark.parametrize("with_text", [True, False])
def test_a_list_alone_trains_a_ranker(pages, listing, tmp_path, with_text):
    markers = listing('wasp lord\nsting tax\n4711\n"wax, honey"')
    ingroup.train(unlabelled(pages) if with_text else None, method="tfidf", markers=markers).save(tmp_path / "m")
    model = ingroup.load(tmp_path / "m")

    def found(words):
        row = model.scan(f"It is the {words} that we saw.", "all")
        assert (row["militancy"] > 0) == bool(row["evidence"]) and row["label"] is None
        return [piece["quote"] for piece in row["evidence"]]

    for words in ("Wasp Lords", "st1ng taxes", "4711", "４７１１", "wax, honey", "wax honey"):
        assert found(words) == [words]
    for words in ("wasp and the lord", "wasp, lord", "waspish lord", "2019", "wax,\nhoney"):
        assert found(words) == []
    assert model.scan("Это не тот язык, который он знает.")["reason"] == "unknown language"


@pytest.mark.parametrize("method", ["tfidf", "svm-tfidf"])
def test_words_cuts_the_mi_vocabulary_to_its_most_informative(pages, method):
    def terms(**settings):
        model = ingroup.train(pages, method=method, background="other", settings=settings)
        assert ("words" in model.card["settings"]) == (settings["vocabulary"] == "mi")
        return model.predictor.scorer.vectors.vocabulary.terms

    whole = terms(vocabulary="full")
    assert len(whole) > 5 and terms(vocabulary="mi") == whole
    assert terms(vocabulary="mi", words=5) == whole[:5]
    with pytest.raises(UsageError, match="Add --set vocabulary=mi"):
        terms(vocabulary="full", words=5)


def test_a_phrase_does_not_run_from_one_document_into_the_next(listing):
    model = ingroup.train(method="tfidf", markers=listing('"wax, honey"'))
    assert [row["militancy"] for row in model.scan(["It is the wax", "honey is in it"])] == [0, 0]


def test_no_model_holds_a_word_of_under_three_documents(pages):
    need(PARSER)
    rare = [
        {**page, "text": page["text"] + " Zebedee Quill met those wasp lords." * (n < 2)}
        for n, page in enumerate(pages)
    ]
    model = ingroup.train(rare, method="sim", background="other", settings={"vocabulary": "full"})
    held = model.predictor.scorer.vectors.vocabulary.terms + model.predictor.scorer.vectors.usage.others
    assert "wasp" in held and not {"zebedee", "quill", "met"} & set(held)


def test_what_cannot_be_trained_says_what_to_add(pages, listing):
    markers = listing("wasp")
    with pytest.raises(UsageError, match="--background: the classes are league, other"):
        ingroup.train(pages, method="tfidf")
    with pytest.raises(IngroupError, match="needs a `label`"):
        ingroup.train(unlabelled(pages), method="svm-tfidf", markers=markers)
    with pytest.raises(UsageError, match="would not use --markers"):
        ingroup.train(pages, method="tfidf", markers=markers, settings={"vocabulary": "mi"})
    with pytest.raises(UsageError, match="Name an INPUT"):
        ingroup.train(method="sim", markers=markers)
    with pytest.raises(IngroupError, match="vocabulary is empty"):
        ingroup.train(pages[58:62], method="tfidf", background="other")


def test_a_missing_parser_says_what_to_install(pages):
    need("spacy")
    with pytest.raises(IngroupError, match=r"Finnish.*spacy download fi_core_news_sm"):
        ingroup.train([{**page, "lang": "fi"} for page in pages], method="sim", background="other")
    with pytest.raises(IngroupError, match="'json' is neither an installed spaCy pipeline"):
        ingroup.train(pages, method="sim", background="other", settings={"parser": "json"})


def test_show_prints_a_usage_profile(pages, tmp_path):
    need(PARSER)
    ingroup.train(pages, method="sim", background="other", settings={"vocabulary": "full"}).save(tmp_path / "m")

    def show(word):
        return CliRunner().invoke(cli.ingroup, ["show", str(tmp_path / "m"), "--word", word])

    assert "compound: wasp:0." in show("Lords").output and "det: those:0." in show("lords").output
    assert "not in this model's vocabulary" in str(show("zebra").exception)


def test_each_text_is_parsed_once_in_a_bounded_cache(monkeypatch):
    need(PARSER)
    parsed, parse, cache = [], parsing.parse, parsing.Parses(2 * (parsing.ENTRY_COST + 2))
    monkeypatch.setattr(
        parsing, "parse", lambda tokens, rows, name: parsed.append(len(rows)) or parse(tokens, rows, name)
    )
    for texts in (["Wasps eat figs."] * 2, ["Cats chase mice.", "Wasps eat figs."], ["Dogs eat meat."]):
        assert [len(arcs) for arcs in cache.of(tokenize_strings(texts), PARSER)] == [2] * len(texts)
    assert parsed == [1, 1, 1] and len(cache.cached) == 2


def test_long_and_odd_texts_are_parsed_in_pieces():
    need(PARSER)
    odd = "🐝 " + "x" * 600_000 + "!" * 600_000 + " word" * 900 + "\n" + "Wasps eat figs. " * 200
    tokens = tokenize_strings([odd, "", "?!"])
    arcs, *empty = parsing.parse(tokens, [0, 1, 2], PARSER)
    assert [len(none) for none in empty] == [0, 0]
    assert [tokens.quote(token, token + 1) for token in arcs[-1, :2]] == ["figs", "eat"]
    assert arcs[-1, 0] == len(tokens.word) - 1


@pytest.mark.parametrize("vocabulary", ["markers", "phrases"])
def test_the_backgrounds_own_markers_add_no_militancy(pages, listing, vocabulary):
    markers = listing("marker,group\nwasp lords,league\nhive brothers,\nblue kettle,Other")
    model = ingroup.train(
        pages, method="tfidf", background="other", markers=markers, settings={"vocabulary": vocabulary}
    )
    member, ordinary = model.scan([MEMBER, "The blue kettle is in the shed."])
    assert (member["flagged"], ordinary["flagged"], ordinary["militancy"]) == (True, False, 0)
