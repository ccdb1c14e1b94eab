"""Keeping machine code between runs, and never past a change to the package.

numba notices a change only to a kernel's own file, though it compiles in functions and constants from others. So each
state of the source gets a folder of its own. If numba's internals change, a run is slower, but it is still right.
"""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm

from ingroup import notices
from ingroup.native.source import source_digest

PREFIX = "kernels-"
LONGEST_WAIT = 30  # seconds, for a kernel that another process is compiling
NUMBA: Any = numba  # whose internals have no types to rely on
CONFIG_LOCK = threading.Lock()


@contextmanager
def caching_in(folder: Path) -> Iterator[None]:
    usual, NUMBA.config.CACHE_DIR = NUMBA.config.CACHE_DIR, str(folder)
    try:
        yield
    finally:
        NUMBA.config.CACHE_DIR = usual


def numba_folder() -> Path:
    """Where numba would keep this file's code, which no other installation shares. It fails if there is nowhere."""
    return Path(NUMBA.njit(cache=True)(lambda: None).stats.cache_path)


def private_folder() -> Path:
    """A cache for a user with no home, as in many containers. Its content is run, so nobody else may write there."""
    (folder := Path(tempfile.gettempdir(), f"ingroup-{os.getuid()}")).mkdir(0o700, exist_ok=True)
    if (status := folder.lstat()).st_uid != os.getuid() or status.st_mode & 0o077 or folder.is_symlink():
        raise PermissionError(f"{folder} is not private.")
    return folder


@cache
def cache_folder() -> Path:
    """The folder of machine code for this state of the source. Those of other states are removed."""
    try:
        home = numba_folder()
    except RuntimeError:
        with caching_in(private_folder()):
            home = numba_folder()
    if not (folder := home / f"{PREFIX}{source_digest()}").exists():
        for stale in set(home.glob(f"{PREFIX}*")) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    return folder / ("checked" if NUMBA.config.BOUNDSCHECK else "")  # numba's own key ignores that option


@cache
def empty_bitcode() -> bytes:
    return bytes(llvm.parse_assembly("").as_bitcode())


@cache
def quick_cache() -> Any:
    """numba's private cache class, made to load code a third of a second sooner, and to compile in one process only."""

    class QuickCache(NUMBA.core.caching.FunctionCache):  # type: ignore[misc]
        def load_overload(self, *arguments: Any, **named: Any) -> Any:
            with suppress(Exception):
                return self.load_machine_code(*arguments, **named)
            with suppress(Exception):  # another process may be compiling it now
                self.lock.acquire(LONGEST_WAIT)
            if (compiled := self.load_or_forget(*arguments, **named)) is None:
                notices.compiling()
            else:
                self.unlock()
            return compiled

        def load_machine_code(self, signature: Any, context: Any) -> Any:
            """Without importing numba's compiler, or reading the bitcode that only a compiler needs."""
            NUMBA.core.runtime.nrt.rtsys.initialize(context)
            stored = self._cache_file.load(self._index_key(signature, context.codegen()))
            (name, kind, (code, bitcode)), function, *rest = stored
            context.codegen()._engine._defined_symbols.add(function.llvm_cpython_wrapper_name)
            compiled = self._impl.rebuild(context, ((name, kind, (code, empty_bitcode())), function, *rest))
            assert compiled.library._get_module_for_linking  # or numba would link the empty module
            compiled.library._get_module_for_linking = partial(llvm.parse_bitcode, bitcode)
            return compiled

        def load_or_forget(self, *arguments: Any, **named: Any) -> Any:
            """numba raises at a damaged file, as a power cut leaves it, until someone deletes that."""
            with suppress(Exception):
                return super().load_overload(*arguments, **named)
            with suppress(Exception):
                self.flush()
            return None

        def save_overload(self, *arguments: Any, **named: Any) -> None:
            with suppress(Exception):  # a full disk, or any other fault, costs only the next run's time
                super().save_overload(*arguments, **named)
            self.unlock()

        @cached_property
        def lock(self) -> Any:
            from filelock import FileLock

            return FileLock(Path(self.cache_path, f"{self._py_func.__name__}.lock"), thread_local=False)

        def unlock(self) -> None:
            with suppress(Exception):
                self.lock.release(force=True)

    return QuickCache


def cached(jit: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """`jit(function)` with the quick cache; or else with numba's public one; or else with none."""

    def quick() -> Any:
        dispatcher = jit(function)
        dispatcher._cache = quick_cache()(function)
        return dispatcher

    for attempt in (quick, lambda: jit(function, cache=True)):
        with suppress(Exception), CONFIG_LOCK:
            with caching_in(folder := cache_folder()):
                dispatcher = attempt()
            if Path(dispatcher.stats.cache_path).is_relative_to(folder):
                return dispatcher
    notices.no_cache()
    return jit(function)
