"""The errors that a user can put right."""

import importlib
from types import ModuleType


class IngroupError(Exception):
    """The work could not be done. The message gives the value, the likely cause and the fix."""


class UsageError(IngroupError, ValueError):
    """An option or an argument is wrong."""


def require(module: str, extra: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f'In the ingroup folder, run: pip install ".[{extra}]"'
        raise IngroupError(f"This needs the {extra} extra ({error}). {advice}") from error
