"""How format-1.tar.xz was made: small models of every method and a case, with what they gave when they were saved.

It runs only with the code of commit 15b7d28 on PYTHONPATH. The archive stands for users' files: never make it again.
"""

import json
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import ingroup
from ingroup.demo.web import BACKGROUND, MOVEMENT, training_documents

MARKERS = "marker,role,weight\ntrue noon,us,2\nsundial,us,1\ncog lords,them,1.5\nclock,,1\nnoon 1212,,1\nrust,threat,0"


def trainings():
    """The name of each model, its documents and its options."""
    every = training_documents()
    rated = every[:120:4] + every[120::14]
    labelled = [row | {"rating": None} for row in rated]
    topics = [row | {"labels": [word for word in ("sun", "clock") if word in row["text"]]} for row in rated]
    pages = [{**row, "text": None, "html": f"<title>{row['text'][:40]}</title><p>{row['text']}"} for row in labelled]
    groups = [row | {"label": "cooks"} if "cooking" in row["id"] else row for row in every[::3]]
    flagging = {"background": BACKGROUND}
    yield "linear", topics, {}
    yield "linear-pages", pages, {}
    yield "linear-screening", groups, flagging
    yield "linear-screening-listed", labelled, flagging | {"markers": "markers.csv"}
    yield "semantic", labelled[::2], {"method": "semantic"}
    yield "semantic-screening", labelled, flagging | {"method": "semantic"}
    for learner in ("svm", "nb", "c45", "knn"):
        settings = {"learner": learner, "weight": "tfidf", "terms": "ngrams", "nodes": 20}
        yield f"words-{learner}", topics, {"method": "words", "settings": settings}
    yield "graph-knn", labelled, {"method": "graph-knn", "settings": {"nodes": 20}}
    yield "hybrid", topics, {"method": "hybrid"}
    for method in ("tfidf", "sim", "sim-tfidf", "svm-tfidf", "svm-sim", "svm-sim-tfidf"):
        yield method, groups if method == "tfidf" else labelled, flagging | {"method": method}
    yield "svm-tfidf-rated", rated, {"method": "svm-tfidf", "target": "rating"}
    yield "tfidf-listed", None, {"method": "tfidf", "markers": "markers.csv"}


def texts():
    unseen = {row["id"]: row["text"] for row in training_documents()}
    member, cook = unseen["members-4-1"], unseen["cooking-1-1"]
    quoting = f'The reporter read the leaflet aloud to us at the door. "{member}"'
    return [member, cook, quoting, "True noon 1212 and the sundials, not noon 1999!", "", "Это не тот язык."]


def make_case():
    from ingroup.review.intake import Intake

    from ingroup.review.decisions import Log

    rows = [{"id": f"post-{number}", "text": text} for number, text in enumerate(texts()[:4])]
    Path("posts.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    case = Intake(Path("linear-screening.model")).open(Path("review.case"), ["posts.jsonl"], seed=1)
    digests = [digest for (digest,) in case.query("SELECT digest FROM documents ORDER BY number")]
    choices = case.get("question")["choices"]
    for digest, choice in zip(digests, (choices[0], choices[-1]), strict=False):
        Log(case).add("jo", case.get("model"), digest, choice, f"about {MOVEMENT}?")


if __name__ == "__main__":
    with tarfile.open(sys.argv[1], "w:xz") as archive, tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("markers.csv").write_text(MARKERS, "utf-8")
        expected = {}
        for name, documents, options in trainings():
            (model := ingroup.train(documents, **options)).save(f"{name}.model")
            expected[name] = {"card": model.card, "shown": model.judge.describe(), "rows": model.scan(texts(), "all")}
        Path("expected.json").write_text(json.dumps({"texts": texts(), "models": expected}), "utf-8")
        make_case()
        for path in sorted(Path().iterdir()):
            archive.add(path)
