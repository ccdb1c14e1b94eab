"""Supervising the HTML parser's process, so that no page can hang or exhaust the program that reads it."""

import atexit
import marshal
import os
import sys
from pathlib import Path
from typing import Any, Literal

from ingroup.child import Child
from ingroup.errors import IngroupError
from ingroup.readers.limits import PARSER_MEMORY, PARSER_SECONDS

Job = Literal["balance", "links"]


class Parser(Child):
    """One running `parser_process`. It ends itself when a request takes too long, or when its parent ends."""

    def __init__(self) -> None:
        program = Path(__file__).with_name("parser_process.py")
        super().__init__("-S", str(program), str(PARSER_MEMORY), quiet=True)
        if self.receive() is None:
            self.end()
            raise IngroupError(f'The HTML parser did not start. See why with: {sys.executable} -c "import selectolax"')

    def ask(self, job: Job, pages: list[bytes]) -> list[Any] | None:
        """An answer for each page, or None if the process ended instead."""
        message = marshal.dumps((job, PARSER_SECONDS + sum(map(len, pages)) / 1e6, pages))
        try:
            self.requests.write(len(message).to_bytes(8, "little"))
            self.requests.write(message)
            self.requests.flush()
        except OSError:
            return None
        return self.receive()

    def receive(self) -> list[Any] | None:
        size = int.from_bytes(self.answers.read(8), "little")
        message = self.answers.read(size)
        return marshal.loads(message) if size and len(message) == size else None


idle: list[Parser] = []  # each thread takes one for the length of a request


def parse(job: Job, pages: list[bytes]) -> list[Any]:
    """The parser's answer for each page, or None for a page that ended it. A batch that ends it is tried singly."""
    if not pages:
        return []
    return attempt(job, pages) or [(attempt(job, [page]) or [None])[0] for page in pages]


def attempt(job: Job, pages: list[bytes]) -> list[Any] | None:
    try:
        parser = idle.pop()
    except IndexError:
        parser = Parser()
    answers = None
    try:
        answers = parser.ask(job, pages)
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
