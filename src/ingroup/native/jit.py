"""How hot loops are compiled. In a kernel's docstring, a shape is written as in NumPy: (tokens,), (spans, outputs)."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba import extending
from numba.cpython.unsafe import numbers
from numpy.typing import NDArray

from ingroup.native.cache import cached
from ingroup.native.inlining import inlining_compiler

Array = NDArray[Any]
Arrays = tuple[Array, ...]
Function = TypeVar("Function", bound=Callable[..., Any])

# numba's own type hints describe these as Python sees them, not as compiled code calls them.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
njit: Any = partial(numba.njit, **OPTIONS)
jitable: Any = partial(extending.register_jitable, **OPTIONS)
intrinsic: Any = extending.intrinsic
trailing_zeros: Any = numbers.trailing_zeros
leading_zeros: Any = numbers.leading_zeros


def kernel(function: Function) -> Function:
    """Compile a function over arrays on its first call, and keep the machine code for later runs."""
    return cast(Function, cached(partial(njit, nogil=True), function))


def inlined(function: Function) -> Function:
    """Compile a function into each kernel that calls it. It counts no references, so it may make and give no array."""
    if "ndarray" in str(function.__annotations__["return"]).lower():
        raise TypeError(f"{function.__name__} gives an array, so it must be a kernel.")
    return cast(Function, jitable(forceinline=True, _nrt=False, pipeline_class=inlining_compiler)(function))
