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
from ingroup.files import Output
from ingroup.review import exports, markers
from ingroup.review.rendering import render
from ingroup.review.report.data import case_data
from ingroup.review.report.page import write_report
from ingroup.review.session import ReviewSession
from ingroup.review.web import decisions, disagreements, pages, reading, sites
from ingroup.review.web import markers as marker_screen
from ingroup.review.web.state import AppState, State

ASSETS = {"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}
EXPORTS: dict[str, Callable[[ReviewSession, Output], None]] = {
    "decisions.jsonl": exports.export_decisions,
    "markers.csv": exports.export_markers,
    "reviewed.model": exports.export_model,
    "report.html": lambda session, output: write_report(case_data(session), output),
}

router = APIRouter()
Field = Annotated[str, Form()]


def application(state: AppState) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.state = state
    for screen in (sites, pages, reading, marker_screen, decisions, disagreements):
        app.include_router(screen.router)
    app.include_router(router)
    for kind in (IngroupError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, partial(explain, state))
    return app


def explain(state: AppState, request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return state.screen("problem", error.status_code, message=error.detail)
    message = str(error) if isinstance(error, IngroupError) else "That address or form is not one that this app makes."
    return state.screen("problem", 400, message=message)


def go_back(address: str) -> Response:
    """Only ever to a screen of this app."""
    return RedirectResponse(address if re.fullmatch(r"/\w[!-~]*", address) else "/queue", 303)


@router.post("/decide")
def decide(state: State, digest: Field, choice: Field = "", note: Field = "", back: Field = "") -> Response:
    """No choice is a skip."""
    session = state.session
    document = session.document_of(int(session.index.numbers([digest])[0]))
    if document is None or (choice and choice not in session.question.choices):
        raise HTTPException(400, "This case has no such text, or no such choice.")
    model = session.case.documents.model_of(document)
    session.log.add(state.reviewer, model, digest, choice or None, note)
    state.retraining.wanted.set()
    return go_back(back)


@router.post("/undo")
def undo(state: State, back: Field = "/queue") -> Response:
    if entry := state.session.log.undo(state.reviewer):
        state.retraining.wanted.set()
        back += f"{'&' if '?' in back else '?'}again={state.session.index.numbers([entry.digest])[0]}"
    return go_back(back)


@router.post("/markers")
def record_marker(state: State, phrase: Field, verdict: Field, role: Field = "", back: Field = "/markers") -> Response:
    phrase = " ".join(phrase.split())
    is_phrase = re.search(r"\w", phrase) and len(phrase) <= 200
    if not is_phrase or role not in ("", *ROLES) or verdict not in ("accept", "reject"):
        raise HTTPException(400, "A marker is a word or a short phrase, to accept or to reject.")
    listed = {one.marker.phrase.casefold(): one.marker for one in state.session.markers.listed()}
    marker = listed.get(phrase.casefold(), Marker(phrase, role))
    markers.record(state.session.case, state.reviewer, marker, verdict == "accept")
    state.retraining.wanted.set()
    return go_back(back)


@router.get("/export/{name}")
def export(state: State, name: str) -> Response:
    if name not in EXPORTS:
        raise HTTPException(404, "There is no such export.")
    with tempfile.TemporaryDirectory() as folder:
        EXPORTS[name](state.session, Output(path := Path(folder, name), "review"))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in ASSETS:
        raise HTTPException(404, "There is no such file.")
    return Response(render(name), media_type=ASSETS[name])
