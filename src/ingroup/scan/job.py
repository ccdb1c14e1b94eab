"""The unit of work: a pure function from a model and a chunk of input to a part of the output."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ingroup.readers import Chunk
from ingroup.scan.encoders import Encoder
from ingroup.scan.receipt import Receipt

if TYPE_CHECKING:
    from ingroup.methods.predictions import Explain
    from ingroup.model.model import Model

TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3  # from malloc.h


@dataclass(frozen=True)
class Part:
    """The results of one chunk."""

    blocks: list[Any]  # the bytes of each batch, in the output's format
    receipt: Receipt
    size: int  # bytes of input


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides a chunk."""

    model: "Model"
    explain: "Explain"
    encode: Encoder

    def __call__(self, chunk: Chunk) -> Part:
        keep_freed_memory()
        part = Part([], Receipt(), chunk.size)
        for batch in chunk.read():
            results = self.model.scan_batch(batch, self.explain, chunk.fields.keep)
            part.blocks.append(self.encode(results))
            part.receipt.add(Receipt.of(results))
        return part


@cache
def keep_freed_memory() -> None:
    """glibc gives each batch's arrays back to the system, which must then zero them again: a fifth of a scan's time."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(TRIM_THRESHOLD, 128 << 20)
        mallopt(MMAP_THRESHOLD, 32 << 20)
