"""WARC: a flagged page goes with every record that holds its text, and all other bytes stay."""

import base64
import gzip
import io
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from invented import prose, seeded
from warcio import ArchiveIterator

import ingroup
from ingroup.readers.compression import zstd

MEMBER, PLAIN = prose("fervent"), prose("cooking", 2)


def record(kind, name, url, body="", second=0, **fields):
    media = "text/plain"
    if kind == "response":
        body, media = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>{body}</p>", "application/http"
    fields = {"Type": kind, "Record_ID": f"<urn:{name}>", "Target_URI": url} | fields
    header = "".join(f"WARC-{key.replace('_', '-')}: {value}\r\n" for key, value in fields.items())
    header += f"WARC-Date: 2020-01-02T03:04:{second:02}Z\r\nContent-Type: {media}\r\nContent-Length: {len(body)}\r\n"
    return f"WARC/1.0\r\n{header}\r\n{body}\r\n\r\n".encode()


def capture(style, name, text):
    """A page's records, as one archiver or another writes them."""
    url, page = f"http://dial.example/{name}", f"<urn:{name}>"
    request, response = record("request", f"q{name}", url), record("response", name, url, text)
    return {
        "alone": [response],
        "unlinked": [request, response],
        "wget": [request, record("response", name, url, text, Concurrent_To=f"<urn:q{name}>")],
        "heritrix": [response, record("metadata", f"m{name}", url, text[:50], Concurrent_To=page)],
        "converted": [response, record("conversion", f"c{name}", url, text[:20], Refers_To=page)],
        "browser": [response, record("resource", f"t{name}", f"urn:text:{url}", text)],
        "wet": [record("conversion", name, url, text, Refers_To="<urn:elsewhere>")],
        "revisited": [response, record("revisit", f"v{name}", url, Refers_To=page)],
    }[style]


def by_record(records):
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def original(row):
    return row["original"].encode() if row["original"] else base64.b64decode(row["original_base64"])


STYLES = ["alone", "unlinked", "wget", "heritrix", "converted", "browser", "wet", "revisited"]
CAPTURES = st.lists(st.tuples(st.sampled_from([*STYLES, "damage"]), st.booleans()), min_size=1, max_size=8)
INFO = record("warcinfo", "info", "", "software: none")


@settings(seeded, max_examples=80)
@given(
    captures=CAPTURES,
    packing=st.sampled_from(["none", "records", "captures", "whole", "zstd"]),
    suffix=st.sampled_from(["", ".gz"]),
    is_cut_off=st.booleans(),
    piece=st.sampled_from([None, 61]),
)
def test_archives_are_split_without_loss(run, captures, packing, suffix, is_cut_off, piece):
    groups = [(False, [INFO])]
    for name, (style, goes) in enumerate(captures):
        damage = False, [b"WARC/1.0\r\nnot a header" * goes + b"\0junk\r\n\r\n" * goes or b"junk\r\n"]
        groups += [damage if style == "damage" else (goes, capture(style, name, MEMBER if goes else PLAIN))]
    groups += [(False, [record("response", "last", "http://dial.example/", MEMBER)[:-40]])] * is_cut_off
    stored = [one for _, records in groups for one in records]
    content = {
        "none": b"".join(stored),
        "records": by_record(stored),
        "captures": by_record(b"".join(records) for _, records in groups),
        "whole": gzip.compress(b"".join(stored)),
        "zstd": zstd.compress(b"".join(stored)),
    }[packing]
    receipt, kept, removed = run({"a.warc": content}, f"kept.warc{suffix}", piece)
    assert (gzip.decompress(kept) if suffix else kept) == b"".join(b"".join(one) for goes, one in groups if not goes)
    assert b"".join(map(original, removed)) == b"".join(b"".join(one) for goes, one in groups if goes)
    assert receipt.removed == len(removed) and receipt.flagged == sum(goes for goes, _ in groups)


def test_gzip_members_are_copied_as_they_are_even_if_damaged(run):
    sound = [gzip.compress(one, 1, mtime=7) for one in (INFO, *capture("wget", 1, PLAIN))]
    damaged = bytearray(by_record(capture("alone", 2, prose("walking"))))
    damaged[100:110] = bytes(10)
    flagged = by_record(capture("heritrix", 3, MEMBER))
    receipt, kept, _ = run({"a.warc.gz": b"".join([*sound, damaged, flagged, sound[2][:-30]])}, "kept.warc.gz")
    assert kept == b"".join([*sound, damaged, sound[2][:-30]])
    assert (receipt.removed, receipt.kept, len(receipt.damage)) == (1, 3, 2)


def test_an_archive_whose_first_record_is_damaged_is_not_taken_for_empty(run):
    damaged, sound = by_record([INFO])[:10] + b"\xff" * 50, by_record(capture("wget", 1, PLAIN))
    assert run({"a.warc.gz": damaged + sound}, "kept.warc.gz")[1] == damaged + sound
    assert run({"a.warc.gz": damaged + by_record(capture("wget", 2, MEMBER)) + sound}, "k.gz")[1] == damaged + sound


def test_an_archive_inside_a_record_is_not_cut_into(run):
    inner = by_record(capture("unlinked", 1, MEMBER))
    holder = record("resource", "zip", "http://dial.example/a.gz", "x" * len(inner)).replace(b"x" * len(inner), inner)
    members = [gzip.compress(holder, 0), by_record(capture("alone", 1, MEMBER)), by_record([INFO])]
    assert run({"a.warc.gz": b"".join(members)}, "kept.warc.gz")[1] == members[0] + members[2]


def test_another_capture_of_the_address_stays_with_its_own_records(run):
    url = "http://dial.example/"
    first, second = (
        [
            record("request", f"q{at}", url, second=at),
            record("response", at, url, text, at),
            record("resource", f"t{at}", f"urn:text:{url}", text, at + 1),
        ]
        for at, text in ((0, MEMBER), (30, PLAIN))
    )
    assert run({"a.warc": b"".join(first + second)}, "kept.warc")[1] == b"".join(second)


def test_copies_in_another_file_go_too(run):
    (page, text), (other, other_text) = capture("browser", 1, MEMBER), capture("browser", 2, PLAIN)
    files = {"in/a-text.warc.gz": by_record([text, other_text]), "in/rec.warc": page + other}
    receipt, _, removed = run(files, "kept", inputs="in")
    assert Path("kept/a-text.warc.gz").read_bytes() == by_record([other_text])
    assert Path("kept/rec.warc").read_bytes() == other
    assert [(row["id"], row["reason"]) for row in removed][1:] == [("<urn:t1>", "copy of <urn:1>")]
    assert (receipt.read, receipt.flagged, receipt.removed) == (4, 1, 2)


def test_removed_records_can_go_to_an_archive_with_their_evidence(run):
    flagged = capture("wget", 1, MEMBER)
    run({"a.warc": b"".join([INFO, *flagged])}, "kept.warc", removed="removed.warc.gz")
    content = Path("removed.warc.gz").read_bytes()
    found = [(one.rec_type, one.raw_stream.read()) for one in ArchiveIterator(io.BytesIO(content))]
    assert [kind for kind, _ in found] == ["request", "response", "metadata"]
    assert gzip.decompress(content).startswith(b"".join(flagged)) and json.loads(found[2][1])["evidence"]


def test_a_cut_off_archive_does_not_swallow_the_next(run):
    files = {"a.warc": capture("alone", 1, PLAIN)[0][:-40], "b.warc": capture("alone", 2, PLAIN)[0]}
    with pytest.raises(ingroup.IngroupError, match="would swallow"):
        run(files, "kept.warc")
    run(files, "kept.warc.gz")
    assert ingroup.read("kept.warc.gz").frame()["text"].str.strip_chars().to_list() == [None, PLAIN]
