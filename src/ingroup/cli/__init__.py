"""The command line. Each command is a thin shell over a function, which it imports only when it runs."""

import atexit
import gc
import importlib
import logging
import os
import sys
from typing import NoReturn

import click

from ingroup import notices
from ingroup.cli.terminal import say
from ingroup.errors import IngroupError, UsageError

COMMANDS = [
    "demo",
    "scan",
    "filter",
    "serve",
    "sites",
    "train",
    "evaluate",
    "estimate",
    "markers",
    "show",
    "crawl",
    "review",
    "report",
]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(importlib.import_module(f"ingroup.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(
    cls=Commands,
    context_settings={"show_default": True, "max_content_width": 120, "help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="ingroup")
def ingroup() -> None:
    """Tell pages written by a militant group from pages about it, rank them, and show the words that decided.

    To see it work, run `ingroup demo`. For a command's options, run `ingroup COMMAND --help`.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads take longer to start than they ever save here
    gc.set_threshold(400_000)  # importing makes many objects and no garbage
    notices.log.addHandler(logging.StreamHandler())
    notices.log.setLevel(logging.INFO)
    notices.log.propagate = False
    try:
        ingroup(prog_name="ingroup", windows_expand_args=False)
    except (IngroupError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except SystemExit as ending:
        if sys.argv[1:2] == ["scan"] and isinstance(ending.code, int):
            exit_at_once(ending.code)
        raise
    finally:
        gc.freeze()  # spares a last collection at exit


def exit_at_once(status: int) -> NoReturn:
    """Exit without freeing every object, which takes a twentieth of a short scan. All files must be closed."""
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    os._exit(status)
