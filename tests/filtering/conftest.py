import itertools

import orjson
import pytest
from invented import screen

import ingroup
from ingroup.filtering import records
from ingroup.readers import archives, blocks, chunking, compression, streams


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Write files in a fresh working folder and filter them. Gives the receipt, the kept bytes and the removed rows."""
    numbers = itertools.count()

    def run(files, output, piece=None, **options):
        (folder := tmp_path / str(next(numbers))).mkdir()
        monkeypatch.chdir(folder)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True, parents=True)
            (folder / name).write_bytes(content)
        with monkeypatch.context() as patch:
            for module, name in [(blocks, "BLOCK"), (archives, "BLOCK")] if piece else []:
                patch.setattr(module, name, 20 * piece)
            for module in (streams, compression, records) if piece else []:
                patch.setattr(module, "PIECE", piece)
            patch.setattr(chunking, "SMALL_FILE", 0)
            options = {"removed": "removed.jsonl", "workers": 1} | options
            receipt = ingroup.filter_files(options.pop("inputs", list(files)), screen(), output, **options)
        rows = (folder / "removed.jsonl").read_bytes().splitlines() if options["removed"] == "removed.jsonl" else []
        return receipt, (folder / output).is_file() and (folder / output).read_bytes(), list(map(orjson.loads, rows))

    return run
