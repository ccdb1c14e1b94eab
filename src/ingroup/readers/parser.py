"""Supervising the HTML parser's process, so that no page can hang or exhaust the program that reads it."""

import atexit
import os
import sys
from pathlib import Path
from typing import Any, Literal, cast

from ingroup.child import Child
from ingroup.errors import IngroupError
from ingroup.readers.limits import PARSER_MEMORY, PARSER_SECONDS

Operation = Literal["balance", "links"]


class Parser(Child):
    """One running `parser_process`. It ends itself when a request takes too long, or when its parent ends."""

    def __init__(self) -> None:
        program = Path(__file__).with_name("parser_process.py")
        super().__init__("-S", str(program), str(PARSER_MEMORY), quiet=True)
        if self.receive() is None:
            self.end()
            raise IngroupError(f'The HTML parser did not start. See why with: {sys.executable} -c "import selectolax"')

    def ask(self, operation: Operation, pages: list[bytes]) -> list[Any] | None:
        """An answer for each page, or None if the process ended instead."""
        self.send((operation, PARSER_SECONDS + sum(map(len, pages)) / 1e6, pages))
        return cast(list[Any] | None, self.receive())


idle: list[Parser] = []  # each thread takes one for the length of a request


def parse(operation: Operation, pages: list[bytes]) -> list[Any]:
    """The parser's answer for each page, or None for a page that ended it. A batch that ends it is tried singly."""
    if not pages:
        return []
    return attempt(operation, pages) or [(attempt(operation, [page]) or [None])[0] for page in pages]


def attempt(operation: Operation, pages: list[bytes]) -> list[Any] | None:
    try:
        parser = idle.pop()
    except IndexError:
        parser = Parser()
    answers = None
    try:
        answers = parser.ask(operation, pages)
    finally:
        if answers is None:
            parser.end()
        else:
            idle.append(parser)
    return answers


@atexit.register
def end_parsers() -> None:
    while idle:
        idle.pop().end()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=idle.clear)
