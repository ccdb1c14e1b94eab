"""The one way in which pages are rendered: everything is escaped, and a missing value is an error."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def templates(package: str, folder: str = "", **filters: Callable[..., Any]) -> Environment:
    """The Jinja environment for a folder of a package, with the filter `number` and any others."""
    loader = PackageLoader(package, folder)
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    found.filters |= {"number": "{:,}".format, **filters}
    return found
