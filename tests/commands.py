"""Running the real command line, in a process of its own."""

import subprocess
import sys


def command_line(*arguments, before=""):
    """`before` is Python that runs in that process before the command does."""
    return [sys.executable, "-c", f"{before}\nfrom ingroup.cli import main; main()", *map(str, arguments)]


def run_command(*arguments, before="", **options):
    return subprocess.run(command_line(*arguments, before=before), capture_output=True, encoding="utf-8", **options)
