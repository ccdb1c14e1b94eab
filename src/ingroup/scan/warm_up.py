"""Doing once all that is slow the first time: loading kernels, the encoder, the list of domains and the HTML parser."""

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
PAGE = {"url": "https://m.town.example/", "title": "News", "html": f"<p><a href=/>Home</a><blockquote>{THREAT}"}


@dataclass(frozen=True)
class MemorySource(Source):
    """A file in memory."""

    content: bytes = b""

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return io.BytesIO(self.content)


def warm_up(job: Job) -> None:
    """Run a job over documents of every kind."""
    for model in dict.fromkeys([without_gate(job.model), job.model]):
        for chunk in cut_sources(sample_sources(model), Fields()):
            replace(job, model=model)(chunk)


def sample_texts(model: Model) -> list[str]:
    marked = " ".join([THREAT, *(marker.phrase for marker in model.predictor.markers[:40])])
    return [THREAT, REPORT, marked, "", "<b>A</b> &amp; cafÃ©", *(language(code).common for code in model.languages)]


def sample_sources(model: Model) -> list[Source]:
    """Each row alone, as a slow pipe gives it, and then all together: the two can need different kernels."""
    lines = [json.dumps(row) + "\n" for row in [*({"text": text} for text in sample_texts(model)), PAGE]]
    contents = [*lines, "".join(lines), 'id,text\n1,"a, b"\n']
    return [MemorySource("-", "-", None, content=content.encode()) for content in contents]


def without_gate(model: Model) -> Model:
    """The same model with every passage going to its second stage, whatever its subject is."""
    if not isinstance(predictor := model.predictor, TwoStagePredictor):
        return model
    return replace(model, predictor=replace(predictor, stages=replace(predictor.stages, gate=float("-inf"))))
