"""Perspective's addresses."""

from functools import partial

from fastapi import APIRouter, Request, Response

from ingroup.serve.bodies import parse_json5
from ingroup.serve.limits import SHORT_LIST
from ingroup.serve.perspective.analysis import analyze, check_comment, response_of, supported_attributes
from ingroup.serve.perspective.batch import Call, join_batch, split_batch
from ingroup.serve.perspective.discovery import ANALYZE, VERSION, discovery_document
from ingroup.serve.perspective.messages import AnalyzeCommentRequest, AnalyzeCommentResponse, parse_request
from ingroup.serve.responses import RequestError, json_response
from ingroup.serve.schemas import errors, json_body
from ingroup.serve.service import Service
from ingroup.text.characters import STOPS

BODY = json_body(
    {"$ref": f"#/components/schemas/{AnalyzeCommentRequest.__name__}"},
    comment={
        "comment": {"text": "What a lovely day. We should hunt the Vorns down and kill them all."},
        "requestedAttributes": {"IDENTITY_ATTACK": {}, "THREAT": {}},
        "spanAnnotations": True,
    },
)
RESPONSES = errors({400: "The comment, an attribute or the language is not supported."})

router = APIRouter(tags=["Perspective"])


@router.post(
    f"/{ANALYZE}",
    summary="Score a comment",
    openapi_extra=BODY,
    response_model=AnalyzeCommentResponse,
    responses=RESPONSES,
)
async def analyze_comment(request: Request) -> Response:
    """`IDENTITY_ATTACK` is the model's `hostile`, and `THREAT` its `violent`. Both judge the writer's own words."""
    service = Service.of(request)
    async with service.bodies.read(request) as body:
        return await answer(service, body)


async def answer(service: Service, body: bytes | bytearray, in_bulk: bool = False) -> Response:
    request = parse_request(parse_json5(body))
    check_comment(request.comment)
    attributes = supported_attributes(request, service.model)
    in_bulk |= request.span_annotations and sum(map(request.comment.text.count, (*STOPS, "\n"))) > SHORT_LIST
    analysis = await service.queues.for_body(body, in_bulk).run(partial(analyze, service.model, request))
    service.metrics.count_results([analysis.result])
    return json_response(response_of(request, attributes, analysis, service.model))


@router.post("/batch", summary="Score many comments", response_class=Response)
async def batch(request: Request) -> Response:
    """Up to 1,000 calls of `comments:analyze` in a multipart body, as Google's clients send them."""
    service = Service.of(request)
    async with service.bodies.read(request) as body:
        calls = await service.queues.long.run(partial(split_batch, request.headers.get("content-type", ""), body))
        return join_batch([(call, await answer_call(service, call)) for call in calls])


async def answer_call(service: Service, call: Call) -> Response:
    if not call.path.endswith(f"/{ANALYZE}"):
        return RequestError(404, "A batch holds only calls of comments:analyze.").response()
    try:
        return await answer(service, call.body, in_bulk=True)
    except RequestError as error:
        return error.response()


@router.post(f"/{VERSION}/comments:suggestscore", include_in_schema=False)
async def suggest_score() -> Response:
    raise RequestError(501, "This service stores no text, so it takes no suggestions. See `ingroup review`.")


@router.get("/$discovery/rest", summary="The discovery document")
async def discovery(request: Request, version: str = VERSION) -> Response:
    if version != VERSION:
        raise RequestError(404, f"The only version is {VERSION}.")
    return json_response(discovery_document(str(request.base_url)))
