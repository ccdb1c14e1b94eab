"""From a batch of labelled documents to a model with its card. Every method is trained through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from ingroup.compiled import Array
from ingroup.documents import Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.features.design import known_words
from ingroup.features.marker_file import read_markers
from ingroup.features.markers import Marker
from ingroup.model.fitting import Findings, fit_plain
from ingroup.model.folds import duplicates
from ingroup.model.lesson import Lesson
from ingroup.model.methods import method_named
from ingroup.model.model import Model
from ingroup.model.screening import Screen
from ingroup.model.semantic import with_encoder_languages
from ingroup.model.targets import FIELDS, LEAST_EXAMPLES, Outputs, Targets
from ingroup.model.verdicts import Plain
from ingroup.readers.rows import as_text
from ingroup.text.familiarity import Familiarity
from ingroup.text.identify import identify
from ingroup.text.languages import UNDETERMINED, language
from ingroup.text.lexicon import keys_of
from ingroup.text.texts import Texts
from ingroup.text.tokens import Tokens, fold_words, tokenize

FEW_LABELS = 50  # in a class or a language
STRAY_SHARE = 0.01  # a language with less of the documents than this, and few of them, is not counted as known


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a model, apart from its documents."""

    method: str = "linear"
    settings: Mapping[str, Any] = field(default_factory=dict)
    targets: Sequence[str] = ()
    background: str | None = None
    markers: list[Marker] | None = None
    max_false_positives: float = 0.005
    subject: str | None = None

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
    ) -> "Recipe":
        """From options as users give them, where `markers` is a file."""
        listed = None if markers is None else read_markers(Path(markers))
        wanted = [targets] if isinstance(targets, str) else targets
        return cls(method, settings or {}, wanted, background, listed, max_false_positives, subject)

    @property
    def screens(self) -> bool:
        return self.background is not None and method_named(self.method).screens

    @property
    def candidates(self) -> list[dict[str, Any]]:
        """The settings to choose among. Given a list of markers, the vocabulary is its phrases unless one is set."""
        method = method_named(self.method)
        listed = {"vocabulary": "phrases"} if self.markers and "vocabulary" in method.settings else {}
        return method.candidates({**listed, **self.settings})

    def __post_init__(self) -> None:
        """Refuse wrong options before any document is read."""
        method, vocabulary = method_named(self.method), self.candidates[0].get("vocabulary")
        if self.markers is not None and vocabulary in ("full", "mi"):
            raise UsageError(f"vocabulary={vocabulary} would not use --markers. Set it to markers or phrases.")
        if not 0 < self.max_false_positives < 1:
            raise UsageError(f"--max-false-positives is a share such as 0.005, not {self.max_false_positives:g}.")
        if self.markers is not None and not self.screens and "vocabulary" not in method.settings:
            raise UsageError(
                f"The {self.method} method would not use --markers. Add --background, or use --method tfidf."
            )
        for name in self.targets:
            if FIELDS.get(name, "label") not in method.fields:
                raise UsageError(f"The {self.method} method learns {' and '.join(method.fields)}, not {name}.")


def train(batch: Batch, recipe: Recipe) -> Model:
    method = method_named(recipe.method)
    lesson, codes = prepare(batch, recipe)
    candidates = recipe.candidates
    judge: Plain | Screen
    if recipe.screens:
        from ingroup.model.screen_training import fit_screen

        judge, familiarity, findings = fit_screen(method, lesson, candidates, recipe.max_false_positives)
    else:
        judge, findings = fit_plain(method, lesson, candidates)
        listed = keys_of(fold_words(marker.phrase for marker in recipe.markers or ()))
        familiarity = Familiarity.learn(lesson.tokens, lesson.languages, np.union1d(known_words(lesson.tokens), listed))
    model = Model(write_card(recipe, lesson, codes, findings, len(batch)), familiarity, judge)
    return with_encoder_languages(model) if "encoder" in method.settings else model


def prepare(batch: Batch, recipe: Recipe) -> tuple[Lesson, pl.Series]:
    """The documents that have both words and a target, and the language of each."""
    method, texts = method_named(recipe.method), Texts.of_batch(batch)
    tokens = tokenize(texts)
    usable = has_words(tokens)
    if not usable.any():
        raise IngroupError(
            f"None of the {len(batch):,} documents has any words. Check the input, or name its --text-field."
        )
    learned = ranker_fields(batch, recipe) if method.ranks else method.fields
    unlearned = [name for name in set(FIELDS.values()) - set(learned) if name in batch]
    targets = Targets.of(batch.drop(unlearned).filter(usable), recipe.targets)
    rows = np.flatnonzero(usable)
    if learned:
        check_targets(targets, recipe.method, [] if method.ranks else unlearned)
        rows, targets = rows[targets.known], targets.take(targets.known)
    tokens = tokens if len(rows) == len(tokens) else tokens.take(rows)
    background, codes = find_background(recipe.background, targets.outputs), identify(tokens)
    ids, sites = batch["id"].gather(rows), batch["site"].gather(rows)
    twins = duplicates(batch["text"].gather(rows), texts.digests().gather(rows))
    lesson = Lesson(tokens, targets, ids, sites, twins, known_languages(codes), {}, background, recipe.markers)
    return in_shared_languages(lesson, codes) if recipe.screens else (lesson, codes)


def in_shared_languages(lesson: Lesson, codes: pl.Series) -> tuple[Lesson, pl.Series]:
    """A screening model knows only the languages that both sides write in, or it would flag a language itself."""
    labels = lesson.targets.label
    ordinary = known_languages(codes.filter(labels == lesson.background))
    group = known_languages(codes.filter((labels != lesson.background) & (labels >= 0)))
    if not (shared := [code for code in group if code in ordinary]):
        raise IngroupError(
            f"The group writes in {language(group[0]).name} and the background in {language(ordinary[0]).name}, so a "
            "model would learn only the language. Add ordinary text in the group's language."
        )
    rows = np.flatnonzero(codes.is_in([*shared, UNDETERMINED]))
    for label, name in enumerate(lesson.targets.outputs.classes):
        if np.sum(labels[rows] == label) < LEAST_EXAMPLES:
            written = language(known_languages(codes.filter(labels == label))[0]).name
            raise IngroupError(
                f"The class {name!r} writes in {written}, which too little of the other side does, so it could not be "
                f"learned. Add ordinary text in {written}, or remove that class."
            )
    return replace(lesson.take(rows), languages=shared), codes.gather(rows)


def ranker_fields(batch: Batch, recipe: Recipe) -> tuple[str, ...]:
    """A ranker has one scale. It learns labels against a background, or ratings, or, given markers, neither."""
    if recipe.background is not None:
        return ("label",)
    outputs, weighs = Targets.of(batch, recipe.targets).outputs, "rating" in method_named(recipe.method).fields
    if weighs and outputs.rated:
        return ("rating",)
    # Without a background, a usage model would take every class for the group.
    if recipe.markers and not weighs and not recipe.targets and (recipe.method == "tfidf" or len(outputs.classes) < 2):
        return ()
    if len(outputs.classes) > 1:
        raise UsageError(
            f"The {recipe.method} method sets a group against ordinary text. Name the class of ordinary text with "
            f"--background: the classes are {', '.join(outputs.classes)}."
        )
    raise IngroupError(
        f"The {recipe.method} method needs a `label` with two classes or more, and --background. Ratings can train "
        "--method svm-tfidf, and a list alone can train --method tfidf --markers FILE."
    )


def has_words(tokens: Tokens) -> Array:
    words = np.concatenate([[0], np.cumsum(tokens.lexicon.scripts.astype(bool)[tokens.word], dtype=np.uint32)])
    return np.asarray(np.diff(words[tokens.offsets]) > 0)


def check_targets(targets: Targets, method: str, unlearned: list[str]) -> None:
    if "rating" in unlearned and len(targets.outputs) < 2:
        raise IngroupError(
            f"The {method} method cannot learn ratings. Add a `label` with two classes, or use --method linear."
        )
    targets.check()


def find_background(given: object, outputs: Outputs) -> int | None:
    """A number or a Boolean names its class as it does among the labels."""
    name, folded = as_text(given), [label.casefold() for label in outputs.classes]
    if name is not None and name.strip().casefold() not in folded:
        have = (
            f"The classes are: {', '.join(outputs.classes)}." if folded else "Add a `label` with two classes or more."
        )
        raise IngroupError(f"No class is called {name!r}, which --background names. {have}")
    return None if name is None else folded.index(name.strip().casefold())


def known_languages(codes: pl.Series) -> list[str]:
    counts = sorted(codes.value_counts().rows(), key=lambda row: (-row[1], row[0]))
    known = [code for code, count in counts if count >= min(FEW_LABELS, max(3, STRAY_SHARE * len(codes)))]
    undetermined = dict(counts).get(UNDETERMINED, 0) > 0.2 * len(codes)
    return [code for code in known if code != UNDETERMINED or undetermined] or [counts[0][0]]


def write_card(recipe: Recipe, lesson: Lesson, codes: pl.Series, findings: Findings, given: int) -> dict[str, Any]:
    outputs, values = lesson.targets.outputs, lesson.targets.values
    counts = dict(zip(outputs.scored, np.nansum(values, axis=0).astype(int).tolist(), strict=False))
    languages = {code: int((codes == code).sum()) for code in lesson.languages}
    findings = replace(findings, limits=[*findings.limits, *method_named(recipe.method).limits])
    few = [f"the class {name!r} ({count})" for name, count in counts.items() if count < FEW_LABELS]
    few += [f"{language(code).name} ({count})" for code, count in languages.items() if count < FEW_LABELS]
    if few and len(outputs):
        findings.limits.append(
            f"Too few labels to learn from or to judge by: {', '.join(few)}. Give each {FEW_LABELS} or more."
        )
    if given > len(values):
        findings.limits.append(
            f"{given - len(values):,} of {given:,} documents were left out: they had no words or no label, or "
            "were in a language that the model does not know."
        )
    return {
        "subject": recipe.subject or subject(outputs, lesson.background),
        "method": recipe.method,
        "settings": findings.settings,
        "languages": languages,
        "classes": outputs.classes,
        "labels": outputs.topics,
        "background": None if lesson.background is None else outputs.classes[lesson.background],
        "screening": recipe.screens,
        "scale": findings.scale,
        "training": {
            "documents": len(values),
            "sites": len(np.unique(lesson.sites[lesson.sites >= 0])),
            "counts": counts | ({"rated": int(np.sum(~np.isnan(values[:, -1])))} if outputs.rated else {}),
        },
        "held_out": {"by_site": findings.by_site, "figures": findings.figures},
        "limits": findings.limits,
    }


def subject(outputs: Outputs, background: int | None) -> str:
    def listed(names: list[str]) -> str:
        return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")

    if background is not None:
        return f"the voice of {listed([name for place, name in enumerate(outputs.classes) if place != background])}"
    parts = [
        f"{kind} {listed(names)}" for kind, names in (("classes", outputs.classes), ("labels", outputs.topics)) if names
    ]
    return "; ".join(parts + ["a rating"] * outputs.rated) or "a list of markers"
