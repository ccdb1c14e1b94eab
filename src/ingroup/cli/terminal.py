"""Printing users' text so that a terminal shows it and never obeys it."""

import re
import sys

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return CONTROLS.sub("\ufffd", text)


def say(message: str) -> None:
    """Tell the user something, on standard error."""
    sys.stderr.write(printable(message) + "\n")  # in one piece, since threads may speak at once
