"""The app: its routes, and the description of them."""

from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ingroup.model.card import without_sketch
from ingroup.serve import scanning
from ingroup.serve.guard import ASSETS, PUBLIC, Guard
from ingroup.serve.perspective import routes as perspective
from ingroup.serve.perspective.discovery import message_schemas
from ingroup.serve.responses import RequestError, json_response
from ingroup.serve.service import Service

SUMMARY = "Tells text written by a militant group from text about it. A score is a reason to read, not a finding."
NO_TELEMETRY = dict.fromkeys(["auto_configure", "tracing", "metrics", "logs"], False)  # it would export exceptions

router = APIRouter(tags=["The service"])


def application(service: Service, token: str | None, on_loopback: bool) -> ASGIApp:
    app = FastAPIOffline(
        title="ingroup",
        summary=SUMMARY,
        version=version("ingroup"),
        redoc_url=None,
        static_url=ASSETS,
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys([RequestError, HTTPException, Exception], error_response),
        telemetry=NO_TELEMETRY,
    )
    app.state.service = service
    for routes in (scanning.router, perspective.router, router):
        app.include_router(routes)
    description = app.openapi()  # FastAPI keeps this, with what is added to it
    description["components"]["schemas"] |= message_schemas("#/components/schemas/{model}")
    if token:
        describe_token(description)
    return Guard(app, token, on_loopback, service.metrics, {*description["paths"], *PUBLIC})


def describe_token(description: dict[str, Any]) -> None:
    """This gives the docs their Authorize button."""
    description["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path in description["paths"].keys() - PUBLIC:
        for operation in description["paths"][path].values():
            operation["security"] = [{"token": []}]


async def error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestError):
        return error.response()
    if isinstance(error, HTTPException):
        response = RequestError(error.status_code, f"{error.detail}. The API is described at /docs.").response()
        response.headers.update(error.headers or {})
        return response
    return RequestError(500, "The request could not be scored. The service's log says where it failed.").response()


@router.head("/health", include_in_schema=False)
@router.get("/health", summary="Whether it is ready")
async def health() -> dict[str, str]:
    """The port opens only once the model is warm."""
    return {"status": "ok"}


@router.get("/card", summary="The model's card", response_model=dict[str, Any])
async def card(request: Request) -> Response:
    """What the model was trained on, how well it did, and its limits."""
    return json_response(without_sketch(Service.of(request).model.card))


@router.get("/metrics", summary="Counters for Prometheus", response_class=Response)
async def metrics(request: Request) -> Response:
    return Response(Service.of(request).metrics.exposition(), media_type=CONTENT_TYPE_LATEST)
