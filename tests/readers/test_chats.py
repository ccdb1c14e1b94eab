"""A chat is one site under each of its names, and under its URLs."""

import json
from pathlib import Path

import pytest
from invented import prose, screen

import ingroup
from ingroup.readers import Fields, read_all
from ingroup.review.importer import Importer
from ingroup.review.report.data import result_data
from ingroup.review.report.selection import top_documents
from ingroup.review.session import ReviewSession
from ingroup.sites import rank_sites

OLD, NEW, OTHER = "Moths (t.me/c/5)", "Lamps (new) (t.me/c/5)", "Moths (t.me/c/6)"
FILES = ["old.json", "new.json", "other.json", "links.jsonl"]


@pytest.fixture(autouse=True)
def exports(write):
    chats = [("Moths", 5), ("Lamps (new)", 5), ("Moths", 6)]
    for path, (name, number) in zip(FILES, chats, strict=False):
        messages = [{"id": len(name), "type": "message", "text": f"{name} {number}. {prose('fervent', 12)}"}]
        write(path, json.dumps({"name": name, "type": "public_channel", "id": number, "messages": messages}))
    write(FILES[-1], json.dumps({"url": "https://t.me/c/5/99", "text": prose("fervent", 12)}))


def scanned(files):
    return screen().scan(ingroup.read(files).frame())


def test_it_has_one_name_in_training_and_one_label(write):
    write("labels.csv", "site,label\nt.me/c/5,a\nMoths (t.me/c/6),b\n")
    batch, _ = read_all(FILES, Fields(), "labels.csv")
    assert batch.select("site", "label").rows() == [(NEW, "a"), (NEW, "a"), (OTHER, "b"), (NEW, "a")]


def test_it_is_ranked_once_and_a_new_name_is_no_new_site():
    assert sorted(rank_sites(scanned(FILES))["documents"]) == [1, 3]
    ranking = rank_sites(scanned(FILES[1:3]), previous=scanned(FILES[:1]))
    assert dict(ranking.select("site", "new").rows()) == {NEW: False, OTHER: True}


def test_it_has_one_name_in_a_case():
    screen().save("a.model")
    session = ReviewSession(Importer(model=Path("a.model")).open(Path("a.case"), FILES))
    assert sorted(session.with_locations(session.index.documents)["site"]) == [NEW, NEW, NEW, OTHER]


def test_a_report_quotes_it_under_all_its_names():
    tops, _ = top_documents(result_data(scanned(FILES).lazy(), None, "site", "pooled", None).explained(), [OLD, OTHER])
    assert {site: len(top.rows) for site, top in tops.items()} == {OLD: 3, OTHER: 1}
