import gzip
import io
import pickle
import random
import sys
import zipfile
import zlib
from pathlib import Path

import brotli
import pytest

from ingroup.documents import DAMAGE
from ingroup.readers import Fields
from ingroup.readers.chunking import cut_sources
from ingroup.readers.inputs import sources

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXTS = [" ".join(f"moth{random.Random(100 * number + word).random()}" for word in range(30)) for number in range(6)]


def damaged(batch):
    return [reason.partition(":")[0] in DAMAGE for reason in batch["reason"].fill_null("")]


def zipped(members, compression=zipfile.ZIP_STORED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", compression) as package:
        for name, content in {**members, "datapackage.json": "{}"}.items():
            package.writestr(name, content)
    return out.getvalue()


def wacz(content):
    return zipped({"archive/data.warc.gz": content})


def by_record(records, compress=gzip.compress):
    return b"".join(map(compress, records))


def with_dictionary(records):
    dictionary = zstd.train_dict(records * 20, 1024)
    frames = by_record(records, lambda record: zstd.compress(record, zstd_dict=dictionary))
    return b"\x5d\x2a\x4d\x18" + len(dictionary.dict_content).to_bytes(4, "little") + dictionary.dict_content + frames


PACKINGS = {
    "a.warc": b"".join,
    "a.warc.gz": by_record,
    "whole.warc.gz": lambda records: gzip.compress(b"".join(records)),
    "mixed.warc.gz": lambda records: by_record([records[0], b"".join(records[1:])]),
    "a.warc.zst": lambda records: by_record(records, zstd.compress),
    "dictionary.warc.zst": with_dictionary,
    "a.wacz": lambda records: wacz(by_record(records)),
    "nested.wacz": lambda records: zipped(
        {"1.wacz": wacz(by_record(records[:3])), "2.wacz": wacz(by_record(records[3:]))}
    ),
    "deflated.zip": lambda records: zipped({"1.wacz": wacz(by_record(records))}, zipfile.ZIP_DEFLATED),
    "indexed.wacz": lambda records: zipped({"archive/A.WARC": b"".join(records), "indexes/a.warc.cdx": "a 1"}),
}


@pytest.fixture
def records(record):
    return [record(f"<p>{text}", number) for number, text in enumerate(TEXTS)]


@pytest.mark.parametrize("name", PACKINGS)
def test_every_packing_gives_the_same_rows_however_it_is_cut(read, record, records, cut_finely, name):
    content = PACKINGS[name]([record("x", kind="warcinfo"), *records, record("GET /", kind="request")])
    whole = read(name, content)
    assert whole["text"].to_list() == TEXTS
    assert whole["source"].n_unique() == len(TEXTS)
    assert whole.select("id", "site", "date").row(1) == ("<urn:1>", "moth.example", "2020-01-02T03:04:05Z")
    cut_finely(100)
    cut = [pickle.loads(pickle.dumps(chunk)) for chunk in cut_sources(sources([name]), Fields())]
    assert len(cut) > 1
    assert [row for chunk in cut for batch in chunk.read() for row in batch.rows()] == whole.rows()
    assert sum(chunk.size for chunk in cut) == Path(name).stat().st_size


def test_source_is_the_offset_of_the_record(read, record):
    first = record("a", pack=True)
    assert read("a.warc.gz", first * 2)["source"].to_list() == ["a.warc.gz:0", f"a.warc.gz:{len(first)}"]


def test_an_archive_inside_a_record_is_no_place_to_cut(read, record, records, cut_finely):
    inner = record(by_record(records * 60), headers="Content-Type: application/warc")
    cut_finely(100)
    batch = read("a.warc.gz", gzip.compress(inner, 0) + by_record(records))
    assert batch["text"].to_list() == [None, *TEXTS]


def chunked(body):
    return b"3\r\n%b\r\n%x\r\n%b\r\n0\r\n\r\n" % (body[:3], len(body) - 3, body[3:])


PAGE = b"<p>the lamp"


@pytest.mark.parametrize(
    ("header", "body"),
    [
        ("Transfer-Encoding: chunked", chunked(PAGE)),
        ("Content-Encoding: gzip", gzip.compress(PAGE)),
        ("Content-Encoding: br", brotli.compress(PAGE)),
        ("Content-Encoding: zstd", zstd.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE)),
        ("Content-Encoding: deflate", zlib.compress(PAGE, wbits=-15)),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", chunked(gzip.compress(PAGE))),
        ("Content-Encoding: gzip\r\nTransfer-Encoding: chunked", PAGE),
    ],
    ids=range(8),
)
def test_encoded_bodies(read, record, header, body):
    assert read("a.warc", record(body, headers=f"Content-Type: text/html\r\n{header}"))["text"].to_list() == [
        "the lamp"
    ]


def test_each_kind_of_record(read, record):
    content = [
        record(PAGE, kind="resource"),
        record("the <lamp>", kind="conversion", headers="Content-Type: text/plain"),
        record(PAGE, headers="Server: says no type"),
        record(b"\x89PNG", headers="Content-Type: image/png"),
        record(PAGE, status=404),
        record(PAGE, status=301),
    ]
    batch = read("a.warc", b"".join(content))
    assert batch["text"].drop_nulls().to_list() == ["the lamp", "the <lamp>", "the lamp"]
    assert batch["reason"][3:].to_list() == ["not a page: image/png", "not a page: HTTP 404", "not a page: HTTP 301"]


def test_revisits_and_continuations_have_rows(read, record):
    body = gzip.compress(" ".join(TEXTS).encode())
    headers = "Content-Type: text/html\r\nContent-Encoding: gzip"
    first = record(body[:-100], headers=headers, warc="WARC-Segment-Number: 1\r\n")
    batch = read("a.warc", first + record(body[-100:], kind="continuation") + record("", kind="revisit"))
    assert batch["text"][0].startswith(TEXTS[0])
    assert [reason.split()[4] for reason in batch["reason"][1:]] == ["continuation", "revisit"]


@pytest.mark.parametrize("form", ["plain", "by record", "whole"])
def test_a_page_in_segments_is_read_whole_wherever_the_file_is_cut(read, record, cut_finely, form):
    body, records = gzip.compress(" ".join(TEXTS).encode()), []
    for page in range(0, 12, 3):
        origin = f"WARC-Segment-Origin-ID: <urn:{page}>\r\n"
        records.append(record(body[:30], page, headers="Content-Encoding: gzip", warc="WARC-Segment-Number: 1\r\n"))
        for number, part in ((2, body[30:60]), (3, body[60:])):
            segment = f"{origin}WARC-Segment-Number: {number}\r\n"
            records.append(record(part, page + number - 1, kind="continuation", warc=segment))
    content = b"".join(map(gzip.compress, records) if form == "by record" else records)
    cut_finely(50)
    batch = read("a.warc" if form == "plain" else "a.warc.gz", gzip.compress(content) if form == "whole" else content)
    assert batch["text"].to_list() == [" ".join(TEXTS), None, None] * 4


@pytest.mark.parametrize("prefix", ["urn:text", "urn:textFinal", "urn:page:text", "screenshot", "youtube-dl:00001"])
def test_an_archivers_copy_of_a_page_is_not_scored(read, record, prefix):
    copy = record("a", kind="resource", headers="Content-Type: text/plain").replace(
        b"URI: ", f"URI: {prefix}:".encode()
    )
    assert read("a.warc", copy).select("site", "reason").rows() == [
        ("moth.example", f"not a page: the archiver's own copy of a page ({prefix})")
    ]


def test_interim_responses_are_passed(read, record):
    final = b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + PAGE
    batch = read("a.warc", record(final, status=103, headers="Link: </a.css>") + record("", status=101))
    assert batch.select("text", "reason").rows() == [("the lamp", None), (None, "not a page: HTTP 101")]


def test_an_archive_without_pages_says_so(read, record):
    assert read("a.warc", record("{}", kind="metadata"))["reason"].to_list() == [
        "no documents: the archive holds no captured page"
    ]
    assert read("a.wacz", zipped({}))["reason"].to_list() == ["broken record: the package holds no archive"]


def test_a_bad_package_inside_another_costs_only_itself(read, records):
    deep = good = wacz(by_record(records))
    for _ in range(4):
        deep = zipped({"d.wacz": deep})
    batch = read("a.wacz", zipped({"1.wacz": good[:50], "2.wacz": deep, "3.wacz": good}))
    assert batch["text"].to_list() == [None, None, *TEXTS]
    assert batch["source"].gather([0, 2]).to_list() == ["a.wacz:1.wacz", "a.wacz:3.wacz:archive/data.warc.gz:0"]


@pytest.mark.parametrize("coding", ["gzip", "br", "deflate"])
def test_one_bad_body_costs_only_itself(read, record, records, coding):
    bad = record(b"\x1f\x8b\x08\0" + b"\xff" * 30, headers=f"Content-Type: text/html\r\nContent-Encoding: {coding}")
    batch = read("a.warc.gz", by_record([records[0], bad, records[1]]))
    assert batch["text"].to_list() == [TEXTS[0], None, TEXTS[1]]
    assert damaged(batch) == [False, True, False]


def test_a_body_that_the_crawler_cut_short_is_read_as_far_as_it_goes(read, record):
    body = gzip.compress(" ".join(TEXTS).encode())[:-100]
    content = record(
        body, headers="Content-Type: text/html\r\nContent-Encoding: gzip", warc="WARC-Truncated: length\r\n"
    )
    assert read("a.warc", content)["text"][0].startswith(TEXTS[0][:200])


@pytest.mark.parametrize(
    ("coding", "compress"), [("gzip", gzip.compress), ("br", lambda b: brotli.compress(b, quality=1))]
)
def test_a_compression_bomb_is_skipped(read, record, records, coding, compress):
    bomb = record(compress(b" " * 30_000_000), headers=f"Content-Type: text/html\r\nContent-Encoding: {coding}")
    batch = read("a.warc.gz", by_record([bomb, record(b" " * 30_000_000), records[0]]))
    assert batch["reason"].to_list() == ["too large: over 20 MB"] * 2 + [None]


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz", "whole.warc.gz", "a.warc.zst"])
def test_an_archive_cut_off_anywhere_keeps_its_whole_records_and_says_so(read, records, name):
    content = PACKINGS[name](records[:3])
    start = len(PACKINGS[name](records[:2])) + (20 if name.startswith("whole") else 1)
    for end in [*range(start, start + 12), *range(start, len(content) - 30, 17)]:
        batch = read(name, content[:end])
        assert batch["text"].to_list() == [*TEXTS[:2], None], end
        assert damaged(batch) == [False, False, True]
        assert batch["source"].n_unique() == 3


@pytest.mark.parametrize("at", [0, 5, 100, -6])
@pytest.mark.parametrize("number", [0, 2])
def test_reading_goes_on_after_a_damaged_member(read, records, cut_finely, at, number):
    members = [bytearray(gzip.compress(record)) for record in records]
    members[number][at + 3 * (at == 5) : at + 4 + 3 * (at == 5)] = b"\xff" * 4
    whole = read("a.warc.gz", b"".join(members))
    assert whole["text"].to_list() == [None if place == number else text for place, text in enumerate(TEXTS)]
    assert damaged(whole)[number]
    cut_finely(100)
    assert read("a.warc.gz", b"".join(members)).select("source", "text").equals(whole.select("source", "text"))


def test_reading_goes_on_after_a_stretch_that_is_no_record(read, records):
    batch = read("a.warc", records[0] + b"lost\r\nlines\r\n" + records[1])
    assert batch["text"].to_list() == [TEXTS[0], None, TEXTS[1]]
    assert batch["source"][1] == f"a.warc:{len(records[0])}"


def test_a_cut_off_wacz_keeps_its_whole_records(read, records):
    content = wacz(by_record(records))
    batch = read("a.wacz", content[: content.index(b"datapackage") - 150])
    assert batch["text"].drop_nulls().to_list() == TEXTS[:-1]
    assert damaged(batch)[-1]


def test_a_cut_off_collection_is_not_taken_for_its_first_package(read, records):
    content = zipped({"1.wacz": wacz(by_record(records[:3])), "2.wacz": wacz(by_record(records[3:]))})
    batch = read("a.wacz", content[: content.index(b"2.wacz") + 100])
    assert batch["text"].drop_nulls().to_list() == TEXTS[:3]
    assert damaged(batch)[-1]


def test_arc(read):
    about = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n"
    response = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + PAGE
    head = b"filedesc://a.arc 127.0.0.1 20200102030405 text/plain %d\n%b\n" % (len(about), about)
    page = b"http://moth.example/ 127.0.0.1 20200102030405 text/html %d\n%b\n" % (len(response), response)
    for name, content in [("a.arc", head + page * 2), ("a.arc.gz", by_record([head, page, page]))]:
        assert read(name, content).select("text", "date").rows() == [("the lamp", "2020-01-02T03:04:05Z")] * 2
    for end in (-5, -len(response) - 20):
        assert damaged(read("a.arc", (head + page * 2)[:end])) == [False, True]
