import gzip
import json
import random

import pytest

import ingroup
from ingroup.readers import blocks, chunking


@pytest.fixture
def scan(model, tmp_path, monkeypatch):
    """Scan some files. Gives the receipt as it is printed and as it is saved."""
    monkeypatch.chdir(tmp_path)

    def scan(files, **options):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        receipt = ingroup.scan_files(list(files), model, "out.jsonl", workers=1, **options)
        return "\n".join(receipt.lines()), json.loads((tmp_path / "out.jsonl.receipt.json").read_bytes())

    return scan


def test_it_says_where_the_rest_of_a_file_was_not_read(scan):
    packed = bytearray(gzip.compress(b"".join(b"%f moths\n" % random.Random(n).random() for n in range(9000))))
    packed[10:14] = b"\xff" * 4
    files = {"a.csv": b"id,text\n" + b"1,a,b\n" * 20, "b.csv.gz": gzip.compress(b"text\nmoths\n") + packed}
    printed, saved = scan(files)
    assert "The rest of the file was not read after b.csv.gz:3." in printed
    assert saved["unread"] == ["b.csv.gz:3"]


@pytest.mark.parametrize("small_file", [0, 1000])
def test_it_names_the_files_that_gave_no_document(scan, monkeypatch, small_file):
    monkeypatch.setattr(chunking, "SMALL_FILE", small_file)
    monkeypatch.setattr(blocks, "BLOCK", 8)
    padded = b"id,text\n" + b",\n" * 20 + b"1,moths\n" + b",\n" * 20
    printed, saved = scan({"a.csv": b"id,text\n", "b.csv": padded, "c.json": b"[]", "d.jsonl": b""})
    assert "No documents were found in a.csv, c.json." in printed
    assert (saved["empty"], saved["read"]) == (["a.csv", "c.json"], 1)


@pytest.mark.parametrize(
    ("name", "content", "is_faulty"),
    [
        ("a.wat", b"WARC/1.0\r\nWARC-Type: metadata\r\nContent-Length: 2\r\n\r\n{}\r\n\r\n", True),
        ("a.jsonl", bytes(5000), True),
        ("a.csv", b"id,text\n", False),
        ("a.json", b"[]", False),
        ("a.jsonl.gz", gzip.compress(b"", mtime=0), False),
    ],
    ids=["metadata", "zeros", "header", "list", "packed"],
)
def test_no_document_is_a_fault_unless_the_file_says_that_it_has_none(model, tmp_path, name, content, is_faulty):
    (tmp_path / name).write_bytes(content)
    receipt = ingroup.scan_files(tmp_path / name, model, tmp_path / "out.jsonl", workers=1)
    assert (receipt.scored, receipt.is_faulty) == (0, is_faulty)


def test_it_names_the_encodings_that_were_guessed(scan):
    text = "Мотыльки собираются вокруг лампы каждую летнюю ночь"
    files = {
        "a.csv": f"id,text\n1,{text}\n2,{text}\n".encode("cp1251"),
        "b.html": f"<p>{text}".encode("cp1251"),
        "declared.html": f"<meta charset=koi8-r><p>{text}".encode("koi8-r"),
        "stray.txt": text.encode() + b"\x92",
        "valid.txt": text.encode(),
    }
    printed, saved = scan(files)
    assert "Guessed the encoding cp1251 for 3, first in a.csv." in printed
    assert saved["guessed"] == {
        "cp1251": {"documents": 3, "first": "a.csv"},
        "utf-8": {"documents": 1, "first": "stray.txt"},
    }
    _, saved = scan(files, encoding="cp1251")
    assert (saved["guessed"], saved["options"]["encoding"]) == ({}, "cp1251")
