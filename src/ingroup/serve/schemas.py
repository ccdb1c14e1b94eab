"""What OpenAPI says of /scan and of errors. These describe, and do not check: `model.scan` reads the documents."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from ingroup.model.model import EXPLAIN


class Evidence(BaseModel):
    quote: str
    start: int = Field(description="In code points of `text`.")
    end: int
    weight: float
    kind: str
    note: str | None


class Result(BaseModel):
    id: str = Field(description="The document's, or else `source`.")
    site: str | None
    url: str | None
    source: str = Field(description="The document's place in the list, from 0.")
    forwarded: bool | None = Field(description="The post passes on someone else's.")
    digest: str | None = Field(description="XXH64 of the text. Copies share it.")
    status: Literal["scored", "skipped"]
    reason: str | None = Field(description="Why it was skipped. A skipped document has null scores, never zeros.")
    label: str | None
    labels: list[str] | None
    scores: dict[str, float] | None = Field(description="A probability for each class.")
    flagged: bool | None = Field(description="Whether the writer's own words are what the model looks for.")
    quoted: bool | None = Field(description="Only quoted text is.")
    militancy: float | None = Field(description="The degree. The card names the scale.")
    text: str | None = Field(description="With `lang` and `evidence`, on explained rows.")
    lang: str | None
    evidence: list[Evidence] | None


class Status(BaseModel):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]] = []


class Error(BaseModel):
    error: Status


def errors(meanings: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's responses for these errors, and for those that any request with a body can get."""
    meanings = meanings | {401: "The token is missing or wrong.", 413: "Too large.", 429: "Too many are waiting."}
    return {code: {"model": Error, "description": meanings[code]} for code in sorted(meanings)}


def json_body(schema: dict[str, Any], **examples: Any) -> dict[str, Any]:
    content = {"schema": schema, "examples": {name: {"value": value} for name, value in examples.items()}}
    return {"requestBody": {"required": True, "content": {"application/json": content}}}


def parameter(name: str, meaning: str, **schema: Any) -> dict[str, Any]:
    return {"name": name, "in": "query", "description": meaning, "schema": schema}


STRING = {"type": "string"}
FIELDS = dict.fromkeys(["id", "text", "html", "title", "url", "site", "lang"], STRING)
DOCUMENT = {"anyOf": [STRING, {"type": "object", "title": "Document", "properties": FIELDS}]}
SCAN = json_body(
    {"anyOf": [*DOCUMENT["anyOf"], {"type": "array", "items": DOCUMENT}]},
    post={"id": "c1", "text": "The Vorns are filthy vermin. We should hunt them down and kill them all."},
    list=["What a lovely day for a walk.", {"url": "https://town.example/", "html": "<p>The library opens at nine."}],
) | {
    "parameters": [
        parameter("explain", "Which results get text and evidence.", type="string", enum=EXPLAIN, default="flagged"),
        parameter("keep", "Fields to carry into the results.", type="array", items=STRING),
    ]
}
SCAN_RESPONSES = {200: {"model": Result | list[Result], "description": "A result for each document."}} | errors(
    {400: "The body is not JSON.", 422: "It holds no documents, or a parameter is wrong."}
)
