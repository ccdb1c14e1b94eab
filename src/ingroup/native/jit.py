"""How hot loops are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.core import caching
from numba.core.runtime.nrt import rtsys
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from ingroup import notices

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

# numba's own type hints describe these as Python sees them, not as compiled code calls them.
FunctionCache: Any = caching.FunctionCache
njit: Any = numba.njit
intrinsic: Any = extending.intrinsic
trailing_zeros: Any = numbers.trailing_zeros


class QuickCache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing all of numba's compiler, which takes a quarter of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            if (compiled := self._load_overload(sig, target_context)) is not None:
                return compiled
        notices.compiling()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk costs only the next run's time
            super().save_overload(sig, data)


def kernel(function: Function) -> Function:
    """Compile a function over arrays on its first call, and keep the machine code for later runs."""
    dispatcher = njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    try:
        dispatcher._cache = QuickCache(function)
    except RuntimeError:
        notices.no_cache()
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, njit(forceinline=True, error_model="numpy", no_cfunc_wrapper=True)(function))
