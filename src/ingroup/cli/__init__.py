"""The command line. Each command is a thin shell over a function, which it imports only when it runs."""

import importlib
import logging
import os
import sys

import typer

from ingroup import notices
from ingroup.errors import IngroupError, UsageError

COMMANDS = ("demo", "scan", "sites", "train", "evaluate", "markers", "show", "crawl", "review", "report")


def application(commands: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)

    @app.callback()
    def ingroup() -> None:
        """Tell pages written by a militant group from pages about it, rank them, and show the words that decided."""

    for name in commands:
        app.command(name)(getattr(importlib.import_module(f"ingroup.cli.{name}"), name))
    return app


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads take longer to start than they ever save here
    notices.log.addHandler(logging.StreamHandler())
    notices.log.setLevel(logging.INFO)
    notices.log.propagate = False
    named = tuple(name for name in sys.argv[1:2] if name in COMMANDS)
    try:
        application(named or COMMANDS)(prog_name="ingroup")
    except (IngroupError, OSError) as error:
        from ingroup.cli.terminal import say

        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
