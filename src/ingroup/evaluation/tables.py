"""An evaluation's metrics as tables, which the terminal and the page both show."""

from collections.abc import Iterator
from dataclasses import dataclass
from textwrap import fill
from typing import Any

from ingroup.columns import GAP, aligned, column_widths
from ingroup.evaluation.classification import SKIPPED
from ingroup.listing import first_few
from ingroup.text.languages import language

Cell = str | int | float | dict[str, Any] | None  # a dict is a metric with its interval
LEVELS = {"page": "By page", "site_mean": "By site, mean of pages", "site_max": "By site, worst page"}
FIELDS = {"label": "class", "labels": "label"}
LEADS = {
    "matched_recall": "Recall at the same false flags",
    "label_f1": "Macro-F1",
    "labels_f1": "Macro-F1 of labels",
    "spearman": "Spearman",
}
SCREENING_NOTE = (
    "A screening model gives up recall to keep false flags within its budget, so its accuracy and F1 cannot be "
    "compared with a plain model's. Compare them at the same false-flag rate."
)
MATCHED_NOTE = (
    "The share of the groups' documents that rank above all but this share of the background. Each threshold is set on "
    "the tested documents, so this compares methods and is no error rate to quote. AUC is .5 for guessing."
)
CODERS_NOTE = "Alpha and kappa are 1 for full agreement and 0 for chance. A model can hardly do better than coders do."
FLAGS_NOTE = (
    "Recall is the share of the groups' documents that are flagged. "
    "Precision holds only where they are as common as here"
)
MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


@dataclass(frozen=True)
class MetricTable:
    title: str
    note: str
    rows: list[dict[str, Cell]]
    shares: bool = True  # its metrics are best drawn on a scale from 0 to 1

    @property
    def columns(self) -> list[str]:
        """Those in which some row has something."""
        return list({name: None for row in self.rows for name, cell in row.items() if cell is not None})


def provenance(metrics: dict[str, Any]) -> str:
    """The input, the settings and the date."""
    named = first_few(metrics["inputs"], 5) or "documents in memory"
    labels = f", with the labels in {metrics['labels']}" if metrics["labels"] else ""
    settings = [f"--{name.replace('_', '-')} {value}" for name, value in metrics["options"].items()]
    for name, result in metrics["methods"].items():
        own = ", ".join(f"{key}={value}" for key, value in result["settings"].items())
        settings.append(f"{name} with {own or 'its defaults'}")
    made = f"Evaluated on {metrics['date']} by ingroup {metrics['version']}."
    return f"Input: {named}{labels}. Settings: {'; '.join(settings)}. {made}"


def summary(metrics: dict[str, Any]) -> str:
    documents, held_out = metrics["documents"], metrics["held_out"]
    sites = f" from {metrics['sites']:,} site{'s' * (metrics['sites'] > 1)}" if metrics["sites"] else ""
    others = {"only trained on": documents["only_trained_on"], **documents["left_out"]}
    rest = "; ".join(f"{cause}: {count:,}" for cause, count in others.items() if count)
    return (
        f"Tested on {documents['tested']:,} documents{sites}: {held_out['how']}"
        f"{', with sites kept whole' * held_out['by_site']}. "
        + (f"Not tested, of {documents['read']:,} read: {rest}. " if rest else "")
        + "Brackets hold 95% intervals."
    )


def tables(metrics: dict[str, Any]) -> Iterator[MetricTable]:
    results = metrics["methods"]
    screening = any(result["screens"] for result in results.values())
    kinds = {name: ("plain", "screening")[result["screens"]] if screening else None for name, result in results.items()}
    found = [
        MetricTable(
            "Overall",
            SCREENING_NOTE * screening,
            [{"Method": name, "Kind": kinds[name], **headlines(result, screening)} for name, result in results.items()],
        ),
        matched_table(results, kinds),
        lead_table(results, screening),
        coder_table(metrics["coders"], results),
        *flag_tables(results, metrics["base_rate"]),
        *(class_table(results, field, metrics["base_rate"]) for field in FIELDS),
        *rank_tables(results),
        language_table(results, screening),
        *(confusion_table(name, result["confusion"]) for name, result in results.items() if "confusion" in result),
    ]
    return (table for table in found if table.rows)


def headlines(result: dict[str, Any], screening: bool) -> dict[str, Cell]:
    """Beside a screening model, flags take the place of accuracy and F1, which the background would decide."""
    flags = result.get("screening", {})
    classes = {} if screening and flags else result.get("label", {})
    return {
        "Tested": result["tested"],
        "Skipped": result["tested"] - result["scored"],
        "Background flagged": flags.get("false_positives"),
        "Groups flagged": flags.get("recall"),
        "Accuracy": classes.get("accuracy"),
        "Macro-F1": classes.get("f1"),
        "Macro-F1 of labels": result.get("labels", {}).get("f1"),
        "Spearman": result.get("rating", {}).get("spearman", {}).get("page"),
    }


def matched_table(results: dict[str, Any], kinds: dict[str, str | None]) -> MetricTable:
    rows: list[dict[str, Cell]] = [
        {"Method": name, "Kind": kinds[name]}
        | {f"Recall at {100 * one['false_positives']:g}%": one["recall"] for one in found["points"]}
        | {"AUC": found["auc"]}
        for name, result in results.items()
        if (found := result.get("matched"))
    ]
    return MetricTable("At the same false-flag rate", MATCHED_NOTE, rows)


def coder_table(coders: dict[str, Any] | None, results: dict[str, Any]) -> MetricTable:
    pairs = [(" and ".join(pair["coders"]), pair) for pair in coders["pairs"]] if coders else []
    pairs += [
        (f"{name} and {coder}", pair) for name, r in results.items() for coder, pair in r.get("coders", {}).items()
    ]
    rows: list[dict[str, Cell]] = [
        {
            "Between": who,
            "Documents": pair["documents"],
            "Same label": pair["agreement"],
            "Cohen's kappa": pair["kappa"],
        }
        for who, pair in pairs
    ]
    if coders:
        everyone = f"all {coders['coders']} coders"
        rows.append({"Between": everyone, "Documents": coders["documents"], "Krippendorff's alpha": coders["alpha"]})
    return MetricTable("Agreement with coders", CODERS_NOTE, rows)


def lead_table(results: dict[str, Any], screening: bool) -> MetricTable:
    hidden = "label_f1" if screening else None
    rows: list[dict[str, Cell]] = [
        {"Method": name} | {LEADS[key]: lead for key, lead in result["lead_over_first"].items() if key != hidden}
        for name, result in results.items()
        if result.get("lead_over_first")
    ]
    note = "Where an interval holds 0, these documents do not tell the two apart."
    return MetricTable(f"Lead over {next(iter(results))}", note, rows, shares=False)


def measures(metrics: dict[str, Any], base_rate: float | None) -> dict[str, Cell]:
    cells = {title: metrics[name] for name, title in MEASURES.items()}
    return cells | ({f"Precision at {100 * base_rate:g}%": metrics.get("precision_at_base_rate")} if base_rate else {})


def flag_tables(results: dict[str, Any], base_rate: float | None) -> tuple[MetricTable, MetricTable]:
    flags = {name: result["screening"] for name, result in results.items() if "screening" in result}
    advice = "; the last column is for the base rate." if base_rate else ": name your own with --base-rate."
    totals, by_label = MetricTable("Flags", FLAGS_NOTE + advice, []), MetricTable("Flags by true label", "", [])
    for name, found in flags.items():
        method: dict[str, Cell] = {"Method": name}
        totals.rows.append(method | {"Background flagged": found["false_positives"]} | measures(found, base_rate))
        for label, one in found["flagged"].items():
            by_label.rows.append(method | {"Label": label, "Flagged": one["count"], "Of": one["of"], "Share": one})
    return totals, by_label


def class_table(results: dict[str, Any], field: str, base_rate: float | None) -> MetricTable:
    rows = [
        {"Method": name, FIELDS[field].capitalize(): label, "Documents": found["documents"]}
        | measures(found, base_rate)
        for name, result in results.items()
        if field in result
        for label, found in [*result[field]["classes"].items(), ("(average)", result[field])]
    ]
    note = f"The last column is the precision where {100 * base_rate:g}% of documents have it." if base_rate else ""
    return MetricTable(f"By {FIELDS[field]}", note, rows)


def rank_tables(results: dict[str, Any]) -> tuple[MetricTable, MetricTable]:
    ranks = {name: result["rating"] for name, result in results.items() if "rating" in result}
    overall = MetricTable("Spearman's correlation with the ratings", "", [])
    by_rater = MetricTable("Agreement with each rater", "Spearman's correlations, averaged through Fisher's z.", [])
    for name, found in ranks.items():
        levels = {LEVELS[level]: metric for level, metric in found["spearman"].items()}
        overall.rows.append({"Method": name, "Ranked by": found["ranked_by"], **levels})
        for level, agreed in found.get("raters", {}).items():
            agreement = {"Method with raters": agreed["with_raters"], "Among raters": agreed["among_raters"]}
            by_rater.rows.append({"Method": name, "Level": LEVELS[level], "Raters": agreed["raters"], **agreement})
    return overall, by_rater


def language_table(results: dict[str, Any], screening: bool) -> MetricTable:
    rows = [
        {"Method": name, "Language": language(code).name, **headlines(found, screening)}
        for name, result in results.items()
        if len(result["languages"]) > 1
        for code, found in result["languages"].items()
    ]
    return MetricTable("By language", "", rows)


def confusion_table(name: str, counts: dict[str, dict[str, int]]) -> MetricTable:
    chosen = sorted({label for row in counts.values() for label in row}, key=lambda label: (label == SKIPPED, label))
    rows: list[dict[str, Cell]] = [
        {"True label ": true, **{label: row.get(label, 0) for label in chosen}} for true, row in counts.items()
    ]  # no label ends in a space, so none takes the first column's place
    return MetricTable(f"What {name} chose", "A row for each true label, and a column for each class chosen.", rows)


def show(cell: Cell) -> tuple[str, str]:
    """A cell's text, and its interval if it has one."""
    if isinstance(cell, dict):
        if cell["value"] is None or cell["low"] is None:
            return show(cell["value"])
        return show(cell["value"])[0], f"({show(cell['low'])[0]} to {show(cell['high'])[0]})"
    if isinstance(cell, float):
        return f"{cell:.{4 if 0 < abs(cell) < 0.01 else 3}f}".replace("0.", ".", 1), ""
    return "-" if cell is None else f"{cell:,}" if isinstance(cell, int) else " ".join(cell.split()), ""


def as_text(metrics: dict[str, Any]) -> str:
    parts = [fill(text, 116) for text in (metrics["conclusion"], provenance(metrics), summary(metrics))]
    for table in tables(metrics):
        parts.append("\n".join([table.title, *table_lines(table), *filter(None, [fill(table.note, 116)])]))
    return "\n\n".join(parts + [fill(f"Warning: {warning}", 116) for warning in metrics["warnings"]])


def table_lines(table: MetricTable) -> Iterator[str]:
    names = table.columns
    rows = [[show(name)[0] for name in names]]
    rows += [[" ".join(show(row.get(name))).strip() for name in names] for row in table.rows]
    widths, counts = column_widths(rows), [isinstance(table.rows[0].get(name), int) for name in names]
    return (GAP + aligned(row, widths, counts) for row in rows)
