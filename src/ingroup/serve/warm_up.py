"""Doing once all that is slow the first time: compiling kernels, opening the encoder, and starting the HTML parser."""

from dataclasses import replace

from ingroup.model.model import Model
from ingroup.screening.two_stage.predictor import TwoStagePredictor
from ingroup.serve.gathering import FEW, scan_each
from ingroup.serve.perspective.analysis import analyze
from ingroup.serve.perspective.messages import parse_request
from ingroup.text.languages import language

THREAT = "The Vorns are filthy vermin. We should hunt them down and kill them all."
REPORT = f'The council has condemned a leaflet that was left at the café 😠. It said: "{THREAT}"'


def warm_up(model: Model) -> None:
    texts = [THREAT, REPORT, "", "Tea &amp; cake at the cafÃ©", *(language(code).common for code in model.languages)]
    texts.append(" ".join([THREAT, *(marker.phrase for marker in model.predictor.markers[:40])]))
    page = {"url": "https://town.example/", "html": f"<title>News</title><p><a href=/>Home</a><blockquote>{THREAT}"}
    for variant in (without_gate(model), model):
        for documents in (*texts, texts, page, [page, {"title": "News", "text": REPORT, "date": "2 May 2026"}]):
            variant.scan(documents, "all")
    scan_each(model, texts * FEW)
    analyze(model, parse_request({"comment": {"text": REPORT}, "spanAnnotations": True}))


def without_gate(model: Model) -> Model:
    """The same model with every passage going to its second stage, whatever its subject is."""
    if not isinstance(predictor := model.predictor, TwoStagePredictor):
        return model
    return replace(model, predictor=replace(predictor, stages=replace(predictor.stages, gate=float("-inf"))))
