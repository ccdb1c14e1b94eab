"""Choosing a case's question, from its model, its imported labels and the user's options."""

from dataclasses import asdict
from typing import Any

from ingroup.errors import UsageError
from ingroup.review.case import Case
from ingroup.review.question import STANCES, Question, class_names, is_ordinary


def ask(case: Case, card: dict[str, Any] | None, own_classes: bool = False, label: str | None = None) -> None:
    """Once a reviewer has decided, the choices stay. What they stand for may change, but only from now on."""
    old = case.settings.get("question", {}).get("choices")
    fixed = old if case.decisions.any_by_reviewers() else None
    counts, was_own = case.decisions.imported_labels(), bool(old) and old != list(STANCES)
    if labels_lead(card, counts, label):
        question = Question.of_labels(counts, label, own_classes or (was_own if fixed else None))
    else:
        question = Question.of(card, own_classes or (was_own and bool(card and card["classes"])), label)
    if fixed in (None, question.choices):
        case.settings.set("question", asdict(question))
    elif own_classes or label:
        raise UsageError(f"{case.path} has decisions among {', '.join(old)}. Start another case for other choices.")
    elif not was_own:  # the new model's classes cannot be offered, and the old model's no longer apply
        rest = [name for name in question.choices if name not in question.sought]
        background = question.background or (rest[0] if len(rest) == 1 else None)
        case.settings.set("question", asdict(Question.by_stance(question.sought, background)))


def labels_lead(card: dict[str, Any] | None, counts: dict[str, int], label: str | None) -> bool:
    """Whether the imported labels say what is sought. They do unless the user has a model of their own."""
    if label is not None:
        ranks = not card or card["background"] or card.get("scale")
        return bool(ranks) and label in counts and label not in class_names(card)
    foreign = [name for name in counts if not is_ordinary(name) and name.casefold() != (card or {}).get("flags_as")]
    return bool(foreign) and (not card or "flags_as" in card)
