"""Comparing methods, or testing a saved model, and the result."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from ingroup.documents import Batch
from ingroup.errors import IngroupError, UsageError
from ingroup.evaluation.agreement import among_coders
from ingroup.evaluation.conclusion import conclusion
from ingroup.evaluation.holdout import Holdout, trainable
from ingroup.evaluation.outcome import Outcome, codings_of
from ingroup.evaluation.page import as_page
from ingroup.evaluation.tables import as_text
from ingroup.files import File, OutputFile
from ingroup.methods.registry import method_named
from ingroup.methods.targets import UNAFFILIATED, Targets
from ingroup.model.card import headline
from ingroup.model.model import Model, load
from ingroup.readers.values import as_text as as_string
from ingroup.text.languages import language
from ingroup.training.config import TrainConfig
from ingroup.training.data import FEW_LABELS, find_background
from ingroup.training.sketch import were_learned

SAVED = "saved model"
FEW_SITES = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`figures` is what the JSON file holds. Printing it gives the tables."""

    figures: dict[str, Any]
    outcomes: dict[str, Outcome]

    @property
    def predictions(self) -> dict[str, pl.DataFrame]:
        """For each method, a row for each tested document: what is known of it, and what the method said."""
        return {name: outcome.predictions for name, outcome in self.outcomes.items()}

    def to_json(self) -> str:
        return json.dumps(self.figures, indent=2, allow_nan=False) + "\n"

    def save(self, path: File, *, force: bool = False) -> None:
        """Write a .json or .html file. `force` replaces a file that is no unedited evaluation."""
        output = evaluation_output(Path(path), force).check()
        text = self.to_json() if output.path.suffix.lower() == ".json" else as_page(self.figures, self.outcomes)
        output.write([text.encode()])

    def __repr__(self) -> str:
        return as_text(self.figures)


def evaluation_output(path: Path, force: bool) -> OutputFile:
    if path.suffix.lower() not in (".json", ".html", ".htm"):
        raise UsageError(f"An evaluation is written as .json or .html, not as {path.name}.")
    return OutputFile(path, "evaluate", force)


@dataclass(frozen=True)
class Comparison:
    """What is to be evaluated: configurations by the name to show for each, a saved model, or both."""

    configs: Mapping[str, TrainConfig]
    model: Model | None = None
    background: str | None = None  # what the documents call the saved model's background
    base_rate: float | None = None
    budget: float = TrainConfig.max_false_positives
    options: Mapping[str, Any] = field(default_factory=dict)  # as the user gave them, for the record

    @classmethod
    def of(
        cls,
        methods: Sequence[str],
        model: Model | File | None,
        settings: Mapping[str, Any],
        targets: str | Sequence[str],
        background: str | None,
        markers: File | None,
        max_false_positives: float | None,
        base_rate: float | None,
    ) -> "Comparison":
        """From options as users give them. A setting or a marker list goes to the methods that have a use for it."""
        if base_rate is not None and not 0 < base_rate < 1:
            raise UsageError(f"--base-rate is a share such as 0.01, not {base_rate:g}.")
        if model and not methods and (settings or markers or targets):
            raise UsageError("A saved model is tested as it is: --set, --markers and --target need a --method.")
        options = {
            "model": None if model is None or isinstance(model, Model) else str(model),
            "background": as_string(background),
            "markers": markers and str(markers),
            "max_false_positives": max_false_positives,
            "target": targets if isinstance(targets, str) else ", ".join(targets),
            "base_rate": base_rate,
        }
        model = model if model is None or isinstance(model, Model) else load(model)
        if model and max_false_positives is not None and (model.card["screening"] or not methods):
            model = model.with_options(max_false_positives=max_false_positives)
        budget = cls.budget if max_false_positives is None else max_false_positives
        chosen = {name: method_named(name) for name in methods or ["linear"] * (model is None)}
        for name in settings.keys() - {name for method in chosen.values() for name in method.settings}:
            have = ", ".join(sorted({name for method in chosen.values() for name in method.settings})) or "none"
            raise UsageError(f"No method here has a setting {name!r}. They have: {have}.")
        marked = [n for n, m in chosen.items() if m.uses_markers(background is not None)] or chosen
        configs = {}
        for name, method in chosen.items():
            own = {key: value for key, value in settings.items() if key in method.settings}
            listed = markers if name in marked else None
            configs[name] = TrainConfig.of(name, own, targets, background, listed, budget)
        return cls(configs, model, background, base_rate, budget, {name: one for name, one in options.items() if one})

    def run(
        self,
        batch: Batch,
        progress: Callable[[str], None] | None = None,
        inputs: Sequence[str] = (),
        labels: File | None = None,
    ) -> Evaluation:
        """`inputs` and `labels` name where the batch came from."""
        holdout = Holdout.of(batch, trains=bool(self.configs))
        outcomes = {name: held_out(holdout, config, progress) for name, config in self.configs.items()}
        about = {
            name: {"method": r.method, "settings": dict(r.settings), "screens": r.screens}
            for name, r in self.configs.items()
        }
        tested = holdout.truth[holdout.tested]
        if self.model:
            outcomes[SAVED] = saved(holdout, self.model, self.background, self.budget)
            about[SAVED] = {name: self.model.card[name] for name in ("method", "settings", "subject")}
            about[SAVED]["screens"] = self.model.card["screening"]
            about[SAVED]["learned"] = were_learned(self.model.card.get("sketch", ""), tested["digest"])
        results = {name: about[name] | outcome.metrics(self.base_rate) for name, outcome in outcomes.items()}
        first, *others = outcomes
        for name in others:
            results[name]["lead_over_first"] = outcomes[name].lead_over(outcomes[first])
        counts = {"read": len(batch), "tested": len(tested), "only_trained_on": len(holdout.batch) - len(tested)}
        metrics = {
            "conclusion": conclusion(results, outcomes),
            "inputs": list(inputs),
            "labels": labels and str(labels),
            "options": dict(self.options),
            "date": date.today().isoformat(),
            "version": version("ingroup"),
            "documents": counts | {"left_out": holdout.left_out},
            "sites": tested["site"].drop_nulls().n_unique(),
            "held_out": {"how": holdout.how, "by_site": holdout.folds.by_site},
            "base_rate": self.base_rate,
            "warnings": [*too_few(tested, results), *self.cautions(holdout, outcomes, results)],
            "coders": among_coders(codings_of(tested)) if "codings" in tested else None,
            "methods": results,
        }
        return Evaluation(metrics, outcomes)

    def cautions(self, holdout: Holdout, outcomes: dict[str, Outcome], results: dict[str, Any]) -> Iterator[str]:
        if self.configs and not holdout.folds.by_site:
            yield "These figures are not tested on new sites. Each class needs several sites, each within one fold."
        if self.model:
            yield f"{headline(self.model.card)} " + (
                "Its figures here are of its own training documents, and far too good."
                if results[SAVED]["learned"]
                else "Its figures hold only if it was not trained on these sites."
            )
            if unknown := outcomes[SAVED].unknown:
                yield (
                    f"The saved model does not know {', '.join(map(repr, unknown))}, which its accuracy and F1 leave "
                    f"out. It knows: {', '.join(self.model.outputs.scored) or 'only ratings'}."
                    + " Every label but the background counts as a group that it should flag."
                    * (outcomes[SAVED].unknown_are_groups and outcomes[SAVED].background is not None)
                )
        for name, result in results.items():
            if not result.keys() & {"label", "labels", "rating", "screening"}:
                yield f"{name} gave nothing that these labels or ratings can judge."
        tested = holdout.truth[holdout.tested]
        if "codings" in tested and (tied := tested.drop_nulls("codings")["true_label"].null_count()):
            yield (
                f"Coders tie on {tied:,} documents, which count only in the agreement. They are likely the hardest, "
                "so the error rates may be too good: have another coder settle them."
            )
        yield from skips(results)


def held_out(holdout: Holdout, config: TrainConfig, progress: Callable[[str], None] | None = None) -> Outcome:
    """The pooled predictions of one configuration, over all folds."""
    outputs = Targets.of(trainable(holdout.batch), config.targets).outputs
    place = find_background(config.background, outputs)
    background = None if place is None else outputs.classes[place]
    return Outcome(holdout.predictions(config, progress), background, budget=config.max_false_positives)


def saved(holdout: Holdout, model: Model, background: str | None, budget: float) -> Outcome:
    """A saved model's predictions, with the true labels in its spelling."""
    rows, outputs, own = holdout.scan(model, holdout.tested).drop("row"), model.outputs, model.card["background"]
    classes, topics = rows["true_label"].drop_nulls().unique(), rows["true_labels"].explode().drop_nulls().unique()
    spellings = {name.casefold(): name for name in outputs.topics + outputs.classes}
    if background is not None and own is not None:
        if background.strip().casefold() not in [name.casefold() for name in classes]:
            raise IngroupError(f"No label is {background!r}, which --background names. They are: {', '.join(classes)}.")
        spellings[background.strip().casefold()] = own
    respelt = {name: spellings.get(name.casefold(), name) for name in [*classes, *topics]}
    rows = rows.with_columns(
        pl.col("true_label").replace(respelt), pl.col("true_labels").list.eval(pl.element().replace(respelt))
    )
    if "codings" in rows:
        coded = pl.element().struct.with_fields(pl.field("label").replace(respelt))
        rows = rows.with_columns(pl.col("codings").list.eval(coded))
    known = set(outputs.classes)
    if "flags_as" in model.card:  # a flag counts as whichever of its other names the labels use
        named = [name for name in (*outputs.topics, UNAFFILIATED) if name in respelt.values()]
        if named:
            unused = pl.col("flagged") & ~pl.col("label").is_in([*respelt.values()])
            rows = rows.with_columns(label=pl.when(unused).then(pl.lit(named[0])).otherwise("label"))
        known |= set(named[:1])
    unknown = {respelt[name] for name in classes if outputs.classes} - known
    unknown |= {respelt[name] for name in topics if outputs.topics} - set(outputs.topics)
    only_background = known & set(rows["true_label"]) == {own}  # so the group goes by another name
    return Outcome(rows, own, tuple(sorted(unknown)), background is not None or only_background, budget)


def skips(results: dict[str, Any]) -> Iterator[str]:
    alike: dict[str, list[str]] = {}
    for name, result in results.items():
        if skipped := result["skipped"]:
            causes = ", ".join(f"{reason}: {count:,}" for reason, count in skipped.items())
            alike.setdefault(f"{sum(skipped.values()):,} of {result['tested']:,} documents ({causes})", []).append(name)
    for documents, names in alike.items():
        yield f"{', '.join(names)} skipped {documents}. They count as errors in accuracy and recall, and have no rank."


def too_few(tested: pl.DataFrame, results: dict[str, Any]) -> Iterator[str]:
    counts = {
        f"the class {name!r}": metrics["documents"]
        for result in results.values()
        for field in ("label", "labels")
        for name, metrics in result.get(field, {}).get("classes", {}).items()
    }
    counts |= {f"{language(code).name} text": count for code, count in sorted(tested["lang"].value_counts().rows())}
    if few := [f"{name} ({count})" for name, count in counts.items() if count < FEW_LABELS]:
        yield f"Too few labels to judge: {', '.join(few)}. Give each {FEW_LABELS} or more."
    if 0 < (sites := tested["site"].drop_nulls().n_unique()) < FEW_SITES:
        yield f"Too few sites to judge how figures vary by site ({sites}): the intervals may be too narrow."
