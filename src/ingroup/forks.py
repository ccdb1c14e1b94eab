"""Working in a forked process.

A fork copies polars' thread pool without its threads, and every lock as it stood, so work there can wait for ever. A
forked process therefore starts a fresh one, and has that do the work.
"""

import operator
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, wraps
from itertools import count
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakKeyDictionary

from ingroup.child import ENDED, ONE_THREAD, Child, answer_pipe, send, serve_program
from ingroup.errors import IngroupError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
PROGRAM = serve_program(__name__)
FORKED_WITHOUT_EXEC = 0x40  # PF_FORKNOEXEC, among a Linux process's flags


class Delegate(Child):
    """A subprocess that runs `serve`. It is sent each object once, and keeps it for as long as this process does."""

    def __init__(self) -> None:
        super().__init__("-c", PROGRAM, environment=ONE_THREAD)
        self.owners: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
        self.numbers = count()

    def call(self, owner: object, method: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        new = {} if owner in self.owners else {self.owners.setdefault(owner, next(self.numbers)): owner}
        self.send((new, list(self.owners.values()), Path.cwd(), method, self.owners[owner], arguments))
        if (outcome := self.receive()) is None:
            raise IngroupError("The process that scans for this forked one has died, perhaps for lack of memory.")
        return outcome


def began_as_fork() -> bool:
    """Whether this process was forked before this module was imported. Only Linux can tell."""
    with suppress(OSError):
        flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
        return bool(int(flags) & FORKED_WITHOUT_EXEC)
    return False


idle: list[Delegate] = []  # each thread takes one for the length of a call
forked = "polars" in sys.modules and began_as_fork()


def is_forked() -> bool:
    """Whether this process was forked from one that had imported polars, and so may have used it."""
    return forked


def after_fork() -> None:
    global forked
    forked = "polars" in sys.modules
    idle.clear()


def delegated(owner: object, method: Callable[..., Any], *arguments: Any) -> Any:
    """`method(owner, *arguments)`, in a fresh process that ends when this one does. It must not give None."""
    try:
        delegate = idle.pop()
    except IndexError:
        delegate = Delegate()
    try:
        outcome = delegate.call(owner, method, arguments)
    except BaseException:
        delegate.end()
        raise
    idle.append(delegate)
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def fork_safe(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Make a module's function run in a fresh process after a fork, unless a file is `-`, a standard stream."""

    @wraps(function)
    def wrapper(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        if forked and "-" not in [one for one in (*arguments, *options.values()) if isinstance(one, str)]:
            return cast(Result, delegated(partial(wrapper, *arguments, **options), operator.call))
        return function(*arguments, **options)

    return wrapper


def serve() -> None:
    answers = answer_pipe()
    owners: dict[int, object] = {}
    with suppress(*ENDED):
        while True:
            new, alive, folder, method, number, arguments = pickle.load(sys.stdin.buffer)
            owners = {key: owner for key, owner in (owners | new).items() if key in alive}
            try:
                os.chdir(folder)
                outcome = method(owners[number], *arguments)
            except Exception as error:
                outcome = error
            send(outcome, answers)
    os._exit(0)


if sys.platform != "win32":
    os.register_at_fork(after_in_child=after_fork)
