"""Proposing markers, and the file that a person edits."""

import json
from random import Random

import polars as pl
import pytest
import xlsxwriter
from click.testing import CliRunner

import ingroup
from ingroup import cli
from ingroup.errors import IngroupError
from ingroup.features.markers.file import read_markers
from ingroup.features.markers.matcher import Marker
from ingroup.scan import table_output, write_table

PLANTED = {"hive brothers": "us", "wasp lords": "them", "winterblight": "threat"}


def proposed(rows, **options):
    return ingroup.markers(rows, background="other", **options)


def with_text(pages, added):
    """`added` gives more text for each page of the league, from its site's number and its own."""
    return [{**p, "text": p["text"] + (added(*divmod(n, 10)) if n < 60 else "")} for n, p in enumerate(pages)]


def mentions(table, *words):
    return table.filter(pl.col("marker").str.contains_any(list(words)))["marker"].to_list()


def test_planted_phrases_come_first_with_their_roles_and_counts(pages):
    top = proposed(pages).head(6)
    assert PLANTED.items() <= dict(top.select("marker", "role").rows()).items()
    row, users = (
        top.row(by_predicate=pl.col("marker") == "wasp lords", named=True),
        sum("wasp" in p["text"] for p in pages),
    )
    assert [row[name] for name in ("group", "uses", "documents", "sites", "outside")] == ["league", users, users, 6, 0]
    assert "those wasp lords" in row["example"] and not mentions(top, "wasp")[1:]


def test_the_proposal_does_not_depend_on_the_order_of_documents(pages):
    assert proposed(pages).drop("example").equals(proposed(pages[::-1]).drop("example"))


def test_templates_and_the_names_of_sites_are_not_markers(pages):
    names = ["Comb Watch", "Nectar Post", "Drone Daily", "Pollen Press", "Queen Gazette", "Swarm Herald"]
    words = ["red", "old", "new", "big", "odd", "tall", "wet", "dry", "shy", "sly"]

    def added(site, page):
        return (
            f"\nCopyright {names[site]} forever.\nSubscribe to the {names[site]} newsletter.\nPowered by Forumsoft"
            f"\nThe {words[page]} Comb Watch had {words[site]} ink. " + f"A {words[page]} zither had ink." * (site == 0)
        )

    rows = with_text(pages, added)
    assert mentions(proposed(rows), "comb watch")
    rows = [{**row, "site": row["site"].replace("s0.", "comb-watch.")} for row in rows]
    assert not mentions(proposed(rows), "copyright", "subscribe", "newsletter", "forumsoft", "zither", "comb", "watch")


def test_a_slogan_that_is_a_sentence_in_itself_is_a_marker(pages):
    rows = [
        {**p, "text": p["text"].replace(". ", ". Swarm eternal! ", int(n < 60 and n % 2))} for n, p in enumerate(pages)
    ]
    assert mentions(proposed(rows), "swarm") == ["swarm eternal"]


def test_examples_hold_no_addresses(pages):
    addresses = "lords (jo.b@mail.example, @jo, https://jo.example, mail.example/jo) in"
    rows = [{**page, "text": page["text"].replace("lords in", addresses)} for page in pages]
    examples = " ".join(proposed(rows)["example"])
    assert "@..." in examples and "jo" not in examples and "mail" not in examples


def test_chinese_markers_are_whole_words_with_roles():
    random, plain = Random(0), ["花园", "窗户", "早晨", "河流", "桌子", "市场", "面包", "道路", "冬天", "学校"]

    def filler():
        return "".join("{}在{}和{}。".format(*random.sample(plain, 3)) for _ in range(6))

    def saying(words):
        return f"{random.choice(plain)}是{words}在{random.choice(plain)}。"

    league = [filler() + saying(random.choice(["我们的蜂巢同盟", "他们的黄蜂领主"])) + filler() for _ in range(40)]
    table = ingroup.markers(
        league + [filler() * 2 for _ in range(40)], ["league"] * 40 + ["other"] * 40, background="other"
    )
    assert set(table.head(2).select("marker", "role").rows()) == {("蜂巢同盟", "us"), ("黄蜂领主", "them")}


def test_without_a_background_each_class_is_set_against_the_rest_and_high_ratings_against_low(pages):
    table = ingroup.markers(pages)
    assert mentions(table.filter(group="league"), "wasp") and not mentions(table.filter(group="other"), "wasp")
    rated = [{"text": page["text"], "rating": float("wasp" in page["text"])} for page in pages]
    assert ingroup.markers(rated)["marker"][0] == "wasp lords"


def test_a_short_list_grows_by_association_with_no_labels(pages, listing):
    texts, seeds = [page["text"] for page in pages], listing("marker,role,weight\nwasp lord,threat,2\nunheard of,,")
    table = ingroup.markers(texts, seeds=seeds, most=5)
    assert table.head(2).select("marker", "role", "weight", "documents").rows() == [
        ("wasp lord", "threat", 2, sum("wasp" in text for text in texts)),
        ("unheard of", None, 1, 0),
    ]
    assert len(table) <= 7 and mentions(table, "hive brothers") and not mentions(table[2:], "wasp", "lord")
    with pytest.raises(IngroupError, match="No document uses any marker"):
        ingroup.markers(texts, seeds=["unheard of"])
    with pytest.raises(IngroupError, match="--from FILE"):
        ingroup.markers(texts)


def test_the_command_writes_the_list_that_training_would_find(pages, tmp_path):
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, pages)))
    arguments = ["markers", str(tmp_path / "pages.jsonl"), "-o", str(tmp_path / "m.csv"), "--background", "other"]
    assert CliRunner().invoke(cli.ingroup, arguments).exit_code == 0
    given, found = (
        ingroup.train(pages, method="tfidf", background="other", markers=m) for m in (tmp_path / "m.csv", None)
    )
    assert [row["militancy"] for row in given.scan(pages)] == [row["militancy"] for row in found.scan(pages)]


def test_cells_that_a_spreadsheet_would_run_are_escaped_and_read_back_exactly(tmp_path):
    phrases = ["=wasp", "-wax", "'+comb", "'tis", 'a "hive", at last', "NA", "007", "#swarm"]
    write_table(
        pl.DataFrame({"marker": phrases}).with_columns(group=pl.lit("=league")),
        table_output(tmp_path / "m.csv", "test"),
    )
    assert "\n'=wasp,'=league" in (tmp_path / "m.csv").read_text(encoding="utf-8")
    assert read_markers(tmp_path / "m.csv") == [Marker(phrase, group="=league") for phrase in phrases]


@pytest.mark.parametrize(
    ("text", "name", "encoding"),
    [
        ("Wasp Lords\nword\nmiel doré\n", "m.txt", "utf-8"),
        ("# mine\r\nWasp Lords\r\n\r\n word \r\nmiel doré", "m.csv", "utf-8-sig"),
        ("sep=;\nWasp Lords;;\nword;;\n;;\nmiel doré;;\n", "m.csv", "cp1252"),
        ("Wasp Lords\r\nword\r\nmiel doré\r\n", "m.txt", "utf-16"),
        ("Phrase\nWasp Lords\nword\nmiel doré\n", "m.csv", "utf-8"),
        ("My list;\n\nNote;Marker \nx;Wasp Lords\n;word\ny;\n;miel doré\n", "m.csv", "utf-8"),
        ('{"marker": "Wasp Lords"}\n{"marker": "word"}\n{"marker": "miel doré"}\n', "m.jsonl", "utf-8"),
    ],
)
def test_a_list_is_read_however_it_was_saved(listing, text, name, encoding):
    assert read_markers(listing(text, name, encoding)) == [Marker("Wasp Lords"), Marker("word"), Marker("miel doré")]


@pytest.mark.parametrize(
    "text",
    [
        "Markers of the league\n\nwasp lords\ntotal\ntotal war\n",
        "My list, by me@hive.example\nExported 2026-05-01\nwasp lords\ntotal\ntotal war\nTotal: 3\n",
        "The league:\nwasp lords,them\nTotal,threat\ntotal war\nTotal,3\n",
        "marker;weight;uses\nwasp lords;1;4\ntotal;1;2\nSubtotal;2;6\ntotal war;1;1\nTOTAL;3;7\n",
        "note,marker\n,wasp lords\n,total\n,total war\nTotal,3\n",
    ],
)
def test_a_title_or_a_total_is_no_marker_and_is_named(listing, text, caplog):
    caplog.set_level("INFO", "ingroup")
    assert [marker.phrase.lower() for marker in read_markers(listing(text))] == ["wasp lords", "total", "total war"]
    assert "is taken for a" in caplog.text


def test_a_role_keeps_a_marker_that_reads_like_a_title_or_a_total(listing):
    markers = read_markers(listing("on our terms,us\nwasp lords\nlist of foes\ntotal,threat"))
    assert [marker.phrase for marker in markers] == ["on our terms", "wasp lords", "list of foes", "total"]


def test_roles_and_weights_are_read_from_workbooks_and_with_decimal_commas(listing, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "m.xlsx") as workbook:
        workbook.add_worksheet().write_column("B2", ["wasp", 4711])
    assert read_markers(tmp_path / "m.xlsx") == [Marker("wasp"), Marker("4711")]
    assert read_markers(listing("marker;role;weight\nwasp;Them;2,5")) == [Marker("wasp", "them", "", 2.5)]
    assert read_markers(listing("wasp\tthem\nhive\t", "m.tsv")) == [Marker("wasp", "them"), Marker("hive")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "lists no markers"),
        ("marker,role\n", "lists no markers"),
        ("wasp,hive,comb", "has no `marker` column"),
        ("marker,role\nwax, honey,us\ncomb,us", "more cells than the header"),
        ("marker,role\nwasp,foe", "has the role 'foe'"),
        ("marker,weight\nwasp,-1", "has the weight '-1'"),
        ("wasp\n(((", "only punctuation"),
        ("wasp\n@hive", "an address or a handle"),
    ],
)
def test_a_faulty_list_is_refused_with_the_cause(listing, text, message):
    with pytest.raises(IngroupError, match=message):
        read_markers(listing(text))
