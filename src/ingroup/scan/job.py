"""The unit of work: a pure function from a model and a chunk of input to that chunk's results."""

import ctypes
import sys
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from ingroup.readers import Chunk
from ingroup.readers.chunking import ReadLog
from ingroup.scan.receipt import Receipt
from ingroup.scan.serializers import Serializer

if TYPE_CHECKING:
    from ingroup.methods.predictions import Explain
    from ingroup.model.model import Model

TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3  # from malloc.h


@dataclass(frozen=True)
class ChunkResult:
    """The results of one chunk."""

    blocks: list[Any]  # the bytes of each batch, in the output's format
    receipt: Receipt
    size: int  # bytes of input


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides a chunk."""

    model: "Model"
    explain: "Explain"
    serialize: Serializer

    def __call__(self, chunk: Chunk) -> ChunkResult:
        result, log = ChunkResult([], Receipt(), chunk.size), ReadLog()
        for batch in chunk.read(log):
            rows = self.model.scan_batch(batch, self.explain, chunk.fields.keep)
            result.blocks.append(self.serialize(rows))
            result.receipt.add(Receipt.of(rows))
        result.receipt.add(Receipt(**vars(log)))
        return result


@cache
def keep_freed_memory() -> None:
    """glibc gives each batch's arrays back to the system, which must zero them again: a fifth of a scan of Chinese.

    This holds for the whole process, so it is for the command and its workers, and never for a caller's program.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(TRIM_THRESHOLD, 128 << 20)
        mallopt(MMAP_THRESHOLD, 32 << 20)
