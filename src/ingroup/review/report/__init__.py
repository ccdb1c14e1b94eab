"""The report: one offline file, for a reader who has never seen the tool."""

from pathlib import Path
from typing import Any

from ingroup.errors import IngroupError, UsageError
from ingroup.files import File, OutputFile, is_database
from ingroup.model.model import Model, load
from ingroup.review.case import Case
from ingroup.review.report.data import case_data, result_data
from ingroup.review.report.page import report_page
from ingroup.review.report.verify import Verification, VerificationError, check_quotes
from ingroup.review.session import ReviewSession
from ingroup.scan import table_output, write_table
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
    previous: Any = None,
    since: str | None = None,
    key: File | None = None,
    force: bool = False,
) -> Verification | None:
    """Write the report on a case file, or on results: paths, a polars or pandas frame, or dicts.

    `verify` first checks every quote against the original files, and raises a `VerificationError` if any fails.
    `model` gives the card of results that have no receipt. What is new is counted from the `previous` results, or
    in a case from the scan that `since` names. `key` is a table to write of what each pseudonym stands for.
    `force` replaces a file that is no unedited report.
    """
    if output is None and key is None and not verify:
        raise UsageError("Name the report with -o report.html, or check the quotes with --verify.")
    files = result_files(results) if is_paths(results) else []
    results = files or as_lazy(results)
    near = Originals.near(files, None if originals is None else Path(originals))
    has_options = by != "site" or bool(label or model) or previous is not None
    case = open_case(files, has_options) if any(map(is_database, files)) else None
    if since and not case:
        raise UsageError("--since names one of a case's scans. Compare results with --previous RESULTS.")
    page_file = None if output is None else OutputFile(Path(output), "report", force)
    key_file = None if key is None else table_output(Path(key), "report", force)
    inputs = [
        *files,
        *(result_files(previous) if is_paths(previous) else []),
        None if isinstance(model, Model) else model,
    ]
    for target in filter(None, (page_file, key_file)):
        target.check(inputs, case.original_files(near) if case else near.of_results(files or [results]))
    if page_file and page_file.path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page, so {output} should end in .html.")
    if case:
        session = ReviewSession(case)
        data, near = case_data(session, rule, session.history.find(since).number if since else 0), case.originals(near)
    else:
        card = (model if isinstance(model, Model) else load(model)).card if model else None
        data = result_data(results, card, by, rule, label, previous)
    outcome = check_quotes(data.explained, near) if verify else None
    if outcome and outcome.failed:
        raise VerificationError(outcome)
    if page_file or key_file:
        page, table = report_page(data, title, outcome, near)
        if page_file:
            page_file.write([page])
        if key_file:
            write_table(table, key_file)
    return outcome


def open_case(files: list[Path], has_options: bool) -> Case:
    if len(files) > 1 or has_options:
        raise UsageError(
            "A case is reported alone and by site. Set its --label and --model with `ingroup review`, "
            "and compare its scans with --since."
        )
    case = Case.open(files[0])
    if case.settings.get("unfinished") or not case.settings.get("question"):
        raise IngroupError(f"Adding to {case.path} was stopped part-way. Name the input to `ingroup review` again.")
    return case
