import json
import pickle
import random
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import polars as pl
import pytest
from needs import need

from ingroup.errors import IngroupError, UsageError
from ingroup.readers import Fields, batches, files, from_memory, one_document
from ingroup.readers.chunking import cut_sources
from ingroup.readers.inputs import sources


def test_inputs_are_expanded_in_order_and_once(write):
    for name in ("d/b.txt", "d/a/z.txt", "d/.git/x", "[x].txt"):
        write(name, "a")
    assert files(["[x].txt", "d", "d/*.txt"]) == ["[x].txt", "d/a/z.txt", "d/b.txt"]


def test_a_missing_input_is_an_error_before_any_work(write):
    with pytest.raises(IngroupError, match=r"no file or folder b\.csv"):
        cut_sources(sources([write("a.txt", "a"), "b.csv"]), Fields())


def test_small_files_share_a_chunk_and_a_batch(write):
    names = [write(f"{number}.html", f"<p>{number}") for number in range(20)]
    (chunk,) = cut_sources(sources([*names, write("a.csv", "text\nlast\n")]), Fields())
    (batch,) = chunk.read()
    assert batch["text"].to_list() == [*map(str, range(20)), "last"]


def test_a_chunk_of_a_plain_file_is_only_a_reference(write):
    name = write("a.jsonl", (json.dumps({"text": "moth " * 200}) + "\n") * 10_000)
    cut = list(cut_sources(sources([name]), Fields()))
    assert len(cut) == 3
    assert all(len(pickle.dumps(chunk)) < 2000 for chunk in cut)
    places = [source for chunk in cut for batch in chunk.read() for source in batch["source"]]
    assert places == [f"a.jsonl:{line}" for line in range(1, 10_001)]


def test_fsspec_urls(record, cut_finely):
    need("fsspec")
    import fsspec

    store = fsspec.filesystem("memory")
    store.pipe({"/crawl/a.warc.gz": record("a", pack=True) * 2, "/crawl/b.jsonl": b'{"text": "b"}\n' * 2})
    cut_finely(10)
    for name in ("memory://crawl", "memory://crawl/*"):
        assert pl.concat(batches([name], Fields()))["text"].to_list() == ["a", "a", "b", "b"]
    with pytest.raises(IngroupError, match="Cannot open"):
        files(["memory://nowhere.warc"])


@pytest.fixture
def server(tmp_path):
    """The address of a server of `tmp_path` that knows no ranges. It hangs up half way through a file named `cut`."""

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, out):
            with suppress(ConnectionError):
                out.write(source.read(3_000_000 if "cut" in self.path else -1))

    need("fsspec")
    need("aiohttp")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_server_without_ranges_is_read_from_the_start(write, record, server):
    picture = record(random.Random(0).randbytes(3_000_000), headers="Content-Type: image/png", pack=True)
    for name in ("a.warc.gz", "cut.warc.gz"):
        write(name, picture * 2 + record("last", pack=True))
    assert pl.concat(batches([f"{server}/a.warc.gz"], Fields()))["text"].to_list() == [None, None, "last"]
    with pytest.raises(IngroupError, match="Cannot read http"):
        list(batches([f"{server}/cut.warc.gz"], Fields()))


def test_importing_loads_no_format_library():
    code = (
        "import sys, ingroup.readers; print(*{'numba', 'fastwarc', 'selectolax', 'python_calamine'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""


def test_frames_and_dicts_follow_the_rules_of_files(read):
    import pandas as pd

    rows = [{"ID": 1, "Text": "a", "label": "x", "n": 2}, {"ID": 2, "Text": None, "label": None, "n": 3}]
    fields = {"keep": ("n",), "targets": True}
    expected = read("a.json", json.dumps(rows), **fields).drop("source")
    for data in (rows, iter(rows), pl.DataFrame(rows), pd.DataFrame(rows)):
        assert from_memory(data, Fields(**fields)).drop("source").equals(expected)


def test_strings_with_labels():
    batch = from_memory(["a", "b\ud800"], Fields(), labels=[1, 0])
    assert batch.select("source", "text", "label").rows() == [("0", "a", "1"), ("1", "b\ufffd", "0")]
    assert from_memory(["a"], Fields(), [0.5])["rating"].to_list() == [0.5]
    assert from_memory(["a"], Fields(), [["x"]])["labels"].to_list() == [["x"]]
    assert from_memory([], Fields()).height == 0
    with pytest.raises(UsageError, match="1 documents but 2 labels"):
        from_memory(["a"], Fields(), ["x", "y"])


@pytest.mark.parametrize(
    "document",
    [
        "a\udc00",
        "",
        {"id": 7, "title": " É ", "Text": "a", "url": " https://t.me/moths/1", "lang": "", "author": "ann"},
        {"title": "only", "text": None, "site": "s", "date": 2020},
        {"body": "a", "subreddit": "moths"},
        {"title": "Lamp", "html": "<title>Own</title><q>a</q>"},
        {"html": "<div>" * 5000},
    ],
    ids=range(7),
)
def test_one_document_is_the_row_of_a_batch(document):
    assert one_document(document) == from_memory([document], Fields()).row(0, named=True)
