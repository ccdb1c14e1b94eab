"""How hot loops are compiled. In a kernel's docstring, a shape is written as in NumPy: (tokens,), (spans, outputs)."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from ingroup.native.cache import cached

Array = NDArray[Any]
Arrays = tuple[Array, ...]
Function = TypeVar("Function", bound=Callable[..., Any])

# numba's own type hints describe these as Python sees them, not as compiled code calls them.
njit: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)
intrinsic: Any = extending.intrinsic
trailing_zeros: Any = numbers.trailing_zeros


def kernel(function: Function) -> Function:
    """Compile a function over arrays on its first call, and keep the machine code for later runs."""
    return cast(Function, cached(partial(njit, nogil=True), function))


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, njit(function, forceinline=True))
