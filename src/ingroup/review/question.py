"""What a case asks of its reviewers: the choices, and which of them are sought."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ingroup.errors import UsageError
from ingroup.methods.targets import UNAFFILIATED

STANCES = {
    "endorses": "speaks for the group, or is itself what is sought",
    "reports": "describes or quotes it",
    "opposes": "argues against it",
    "unrelated": "is about something else",
}
ORDINARY = (  # what people's labels call ordinary text
    *("other", "rest", "background", "ordinary", "normal", "neutral", "benign", "harmless", "irrelevant"),
    *("none", "no", "false", "0", "negative", "neg"),
)


@dataclass(frozen=True)
class Question:
    choices: list[str]
    sought: list[str]  # the choices that the queue looks for, and that the estimates count
    classes: dict[str, str]  # for each choice, its class in training data
    background: str | None  # the class of ordinary text, if there is one
    groups: list[str] = field(default_factory=list)  # the classes that "endorses" stands for

    @property
    def meanings(self) -> dict[str, str]:
        return STANCES if self.choices == list(STANCES) else {}

    @cached_property
    def subject(self) -> str:
        """The groups that a stance is taken towards. It is empty where none is named."""
        names = {name.casefold() for name in self.groups or [self.classes["endorses"]]} if self.meanings else set()
        return ", ".join(sorted(names - {"endorses"}))

    def differs_from(self, subject: str) -> bool:
        """A stance towards one group, even "unrelated", says nothing of another."""
        return bool(subject) and self.subject not in ("", subject)

    @classmethod
    def of(cls, card: dict[str, Any] | None, own_classes: bool = False, label: str | None = None) -> "Question":
        """A plain classifier is reviewed by its own classes, and anything else by stance unless `own_classes`."""
        classes, background = (card["classes"], card["background"]) if card else ([], None)
        names = class_names(card)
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
            return cls.among(classes, groups if label or background else [rarest_class(card)], background)
        return cls.by_stance(groups, background)

    @classmethod
    def of_labels(cls, counts: Mapping[str, int], label: str | None, own_classes: bool | None) -> "Question":
        """From the labels that came with the texts. By default, several groups are reviewed by their own names."""
        background = next((name for name in counts if name.casefold() in ORDINARY and name != label), None)
        groups = [name for name in counts if not is_ordinary(name)]
        sought = [label] if label else groups if background else sorted(groups, key=counts.__getitem__)[:1]
        if own_classes or (own_classes is None and len(groups) > 1):
            return cls.among(sorted(counts), sought, background)
        return cls.by_stance(sought, background)

    @classmethod
    def among(cls, classes: list[str], sought: list[str], background: str | None) -> "Question":
        return cls(classes, sought, {name: name for name in classes}, background)

    @classmethod
    def by_stance(cls, groups: list[str], background: str | None) -> "Question":
        group, background = groups[0] if len(groups) == 1 else "endorses", background or "other"
        background = "rest" if group == background else background
        classes = dict.fromkeys(STANCES, background) | {"endorses": group}
        return cls(list(STANCES), ["endorses"], classes, background, groups)

    def choice_for(self, label: str) -> str:
        """The choice that a label from a file amounts to. Any other label stands for itself."""
        folded = label.casefold()
        if self.meanings and folded in (name.casefold() for name in (self.classes["endorses"], *self.groups)):
            return "endorses"
        return next((choice for choice in self.choices if choice.casefold() == folded), label)

    def unclear(self, labels: Iterable[str]) -> list[str]:
        """The labels that may or may not be what is sought. Beside one that is, the others are plainly not."""
        choices = {label: self.choice_for(label) for label in labels}
        if any(choice in self.sought for choice in choices.values()):
            return []
        known = [*self.choices, self.background]
        return [label for label, choice in choices.items() if choice not in known and not is_ordinary(label)]


def is_ordinary(label: str) -> bool:
    return label.casefold() in (*ORDINARY, *STANCES.keys() - {"endorses"})


def class_names(card: dict[str, Any] | None) -> list[str]:
    return [*card["classes"], *card.get("labels", [])] if card else []


def rarest_class(card: dict[str, Any]) -> str:
    """What a classifier with no background was most likely made to find."""
    return str(
        min(sorted(set(card["classes"] or card["labels"]) - {card["background"]}), key=card["training"]["counts"].get)
    )
