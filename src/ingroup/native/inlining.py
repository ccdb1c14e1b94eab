"""Compiling a function that is only ever inlined.

numba would optimise it and make machine code of it, and then do both again in each caller: a quarter of a first run.
If numba's internals change, it is compiled in the usual way.
"""

from contextlib import suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

from ingroup.native.cache import NUMBA


@cache
def bitcode_library() -> Any:
    class BitcodeLibrary(NUMBA.core.codegen.JITCodeLibrary):  # type: ignore[misc]
        def _optimize_functions(self, module: Any) -> None:
            module.data_layout = self._codegen._data_layout

        def _optimize_final_module(self) -> None:
            pass

        def _finalize_final_module(self) -> None:
            self._finalized = True

        @property
        def codegen(self) -> Any:
            """With no machine code, there is no place to note Python's objects in, and no use for them."""
            return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen

    return BitcodeLibrary


def inlining_compiler(typing: Any, target: Any, library: Any, *rest: Any) -> Any:
    """For numba's option `pipeline_class`."""

    def compile_extra(function: Any) -> Any:
        with suppress(Exception):
            bitcode = bitcode_library()(target.codegen(), function.__qualname__)
            return NUMBA.core.compiler.Compiler(typing, target, bitcode, *rest).compile_extra(function)
        return NUMBA.core.compiler.Compiler(typing, target, library, *rest).compile_extra(function)

    return SimpleNamespace(compile_extra=compile_extra)
