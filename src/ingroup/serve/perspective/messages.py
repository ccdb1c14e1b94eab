"""Perspective's request, response and errors, under its own names."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from ingroup.readers.values import as_text
from ingroup.serve.responses import RequestError

ERROR_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
PROBABILITY = "PROBABILITY"

Text = Annotated[str, AfterValidator(as_text)]  # half an emoji becomes one replacement character


class Message(BaseModel):
    """As in protobuf's JSON, a field may also be spelled in snake case, and null is the same as absent."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def without_nulls(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return {} if fields is None else fields
        return {name: value for name, value in fields.items() if value is not None}


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


class TextEntry(Message):
    text: Text = ""
    type: str = "PLAIN_TEXT"


class AttributeParameters(Message):
    score_type: str = PROBABILITY
    score_threshold: float = Field(0.0, description="Scores below this are left out.")


class AnalyzeCommentRequest(Message):
    """Other fields, such as `context` and `doNotStore`, are accepted and have no effect. Nothing is stored."""

    comment: TextEntry = Field(default_factory=TextEntry)
    requested_attributes: dict[str, AttributeParameters] = Field(default_factory=dict)
    languages: Annotated[list[str], BeforeValidator(as_list)] = Field(default_factory=list)
    span_annotations: bool = Field(False, description="Score each sentence of the writer's own too.")
    drop_unsupported_attributes: bool = Field(False, description="Leave out what would be an error.")
    client_token: Text = Field("", description="Echoed in the response.")


class Score(Message):
    value: float
    type: str


class SpanScore(Message):
    begin: int = Field(description="In UTF-16 code units.")
    end: int
    score: Score


class AttributeScores(Message):
    span_scores: list[SpanScore] = []
    summary_score: Score | None = None


class AnalyzeCommentResponse(Message):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str]
    client_token: str = ""


def invalid(message: str, error_type: str = "INVALID_REQUEST", **detail: Any) -> RequestError:
    return RequestError(400, message, {"@type": ERROR_TYPE, "errorType": error_type, **detail})


def parse_request(content: Any) -> AnalyzeCommentRequest:
    """An error names the outermost field only, since the keys within are the client's."""
    try:
        return AnalyzeCommentRequest.model_validate(content)
    except ValidationError as error:
        field = next(iter(error.errors()[0]["loc"]), "the request")
        raise invalid(f"Invalid JSON payload received. Invalid value at '{field}'.") from None
