"""POST /scan: `model.scan` over HTTP."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response

from ingroup.errors import IngroupError
from ingroup.model.model import EXPLAIN
from ingroup.readers.fields import NoText
from ingroup.serve import schemas
from ingroup.serve.batching import is_post
from ingroup.serve.bodies import parse_json
from ingroup.serve.limits import MOST_CELLS, SHORT_LIST, RequestLimits
from ingroup.serve.queues import ScoringQueue
from ingroup.serve.responses import RequestError, json_response
from ingroup.serve.service import Service

router = APIRouter(tags=["Scanning"])


@router.post("/scan", openapi_extra=schemas.SCAN, responses=schemas.SCAN_RESPONSES, summary="Score documents")
async def scan(request: Request) -> Response:
    """A document, which is a string or an object, gets its result. A list of them gets a list, in the same order."""
    service, options = Service.of(request), scan_options(request)
    async with service.bodies.read(request) as body:
        documents = parse_json(body)
        queue = service.queues.for_body(body, count_documents(documents, service.limits) > SHORT_LIST)
        results = await results_of(service, queue, documents, options)
    service.metrics.count_results(as_rows(results))
    return json_response(results)


def scan_options(request: Request) -> dict[str, Any]:
    query = request.query_params
    if not query.keys() <= {"explain", "keep", "key"}:
        raise RequestError(422, "The parameters are explain, keep and key. Others are options of `ingroup serve`.")
    if query.get("explain", "flagged") not in EXPLAIN:
        raise RequestError(422, f"explain takes {', '.join(EXPLAIN)}.")
    options = {"explain": query.get("explain"), "keep": query.getlist("keep")}
    return {name: value for name, value in options.items() if value}


def count_documents(documents: Any, limits: RequestLimits) -> int:
    """How many there are, if they are of a form and a number that is taken."""
    if isinstance(documents, dict):
        count = max((len(column) for column in documents.values() if isinstance(column, list)), default=1)
        items = [documents]
    else:
        items = documents if isinstance(documents, list) else [documents]
        count = len(items)
    if count > limits.max_documents:
        raise RequestError(413, f"The list is over {limits.max_documents:,} long. Split it, or raise --max-documents.")
    if documents is None or not set(map(type, items)) <= {str, dict, type(None)}:
        raise RequestError(422, "A document is a string, or an object with `text` or `html`. Send one, or a list.")
    fields = {name for item in items if isinstance(item, dict) for name in item}
    if len(fields) * count > MOST_CELLS:
        raise RequestError(413, "The documents have too many different fields. Split the list, or leave some out.")
    return count


async def results_of(service: Service, queue: ScoringQueue, documents: Any, options: dict[str, Any]) -> Any:
    """Scan the documents. The library's errors are reworded, since they name fields, which are the client's text."""
    try:
        if queue is service.queues.short and not options and is_post(documents):
            return await service.posts.scan(documents)
        return await queue.run(partial(service.model.scan, documents, **options))
    except NoText:
        raise RequestError(422, "No field is plainly the text. Give each document `text` or `html`.") from None
    except (IngroupError, orjson.JSONEncodeError):  # a nested value is read as its JSON
        advice = "Each is one post or page, has a string as its text, and has any field that `keep` names."
        raise RequestError(422, f"The documents could not be read. {advice}") from None


def as_rows(results: Any) -> list[Mapping[str, Any]]:
    """From a row, a list of rows, or a dict of columns."""
    if isinstance(results, list):
        return results
    if isinstance(results["status"], list):
        return [dict(zip(results, row, strict=True)) for row in zip(*results.values(), strict=True)]
    return [results]
