"""The report: one offline file, for a reader who has never seen the tool."""

from pathlib import Path
from typing import Any

from ingroup.errors import IngroupError, UsageError
from ingroup.files import File, Output, is_database
from ingroup.model.model import Model, load
from ingroup.review.case import Case
from ingroup.review.report.data import case_data, result_data
from ingroup.review.report.page import write_report
from ingroup.review.report.verify import Verification, VerificationError, check_quotes
from ingroup.review.session import ReviewSession
from ingroup.sites.originals import Originals
from ingroup.sites.ranking import Rule
from ingroup.sites.results import as_lazy, is_paths, result_files


def report(
    results: Any,
    output: File | None = None,
    *,
    verify: bool = False,
    originals: File | None = None,
    by: str = "site",
    rule: Rule = "pooled",
    label: str | None = None,
    title: str | None = None,
    model: Model | File | None = None,
    force: bool = False,
) -> Verification | None:
    """Write the report on a case file, or on results: paths, a polars or pandas frame, or dicts.

    `verify` first checks every quote against the original files, and raises a `VerificationError` if any fails.
    `model` gives the card of results that have no receipt. `force` replaces a file that is no unedited report.
    """
    if output is None and not verify:
        raise UsageError("Name the report with -o report.html, or check the quotes with --verify.")
    files = result_files(results) if is_paths(results) else []
    results = files or as_lazy(results)
    near = Originals.near(files, None if originals is None else Path(originals))
    case = open_case(files, by != "site" or bool(label or model)) if any(map(is_database, files)) else None
    target = None if output is None else Output(Path(output), "report", force)
    if target:
        scanned = case.original_files(near) if case else near.of_results(files or [results])
        target.check(files, [None if isinstance(model, Model) else model], scanned)
        if target.path.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"A report is a web page, so {output} should end in .html.")
    if case:
        data, near = case_data(ReviewSession(case), rule), case.originals(near)
    else:
        card = (model if isinstance(model, Model) else load(model)).card if model else None
        data = result_data(results, card, by, rule, label)
    outcome = check_quotes(data.explained, near) if verify else None
    if outcome and outcome.failed:
        raise VerificationError(outcome)
    if target:
        write_report(data, target, title, outcome)
    return outcome


def open_case(files: list[Path], has_options: bool) -> Case:
    if len(files) > 1 or has_options:
        raise UsageError("A case is reported alone and by site. Set its --label and --model with `ingroup review`.")
    case = Case.open(files[0])
    if case.settings.get("unfinished") or not case.settings.get("question"):
        raise IngroupError(f"Adding to {case.path} was stopped part-way. Name the input to `ingroup review` again.")
    return case
