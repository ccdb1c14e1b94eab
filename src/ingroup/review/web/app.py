"""The app: its screens, what a reviewer can change, and what they can take away."""

import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from ingroup.errors import IngroupError
from ingroup.features.markers.matcher import ROLES, Marker
from ingroup.review import markers
from ingroup.review.rendering import render
from ingroup.review.report.findings import case_findings
from ingroup.review.report.page import write_report
from ingroup.review.web import screens
from ingroup.review.web.visit import Visit, Visiting

ASSETS = {"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}

router = APIRouter()
Field = Annotated[str, Form()]


def application(visit: Visit) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.visit = visit
    app.include_router(screens.router)
    app.include_router(router)
    for kind in (IngroupError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, partial(explain, visit))
    return app


def explain(visit: Visit, request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return visit.screen("problem", error.status_code, message=error.detail)
    message = str(error) if isinstance(error, IngroupError) else "That address or form is not one that this app makes."
    return visit.screen("problem", 400, message=message)


def go_back(address: str) -> Response:
    """Only ever to a screen of this app."""
    return RedirectResponse(address if re.fullmatch(r"/\w[!-~]*", address) else "/queue", 303)


@router.post("/decide")
def decide(visit: Visiting, digest: Field, choice: Field = "", note: Field = "", back: Field = "") -> Response:
    """No choice is a skip."""
    desk = visit.desk
    document = desk.document_of(int(desk.catalogue.numbers([digest])[0]))
    if document is None or (choice and choice not in desk.question.choices):
        raise HTTPException(400, "This case has no such text, or no such choice.")
    model = desk.case.query("SELECT model FROM documents WHERE number = ?", document)[0][0]
    desk.log.add(visit.reviewer, model, digest, choice or None, note)
    visit.background.wanted.set()
    return go_back(back)


@router.post("/undo")
def undo(visit: Visiting, back: Field = "/queue") -> Response:
    if entry := visit.desk.log.undo(visit.reviewer):
        visit.background.wanted.set()
        back += f"{'&' if '?' in back else '?'}again={visit.desk.catalogue.numbers([entry.digest])[0]}"
    return go_back(back)


@router.post("/markers")
def judge_marker(
    visit: Visiting, phrase: Field, verdict: Field, role: Field = "", back: Field = "/markers"
) -> Response:
    phrase = " ".join(phrase.split())
    if (
        not re.search(r"\w", phrase)
        or len(phrase) > 200
        or role not in ("", *ROLES)
        or verdict not in ("accept", "reject")
    ):
        raise HTTPException(400, "A marker is a word or a short phrase, to accept or to reject.")
    listed = {one.marker.phrase.casefold(): one.marker for one in visit.desk.markers()}
    marker = listed.get(phrase.casefold(), Marker(phrase, role))
    markers.record(visit.desk.case, visit.reviewer, marker, verdict == "accept")
    visit.background.wanted.set()
    return go_back(back)


@router.get("/export/{name}")
def export(visit: Visiting, name: str) -> Response:
    desk = visit.desk
    writers: dict[str, Callable[[Path], object]] = {
        "decisions.jsonl": desk.export_decisions,
        "markers.csv": desk.export_markers,
        "reviewed.model": desk.save_model,
        "report.html": lambda path: write_report(case_findings(desk), path),
    }
    if name not in writers:
        raise HTTPException(404, "There is no such export.")
    with tempfile.TemporaryDirectory() as folder:
        writers[name](path := Path(folder, name))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in ASSETS:
        raise HTTPException(404, "There is no such file.")
    return Response(render(name), media_type=ASSETS[name])
