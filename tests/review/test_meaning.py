"""Decisions of format 1, which kept no classes."""

import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from ingroup.review.case import Case
from ingroup.review.decisions import DecisionLog


def test_each_gets_the_class_of_the_model_that_was_recorded_with_it(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "frozen/format-1.tar.xz") as archive:
        (path := tmp_path / "old.case").write_bytes(archive.extractfile("review.case").read())
    with closing(sqlite3.connect(path)) as old, old:
        [(latest, card)] = old.execute("SELECT name, card FROM models")
        for name, group in [("earlier", "moths"), (latest, "owls")]:
            changed = json.loads(card) | {"classes": ["rest", group], "background": "rest"}
            old.execute("REPLACE INTO models VALUES (?, ?, NULL)", (name, json.dumps(changed)))
        old.execute("UPDATE settings SET value = json_set(value, '$.classes.endorses', 'owls') WHERE name = 'question'")
        rows = [("earlier", "a", "endorses", None), (None, "b", "endorses", None), (latest, "c", "endorses", None)]
        rows += [("earlier", "d", "reports", None), ("earlier", "e", "opposes", None), ("earlier", "e", None, 7)]
        old.executemany("INSERT INTO decisions VALUES (NULL, 'then', 'jo', ?, ?, ?, '', ?)", rows)
        old.execute("INSERT INTO decisions VALUES (NULL, 'then', 'bo', 'earlier', 'd', 'endorses', 'later', NULL)")
    log = DecisionLog(Case.open(path))
    labels = {digest: [one.label for one in outcome.entries] for digest, outcome in log.outcomes().items()}
    assert [labels.get(digest) for digest in "abcde"] == [["moths"], ["endorses"], ["owls"], ["rest", "moths"], None]
    assert [log.decided()[digest].subject for digest in "abc"] == ["moths", "", "owls"]
    assert list(log.disputed()) == ["d"]
