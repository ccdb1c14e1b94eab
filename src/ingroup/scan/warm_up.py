"""Doing once all that is slow the first time: loading kernels, opening the encoder, and starting the HTML parser."""

import io
import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import IO

from ingroup.model.model import Model
from ingroup.readers import Fields
from ingroup.readers.chunking import cut_sources
from ingroup.readers.inputs import Source
from ingroup.scan.job import Job
from ingroup.screening.two_stage.predictor import TwoStagePredictor
from ingroup.text.languages import language

THREAT = "The Vorns are filthy vermin. We should hunt them down and kill them all."
REPORT = f'The council has condemned a leaflet that was left at the café 😠. It said: "{THREAT}"'
PAGE = f"<title>News</title><p><a href=/>Home</a><blockquote>{THREAT}"


@dataclass(frozen=True)
class Sample(Source):
    """A file in memory."""

    content: bytes = b""

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return io.BytesIO(self.content)


def warm_up(job: Job) -> None:
    """Run a job over documents of every kind."""
    for model in dict.fromkeys([without_gate(job.model), job.model]):
        for chunk in cut_sources(samples(model), Fields()):
            replace(job, model=model)(chunk)


def sample_texts(model: Model) -> list[str]:
    marked = " ".join([THREAT, *(marker.phrase for marker in model.predictor.markers[:40])])
    return [THREAT, REPORT, marked, "", "<b>A</b> &amp; cafÃ©", *(language(code).common for code in model.languages)]


def samples(model: Model) -> list[Source]:
    rows = [{"text": text} for text in sample_texts(model)] + [
        {"url": "https://town.example/", "title": "News", "html": PAGE}
    ]
    contents = {"a.jsonl": "".join(json.dumps(row) + "\n" for row in rows), "a.csv": 'id,text\n1,"a, b"\n'}
    return [Sample(name, name, len(text), content=text.encode()) for name, text in contents.items()]


def without_gate(model: Model) -> Model:
    """The same model with every passage going to its second stage, whatever its subject is."""
    if not isinstance(predictor := model.predictor, TwoStagePredictor):
        return model
    return replace(model, predictor=replace(predictor, stages=replace(predictor.stages, gate=float("-inf"))))
