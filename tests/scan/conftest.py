import json

import pytest
from commands import command_line, run_command
from invented import screen

import ingroup
from ingroup.demo.web import training_documents
from ingroup.readers import chunking

# Each file is a chunk, and workers start at once, so that a small input takes the paths of a large one.
SMALL_CHUNKS = """
import ingroup.readers.chunking, ingroup.scan.run
ingroup.readers.chunking.MAX_FILES, ingroup.scan.run.LARGE = 1, 0
"""


@pytest.fixture(scope="session")
def documents():
    return training_documents()


@pytest.fixture(scope="session")
def model_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "demo.model"
    screen().save(path)
    return path


@pytest.fixture(scope="session")
def model(model_path):
    return ingroup.load(model_path)


@pytest.fixture
def posts(documents, tmp_path):
    """A folder of eight files. The first begins with rows that are skipped."""
    rows = [{"id": f"empty-{number}", "text": "", "channel": None} for number in range(3)]
    rows += [{**document, "channel": f"=c{number % 3}", "n": number} for number, document in enumerate(documents[::3])]
    (folder := tmp_path / "posts").mkdir()
    step = -(-len(rows) // 8)
    for number in range(8):
        lines = (json.dumps(row) + "\n" for row in rows[number * step : (number + 1) * step])
        (folder / f"{number}.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunking, "MAX_FILES", 1)
    monkeypatch.setattr("ingroup.scan.run.LARGE", 0)


@pytest.fixture
def command():
    """The arguments that run the command line with small chunks, after some code of the test's own."""
    return lambda *arguments, before="": command_line(*arguments, before=SMALL_CHUNKS + before)


@pytest.fixture
def run():
    return lambda *arguments, before="", **options: run_command(*arguments, before=SMALL_CHUNKS + before, **options)
