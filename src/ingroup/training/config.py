"""The options of training."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from ingroup.errors import UsageError
from ingroup.features.markers.file import read_markers
from ingroup.features.markers.matcher import Marker
from ingroup.methods.method import Settings
from ingroup.methods.registry import method_named
from ingroup.methods.targets import FIELDS
from ingroup.model.model import check_budget

TOKENS_AT_ONCE = 20_000_000  # in all the folds that are in training, which takes about 100 bytes for each


@dataclass(frozen=True)
class TrainConfig:
    """Everything that decides a model, apart from its documents."""

    method: str = "linear"
    settings: Mapping[str, Any] = field(default_factory=dict)
    targets: Sequence[str] = ()
    background: str | None = None
    markers: list[Marker] | None = None
    max_false_positives: float = 0.005
    subject: str | None = None
    must_flag: bool = True  # `markers` too few to flag with are an error; if not, they give a model that only ranks

    @classmethod
    def of(
        cls,
        method: str,
        settings: Mapping[str, Any] | None,
        targets: str | Sequence[str],
        background: str | None,
        markers: str | PathLike[str] | None,
        max_false_positives: float,
        subject: str | None = None,
    ) -> "TrainConfig":
        """From options as users give them, where `markers` is a file."""
        listed = None if markers is None else read_markers(Path(markers))
        wanted = [targets] if isinstance(targets, str) else targets
        return cls(method, settings or {}, wanted, background, listed, max_false_positives, subject)

    @property
    def screens(self) -> bool:
        return self.background is not None and method_named(self.method).screens

    @property
    def candidates(self) -> list[Settings]:
        """The settings to choose among."""
        return method_named(self.method).candidates(self.settings, self.markers is not None)

    def folds_at_once(self, tokens: int) -> int:
        """For documents with so many tokens. An encoder or a parser serves one fold at a time."""
        shared = method_named(self.method).settings.keys() & {"encoder", "parser"}
        return 1 if shared else TOKENS_AT_ONCE // max(tokens, 1)

    def __post_init__(self) -> None:
        """Refuse wrong options before any document is read."""
        method, _ = method_named(self.method), self.candidates
        check_budget(self.max_false_positives)
        if self.markers is not None and not method.uses_markers(self.background is not None):
            fix = "Add --background" if method.uses_markers(True) else "Use --method linear with --background"
            raise UsageError(f"The {self.method} method would not use --markers. {fix}, or use --method tfidf.")
        for name in self.targets:
            if FIELDS.get(name, "label") not in method.fields:
                raise UsageError(f"The {self.method} method learns {' and '.join(method.fields)}, not {name}.")
