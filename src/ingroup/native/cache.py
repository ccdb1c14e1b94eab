"""Keeping machine code between runs, and never past a change to the package.

numba notices a change only to a kernel's own file, though it compiles in functions and constants from others. So each
state of the source gets a folder of its own. If numba's internals change, a run is slower, but it is still right.
"""

import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from ingroup import notices
from ingroup.native.source import source_digest

PREFIX = "kernels-"
NUMBA: Any = numba  # whose internals have no types to rely on
CONFIG_LOCK = threading.Lock()


@cache
def cache_folder() -> Path:
    """It lies where numba would keep this file's code, which no other installation shares. Older ones are removed."""
    home = Path(NUMBA.njit(cache=True)(lambda: None).stats.cache_path)
    if not (folder := home / f"{PREFIX}{source_digest()}").exists():
        for stale in set(home.glob(f"{PREFIX}*")) - {folder}:
            shutil.rmtree(stale, ignore_errors=True)
    return folder / ("checked" if NUMBA.config.BOUNDSCHECK else "")  # numba's own key ignores that option


@cache
def quick_cache() -> Any:
    """numba's private cache class, made to load code without importing its compiler: a quarter of a second sooner."""

    class QuickCache(NUMBA.core.caching.FunctionCache):  # type: ignore[misc]
        def load_overload(self, sig: Any, target_context: Any, *more: Any, **named: Any) -> Any:
            try:
                NUMBA.core.runtime.nrt.rtsys.initialize(target_context)
                compiled = self._load_overload(sig, target_context, *more, **named)
            except Exception:
                compiled = self.load_or_forget(sig, target_context, *more, **named)
            if compiled is None:
                notices.compiling()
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

    return QuickCache


def cached(jit: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """`jit(function)` with the quick cache; or else with numba's public one; or else with none."""

    def quick() -> Any:
        dispatcher = jit(function)
        dispatcher._cache = quick_cache()(function)
        return dispatcher

    for attempt in (quick, lambda: jit(function, cache=True)):
        with suppress(Exception), CONFIG_LOCK:
            folder, usual = cache_folder(), NUMBA.config.CACHE_DIR
            try:
                NUMBA.config.CACHE_DIR = str(folder)
                dispatcher = attempt()
            finally:
                NUMBA.config.CACHE_DIR = usual
            if Path(dispatcher.stats.cache_path).is_relative_to(folder):
                return dispatcher
    notices.no_cache()
    return jit(function)
