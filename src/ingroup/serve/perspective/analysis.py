"""From a request to its scores, or to Perspective's own error. What the model cannot judge never gets a low score."""

import re
from typing import Any, NamedTuple

from ingroup.documents import SkipReason
from ingroup.model.model import Model
from ingroup.readers import one_document
from ingroup.serve.batching import scan_each
from ingroup.serve.perspective.language import detect_language
from ingroup.serve.perspective.messages import PROBABILITY, AnalyzeCommentRequest, TextEntry, invalid
from ingroup.serve.perspective.spans import TextSpan, own_sentences, utf16_length
from ingroup.serve.responses import RequestError
from ingroup.text.languages import UNDETERMINED
from ingroup.text.texts import Texts

SIGNALS = {"IDENTITY_ATTACK": "hostile", "THREAT": "violent"}
MOST_BYTES = 20_480
CONSTANT = re.compile(r"[A-Z][A-Z\d_@]{0,50}")
LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z\d]{2,8}){0,2}", re.IGNORECASE)

SpanScores = list[tuple[TextSpan, dict[str, float]]]


class Analysis(NamedTuple):
    result: dict[str, Any]  # as `model.scan` gives it
    detected: str
    spans: SpanScores


def check_comment(comment: TextEntry) -> None:
    if not comment.text.strip():
        raise invalid("Comment must be non-empty.", "COMMENT_EMPTY")
    if (size := len(comment.text.encode())) > MOST_BYTES:
        message = f"Comment text was too many bytes. Value ({size}) exceeded limit ({MOST_BYTES})."
        raise invalid(message, "COMMENT_TOO_LONG")
    if comment.type == "HTML":
        raise invalid("Currently, only 'PLAIN_TEXT' comments are supported")
    if comment.type not in ("PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise invalid("Unknown text type")


def supported_attributes(request: AnalyzeCommentRequest, model: Model) -> list[str]:
    """The requested attributes that the model scores. Others are dropped only on request, and only if some remain."""
    if not (requested := request.requested_attributes):
        raise invalid("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    supported = [name for name in requested if SIGNALS.get(name) in model.outputs.scored]
    if len(supported) < len(requested) and not (request.drop_unsupported_attributes and supported):
        unknown = next(name for name in requested if name not in supported)
        raise invalid(f"Unknown requested attribute: {repeatable(unknown)}")
    for name in supported:
        if (kind := requested[name].score_type) not in (PROBABILITY, "SCORE_TYPE_UNSPECIFIED"):
            raise invalid(f"Requested score type {repeatable(kind)} is not supported by attribute {name}")
    return supported


def repeatable(name: str) -> str:
    """An error may repeat a constant of the API, and never free text."""
    return name if CONSTANT.fullmatch(name) else "(not a name in capitals)"


def analyze(model: Model, request: AnalyzeCommentRequest) -> Analysis:
    """A comment in a language that the model does not know is given as skipped."""
    text = request.comment.text
    result, tokens = model.scan(text, "none"), model.tokenize(Texts.of_document(one_document(text)))
    detected = detect_language(model, tokens)
    if result["reason"]:
        return Analysis(result, UNDETERMINED if detected in model.languages else detected, [])
    is_foreign = detected not in model.languages and not request.languages and not result["flagged"]
    if is_foreign or unknown_languages(request, model):
        return Analysis(result | {"reason": SkipReason.UNKNOWN_LANGUAGE, "militancy": None}, detected, [])
    detected = detected if detected in model.languages else model.languages[0]
    if request.span_annotations and tokens.texts[0] == text:  # places in a text that was decoded are not the client's
        return Analysis(result, detected, score_spans(model, own_sentences(tokens)))
    return Analysis(result, detected, [(TextSpan(text, 0, utf16_length(text)), result["scores"])])


def score_spans(model: Model, spans: list[TextSpan]) -> SpanScores:
    """Score each span alone, and leave out any that is skipped."""
    results = scan_each(model, [span.text for span in spans], "none")
    return [(span, result["scores"]) for span, result in zip(spans, results, strict=True) if not result["reason"]]


def unknown_languages(request: AnalyzeCommentRequest, model: Model) -> list[str]:
    tags = map(LANGUAGE_TAG.fullmatch, request.languages)
    return [tag[0] if tag else UNDETERMINED for tag in tags if not tag or tag[1].lower() not in model.languages]


def response_of(request: AnalyzeCommentRequest, attributes: list[str], analysis: Analysis, model: Model) -> Any:
    if not analysis.result["reason"]:
        scores = {name: found for name in attributes if (found := attribute_scores(name, request, analysis))}
    elif request.drop_unsupported_attributes:
        scores = {}
    else:
        raise language_error(attributes[0], unknown_languages(request, model), analysis)
    languages = [tag for tag in request.languages if LANGUAGE_TAG.fullmatch(tag)] or [analysis.detected]
    response = {"attributeScores": scores, "languages": languages, "detectedLanguages": [analysis.detected]}
    return response | ({"clientToken": request.client_token} if request.client_token else {})


def attribute_scores(name: str, request: AnalyzeCommentRequest, analysis: Analysis) -> dict[str, Any]:
    signal, least = SIGNALS[name], request.requested_attributes[name].score_threshold
    spans = [
        {"begin": span.begin, "end": span.end, "score": {"value": scores[signal], "type": PROBABILITY}}
        for span, scores in analysis.spans
        if scores[signal] >= least
    ]
    summary = {"value": analysis.result["scores"][signal], "type": PROBABILITY}
    return ({"spanScores": spans} if spans else {}) | ({"summaryScore": summary} if summary["value"] >= least else {})


def language_error(attribute: str, requested: list[str], analysis: Analysis) -> RequestError:
    if analysis.result["reason"] != SkipReason.UNKNOWN_LANGUAGE and not requested:
        return invalid("Unable to detect language", "LANGUAGE_DETECTION_FAILED")
    kind, languages = ("requestedLanguages", requested) if requested else ("detectedLanguages", [analysis.detected])
    return invalid(
        f"Attribute {attribute} does not support request languages: {', '.join(languages)}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        languageNotSupportedByAttributeError={kind: languages, "attribute": attribute},
    )
