"""A row of the table of methods: its settings, and all that the trainer needs to know of it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from itertools import product
from typing import Any, ClassVar

from ingroup.documents import Batch
from ingroup.errors import UsageError
from ingroup.methods.scorer import Scorer
from ingroup.methods.training_set import TrainingSet
from ingroup.native.checks import MOST_SETTING

Settings = dict[str, Any]


@dataclass(frozen=True)
class Setting:
    default: Any
    choices: tuple[str, ...] = ()
    tried: tuple[Any, ...] = ()  # the values among which inner folds choose, unless the user gives one
    most: float = MOST_SETTING

    def parse(self, name: str, value: Any) -> Any:
        kind, text = type(self.default), str(value).strip()
        if self.default == "auto":  # a number that the method finds for itself
            return "auto" if text.lower() == "auto" else Setting(1.0).parse(name, value)
        choices = ("true", "false") if kind is bool else self.choices
        if choices:
            if text.lower() not in choices:
                raise UsageError(f"The setting {name} takes {', '.join(choices)}, not {text!r}.")
            return text.lower() == "true" if kind is bool else text.lower()
        try:
            parsed = kind(text)
            if kind is str or 0 < parsed <= self.most:
                return parsed
        except ValueError:
            pass
        number = "whole number" if kind is int else "number"
        raise UsageError(f"The setting {name} takes a {number} above 0 and up to {self.most:,}, not {text!r}.")


@dataclass(frozen=True)
class Method:
    """A method that has rules of its own overrides the hooks."""

    name: str
    fit: Callable[[TrainingSet], Scorer]
    settings: Mapping[str, Setting]
    fields: tuple[str, ...] = ("label", "labels")  # what it can learn
    with_background: str = "plain"  # what it then makes, as a key of `trainer.FITS`; "screening" needs a SpanScorer
    balances: bool = False  # its decisions are shifted towards rare classes, for the best macro-F1
    self_trains: bool = False  # in screening with few labels, it learns from unlabelled documents too
    ranks: str = ""  # the scale of its own degree of militancy, if it gives one
    needs_documents: bool = True  # if not, a list of markers is enough
    takes_markers: ClassVar[bool] = False  # even where it does not screen
    search_switch: ClassVar[str] = "tune"  # the setting, if it has one, that turns on the search for the others

    @property
    def screens(self) -> bool:
        return self.with_background != "plain"

    def uses_markers(self, background: bool) -> bool:
        return self.takes_markers or (background and self.with_background == "screening")

    def candidates(self, given: Mapping[str, Any], has_markers: bool = False) -> list[Settings]:
        """The settings to choose among. A method with a `search_switch` has only one unless that is true."""
        for name in given.keys() - self.settings.keys():
            raise UsageError(f"This method has no setting {name!r}. It has: {', '.join(self.settings) or 'none'}.")
        fixed = {name: self.settings[name].parse(name, value) for name, value in given.items()}
        base = {name: setting.default for name, setting in self.settings.items()} | fixed
        tunes = base.get(self.search_switch, True)
        free = {name: one.tried for name, one in self.settings.items() if tunes and one.tried and name not in fixed}
        return [base | dict(zip(free, values, strict=True)) for values in product(*free.values())]

    def learned_fields(self, batch: Batch, wanted: Sequence[str], background: bool, markers: bool) -> tuple[str, ...]:
        """Which of its `fields` it learns here, where the user did or did not give a background and markers."""
        return self.fields

    def sharing_work(self) -> AbstractContextManager[None]:
        """Held for one training run, so that its folds can share what is slow to compute."""
        return nullcontext()

    def zero_shot_languages(self, settings: Settings) -> list[str]:
        """The languages that it reads without having been trained on them."""
        return []
