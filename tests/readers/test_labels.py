from pathlib import Path

import pytest

from ingroup.errors import IngroupError
from ingroup.readers import Fields, read_all

TARGETS = Fields(targets=True)
POSTS = "id,url,text\n007,https://www.moth.example/a/,a\n7,http://moth.example/b,b\n8,http://lamp.example/c,c\n"


def joined(write, labels, posts=POSTS):
    return read_all([write("posts.csv", posts)], TARGETS, Path(write("labels.csv", labels)))


def test_labels_that_differ_in_case_or_spaces_are_one_class(read):
    batch = read("a.csv", "text,label,labels\na,moth ,Lamp\nb,Moth,lamp;LAMP\nc,moth,lamp\nd,,\n", targets=True)
    assert batch["label"].to_list() == ["moth"] * 3 + [None]
    assert batch["labels"].to_list() == [["lamp"]] * 3 + [None]


@pytest.mark.parametrize("cell", ['"[""a"", ""b""]"', "\"['a', 'b']\"", "a; b", "a|b", '"a, b"'])
def test_several_labels_in_a_cell(read, cell):
    assert read("a.csv", f"text,labels\nx,{cell}\n", targets=True)["labels"].to_list() == [["a", "b"]]


def test_an_empty_list_of_labels_differs_from_no_labels(read):
    batch = read("a.csv", "text,label,labels\na,x,\nb,,[]\nc,,\n", targets=True)
    assert batch["labels"].to_list() == [[], [], None]


def test_numbers_and_booleans_as_labels_and_ratings_from_raters(read):
    lines = '{"text":"a","label":1.0,"ratings":[1,null,2],"fold":0}\n{"text":"b","label":true,"rating":4}\n'
    batch = read("a.jsonl", lines, targets=True)
    assert batch.columns[-4:] == ["label", "rating", "ratings", "fold"]
    assert batch[:, -4:].rows() == [("1", 1.5, [1, None, 2], "0"), ("true", 4, None, None)]


def test_a_rating_that_is_no_number_is_named(read):
    with pytest.raises(IngroupError, match=r"a\.csv:3.*'high'"):
        read("a.csv", "text,rating\na,n/a\nb,high\n", targets=True)


@pytest.mark.parametrize("inputs", [["pages"], ["pages/moth", "pages/other"], ["pages/*"], ["pages/**/*.html"]])
def test_folder_names_are_labels(write, inputs):
    write("pages/moth/a.html", "a")
    write("pages/other/b.html", "b")
    assert read_all(inputs, TARGETS)[0]["label"].to_list() == ["moth", "other"]


def test_a_folder_name_gives_way_to_other_labels(write):
    write("data/2020/a.csv", "id,text,label\n1,a,moth\n2,b,\n")
    assert read_all(["data"], TARGETS)[0]["label"].to_list() == ["moth", None]
    write("pages/2020/a.html", "a")
    write("pages/2020/b.html", "b")
    batch, _ = read_all(["pages"], TARGETS, Path(write("labels.csv", "id,label\na.html,moth\n")))
    assert batch["label"].to_list() == ["moth", None]


@pytest.mark.parametrize(
    ("labels", "expected", "key"),
    [
        ("ID;Label\n007;x\n9;y\n007;X\n", ["x", None, None], "id"),
        ("url,label\nhttp://moth.example/a#top,x\n", ["x", None, None], "URL"),
        ("site,label\nwww.Moth.example,x\nlamp.example,\n", ["x", "x", None], "site"),
        ("id,site,label\n1,moth.example,x\n2,lamp.example,y\n", ["x", "x", "y"], "site"),
        ("id,url,label\n,moth.example/a,x\n8,,y\n", ["x", None, "y"], "id and URL"),
    ],
)
def test_a_file_of_labels_is_joined(write, labels, expected, key):
    batch, notes = joined(write, labels)
    assert batch["label"].to_list() == expected
    assert notes[0] == f"labels.csv labels {3 - expected.count(None)} of 3 documents, joined on {key}."


def test_the_site_beside_an_id_labels_nothing_else(write):
    batch, notes = joined(write, "id,site,label\n007,moth.example,x\n99,lamp.example,y\n")
    assert batch["label"].to_list() == ["x", None, None]
    assert notes[1] == "1 of its 2 labelled rows match no document."


@pytest.mark.parametrize(
    ("labels", "posts", "message"),
    [
        ("id,label\n7,x\n7,y\n", POSTS, "ambiguous.*'7'"),
        ("id,label\n7,x\n", "id,text\n7,a\n7,b\n", "ambiguous.*posts.csv:2 and posts.csv:3"),
        ("id,label\n99,x\n", POSTS, "No row.*99"),
        ("id,site,text,label\n99,moth.example,z,x\n", POSTS, "No row.*99"),
        ("id,site,label\n98,moth.example,x\n99,moth.example,x\n", POSTS, "No row.*98"),
        ("key,class\n7,x\n", POSTS, "needs a column"),
    ],
)
def test_a_join_that_cannot_be_trusted_is_refused(write, labels, posts, message):
    with pytest.raises(IngroupError, match=message):
        joined(write, labels, posts)


@pytest.mark.parametrize(
    "labels",
    [
        "id,Coder,label\n007,ann,x\n007,bob,X\n007,cy,y\n8,ann,x\n8,Bob,y\n",
        "id,annotator_id,label\n8,ann,x\n8,bob,y\n007,ann,x\n007,bob,x\n007,cy,y\n8,cy,\n",
        "id,label_ann,label_bob,label_cy\n007,x,x,y\n8,x,y,\n",
    ],
)
def test_the_majority_of_coders_gives_the_label_and_a_tie_none(write, labels):
    batch, notes = joined(write, labels)
    assert batch["label"].to_list() == ["x", None, None]
    assert batch["codings"][2].to_list() == [{"coder": "ann", "label": "x"}, {"coder": "bob", "label": "y"}]
    assert notes[1].startswith("2 have several coders, who differ on 2.")


def test_coders_ratings_are_averaged_and_their_topics_need_a_majority(write):
    batch, _ = joined(write, "id,coder,rating,labels\n007,b,1,x;y\n007,a,2,X\n8,b,5,y\n")
    assert batch["rating", "ratings"].rows() == [(1.5, [2, 1]), (None, None), (5, [None, 5])]
    assert [topics and [topic.lower() for topic in topics] for topics in batch["labels"].to_list()] == [
        ["x"],
        None,
        ["y"],
    ]


def test_a_table_of_texts_may_name_its_coders_itself(write):
    rows = "id,text,coder,label\n1,a,ann,x\n2,b,ann,x\n1,a,bob,y\n2,b,bob,x\n"
    batch, _ = read_all([write("coded.csv", rows)], TARGETS)
    assert batch["text", "label"].rows() == [("a", None), ("b", "x")]
    assert len(read_all([write("plain.csv", rows.replace("coder", "place"))], TARGETS)[0]) == 4


def test_coders_rows_are_one_document_beside_other_files_and_shared_ids(write):
    rows = "1,a,p,ann,x,x\n1,b,q,ann,,x\n1,a,p,bob,x,x\n1,b,q,bob,,y\n2,a,,ann,y,y\n"
    earlier = write("earlier.csv", "id,site,text,label\n1,a,p,y\n1,a,p,y\n")
    batch, notes = read_all([earlier, write("coded.csv", f"id,site,text,Reviewer,label,own_label\n{rows}")], TARGETS)
    assert batch["text", "label"].rows()[:4] == [("p", "y"), ("p", "y"), ("p", "x"), ("q", None)]
    assert batch["codings"].list.len().to_list() == [None, None, 2, 2, 1]
    assert notes[0].startswith("2 have several coders, who differ on 1.")


def test_an_id_that_channels_share_is_joined_with_its_site(write):
    posts = "id,site,text\n1,t.me/moths,a\n1,t.me/lamps,b\n2,t.me/lamps,c\n1,t.me/owls,d\n"
    batch, _ = joined(write, "id,site,label\n1,https://t.me/Moths,x\n1,t.me/lamps,y\n2,elsewhere,x\n", posts)
    assert batch["label"].to_list() == ["x", "y", "x", None]


def test_one_coder_may_not_label_in_two_ways(write):
    with pytest.raises(IngroupError, match="ann labels the id '8' in two ways"):
        joined(write, "id,coder,label\n8,ann,x\n8,ann,y\n")
