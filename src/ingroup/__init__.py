"""Tell pages written by a militant group from pages about it."""

import importlib
from typing import TYPE_CHECKING, Any

from ingroup import forks  # noqa: F401  it has to see a fork that comes before any other import

if TYPE_CHECKING:
    from ingroup.api import draw, estimate, evaluate, load, markers, read, train
    from ingroup.crawl import find_sites
    from ingroup.errors import IngroupError
    from ingroup.estimator import Estimator
    from ingroup.filtering import filter_files
    from ingroup.model.model import Model
    from ingroup.review.report import report
    from ingroup.scan import scan_files
    from ingroup.sites import rank_sites

__all__ = [
    "Estimator",
    "IngroupError",
    "Model",
    "draw",
    "estimate",
    "evaluate",
    "filter_files",
    "find_sites",
    "load",
    "markers",
    "rank_sites",
    "read",
    "report",
    "scan_files",
    "train",
]

HOMES = {
    "Estimator": "estimator",
    "IngroupError": "errors",
    "filter_files": "filtering",
    "find_sites": "crawl",
    "rank_sites": "sites",
    "report": "review.report",
    "scan_files": "scan",
}


def __getattr__(name: str) -> Any:
    """Public names are imported on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'ingroup' has no attribute {name!r}")
    return getattr(importlib.import_module(f"ingroup.{HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return [*__all__, *(name for name in globals() if name.startswith("__"))]
