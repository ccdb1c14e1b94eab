"""The app: its screens, its answer to a failure, and what a reviewer can take away."""

import tempfile
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from ingroup.errors import IngroupError
from ingroup.files import OutputFile
from ingroup.review import exports
from ingroup.review.rendering import render, without_controls
from ingroup.review.report.data import case_data
from ingroup.review.report.page import write_report
from ingroup.review.session import ReviewSession
from ingroup.review.web import deciding, decisions, disagreements, markers, pages, reading, sites
from ingroup.review.web.state import AppState, State

ASSETS = {"app.css": "text/css", "app.js": "text/javascript", "icon.svg": "image/svg+xml"}
EXPORTS: dict[str, Callable[[ReviewSession, OutputFile], None]] = {
    "decisions.jsonl": exports.export_decisions,
    "markers.csv": exports.export_markers,
    "reviewed.model": exports.export_model,
    "report.html": lambda session, output: write_report(case_data(session), output),
}

router = APIRouter()


def application(state: AppState) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.state = state
    for screen in (sites, pages, reading, deciding, markers, decisions, disagreements):
        app.include_router(screen.router)
    app.include_router(router)
    app.middleware("http")(leave_redirects_to_script)
    for kind in (IngroupError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, partial(explain, state))
    return app


def is_from_script(request: Request) -> bool:
    """app.js sends forms itself, so that a failure leaves what was typed on the screen."""
    return request.headers.get("X-Requested-With") == "fetch"


async def leave_redirects_to_script(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await answer(request)
    if is_from_script(request) and response.status_code == 303:
        return Response(status_code=204, headers={"Location": response.headers["Location"]})
    return response


def explain(state: AppState, request: Request, error: Exception) -> Response:
    status, message = 400, "That address or form is not one that this app makes."
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, IngroupError):
        message = str(error)
    if is_from_script(request):
        return PlainTextResponse(without_controls(message), status)
    return replace(state).screen("problem", status, message=message)


@router.get("/export/{name}")
def export(state: State, name: str) -> Response:
    if name not in EXPORTS:
        raise HTTPException(404, "There is no such export.")
    with tempfile.TemporaryDirectory() as folder:
        EXPORTS[name](state.session, OutputFile(path := Path(folder, name), "review"))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in ASSETS:
        raise HTTPException(404, "There is no such file.")
    return Response(render(name), media_type=ASSETS[name])
