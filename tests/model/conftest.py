import json
import tarfile
from pathlib import Path

import pytest
from needs import need

with tarfile.open(Path(__file__).parents[1] / "frozen" / "format-1.tar.xz") as archive:
    FILES = {member.name: archive.extractfile(member).read() for member in archive}
EXPECTED = json.loads(FILES["expected.json"])


@pytest.fixture
def frozen():
    """The files that commit 15b7d28 saved, by name."""
    return FILES


@pytest.fixture
def expected():
    """Some `texts`, and for each of the `models` its card, its description and its results for them."""
    models = {
        name: then | {"rows": [row | {"forwarded": False} for row in then["rows"]]}  # a field that was added later
        for name, then in EXPECTED["models"].items()
    }
    return EXPECTED | {"models": models}


@pytest.fixture(params=EXPECTED["models"])
def name(request):
    """Of each frozen model."""
    if "semantic" in request.param:
        need("sentence_transformers")
    if "sim" in request.param:
        need("en_core_web_sm")
    return request.param
