"""The report: one offline file, for a reader who has never seen the tool."""

from pathlib import Path
from typing import Any

from ingroup.errors import IngroupError, UsageError
from ingroup.files import File, check_target
from ingroup.model.model import Model, load
from ingroup.review.case import Case, is_database
from ingroup.review.desk import Desk
from ingroup.review.originals import Originals
from ingroup.review.report.findings import Findings, case_findings, result_findings
from ingroup.review.report.page import write_report
from ingroup.review.report.verify import Verification, VerificationError, check_quotes
from ingroup.sites.ranking import Rule
from ingroup.sites.results import is_paths, result_files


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
) -> Verification | None:
    """Write the report on a case file, or on results: paths, a polars or pandas frame, or dicts.

    `verify` first checks every quote against the original files, and raises a `VerificationError` if any fails.
    `model` gives the card of results that have no receipt.
    """
    if output is None and not verify:
        raise UsageError("Name the report with -o report.html, or check the quotes with --verify.")
    files = result_files(results) if is_paths(results) else []
    if output is not None:
        check_target(Path(output), files)
        if Path(output).suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"A report is a web page, so {output} should end in .html.")
    places = Originals.near(files, None if originals is None else Path(originals))
    if any(map(is_database, files)):
        if len(files) > 1 or by != "site" or label or model:
            raise UsageError("A case is reported alone and by site. Set its --label and --model with `ingroup review`.")
        case = Case.open(files[0])
        if case.get("unfinished") or not case.get("question"):
            raise IngroupError(f"Adding to {case.path} was stopped part-way. Name the input to `ingroup review` again.")
        findings: Findings = case_findings(Desk(case), rule)
        places = places.remembered(case)
    else:
        given = model if model is None or isinstance(model, Model) else load(model)
        findings = result_findings(files or results, given.card if given else None, by, rule, label)
    outcome = check_quotes(findings.explained, places) if verify else None
    if outcome and outcome.failed:
        raise VerificationError(outcome)
    if output is not None:
        write_report(findings, Path(output), title, outcome)
    return outcome
