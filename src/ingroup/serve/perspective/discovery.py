"""The discovery document, from which Google's clients build their methods."""

from functools import cache
from typing import Any

from pydantic.json_schema import models_json_schema

from ingroup.serve.perspective.messages import AnalyzeCommentRequest, AnalyzeCommentResponse

NAME, VERSION = "commentanalyzer", "v1alpha1"
ANALYZE = f"{VERSION}/comments:analyze"
PARAMETERS = ("key", "alt", "fields", "prettyPrint", "quotaUser", "$.xgafv")  # a client refuses any that are not listed


@cache
def message_schemas(reference: str) -> dict[str, Any]:
    """The schema of each message, by name. `reference` is how one refers to another `{model}`."""
    _, schemas = models_json_schema(
        [(AnalyzeCommentRequest, "validation"), (AnalyzeCommentResponse, "serialization")], ref_template=reference
    )
    return dict(schemas["$defs"])


def discovery_document(root: str) -> dict[str, Any]:
    """`root` is the address at which the client reached the service."""
    analyze = {
        "id": f"{NAME}.comments.analyze",
        "description": "Scores a comment for IDENTITY_ATTACK and THREAT.",
        "httpMethod": "POST",
        "path": ANALYZE,
        "flatPath": ANALYZE,
        "parameters": {},
        "parameterOrder": [],
        "request": {"$ref": AnalyzeCommentRequest.__name__},
        "response": {"$ref": AnalyzeCommentResponse.__name__},
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": f"{NAME}:{VERSION}",
        "name": NAME,
        "version": VERSION,
        "title": "ingroup, as the Perspective API",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "batchPath": "batch",
        "parameters": {name: {"type": "string", "location": "query"} for name in PARAMETERS},
        "schemas": {name: {"id": name, **schema} for name, schema in message_schemas("{model}").items()},
        "resources": {"comments": {"methods": {"analyze": analyze}}},
    }
