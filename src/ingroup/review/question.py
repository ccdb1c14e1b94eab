"""What a case asks of its reviewer: the choices, and which of them are sought."""

from dataclasses import dataclass
from typing import Any

from ingroup.errors import UsageError
from ingroup.methods.targets import UNAFFILIATED

STANCES = {
    "endorses": "speaks for the group, or is itself what is sought",
    "reports": "describes or quotes it",
    "opposes": "argues against it",
    "unrelated": "is about something else",
}


@dataclass(frozen=True)
class Question:
    choices: list[str]
    sought: list[str]  # the choices that the queue looks for, and that the estimates count
    classes: dict[str, str]  # for each choice, its class in training data
    background: str | None  # the class of ordinary text, if there is one

    @property
    def meanings(self) -> dict[str, str]:
        return STANCES if self.choices == list(STANCES) else {}

    @classmethod
    def of(cls, card: dict[str, Any] | None, own_classes: bool = False, label: str | None = None) -> "Question":
        """A plain classifier is reviewed by its own classes, and anything else by stance unless `own_classes`."""
        classes, background = (card["classes"], card["background"]) if card else ([], None)
        names = [*classes, *card.get("labels", [])] if card else []
        if label is not None and label not in names:
            raise UsageError(f"--label names {label!r}, but the model's classes are: {', '.join(names) or 'none'}.")
        if own_classes and not classes:
            raise UsageError("--own-classes needs a model with classes. Name one with --model.")
        if card and names and not classes and not card["scale"]:  # a multi-label model ranks by one label
            label = label or rarest_class(card)
        if own_classes and label not in (None, *classes):
            raise UsageError(f"With --own-classes, --label takes one of: {', '.join(classes)}.")
        if card and "flags_as" in card:
            classes, label = [*classes, UNAFFILIATED], label or (None if own_classes else card["flags_as"])
        groups = [label] if label else [name for name in classes if name != background]
        if card and classes and (own_classes or background is None):
            sought = groups if label or background else [rarest_class(card)]
            return cls(classes, sought, {name: name for name in classes}, background)
        group, background = groups[0] if len(groups) == 1 else "endorses", background or "other"
        background = "rest" if group == background else background
        return cls(list(STANCES), ["endorses"], dict.fromkeys(STANCES, background) | {"endorses": group}, background)


def rarest_class(card: dict[str, Any]) -> str:
    """What a classifier with no background was most likely made to find."""
    return str(
        min(sorted(set(card["classes"] or card["labels"]) - {card["background"]}), key=card["training"]["counts"].get)
    )
