"""Which model a case has. It keeps a copy of the file, so that it needs no other."""

import hashlib
from pathlib import Path
from typing import Any

from ingroup.model.model import STARTER, load
from ingroup.review.case import Case
from ingroup.sites.ranking import NAME_DIGITS, scale_name


def choose(case: Case, model: str | None) -> None:
    """With none, the scores that the case has are set aside until it gets one again."""
    with case.database.transaction():
        if model != case.settings.get("model"):
            case.settings.set("ask_again", True)  # the question follows the model, even if this launch fails
        case.settings.set("model", model)
        case.settings.set("no_model", model is None)


def keep_file(case: Case, path: Path | None) -> str:
    """Gives the model's name. None is the starter model."""
    card, content = load(path).card, (path or STARTER).read_bytes()
    name = hashlib.sha256(content).hexdigest()[:NAME_DIGITS]
    case.models.add(name, card, content)
    return name


def adopt_file(case: Case, path: Path | None) -> None:
    choose(case, keep_file(case, path))


def adopt_receipt(case: Case, receipt: dict[str, Any] | None) -> str | None:
    if receipt is None:
        if case.settings.get("no_model"):
            case.settings.set("ask_again", True)
        case.settings.set("no_model", False)
        return None
    if receipt["model_sha256"] == hashlib.sha256(STARTER.read_bytes()).hexdigest():
        keep_file(case, None)
    case.models.add(name := scale_name(receipt), receipt["card"])  # which names the options of the scan
    choose(case, name)
    return name


def card_of(case: Case) -> dict[str, Any] | None:
    """Results without a receipt tell of a plain classifier only its classes, and how often it chose each."""
    if card := case.models.cards().get(case.settings.get("model")):
        return card
    counts = case.documents.label_counts()
    return {"classes": sorted(counts), "background": None, "training": {"counts": counts}} if len(counts) > 1 else None
