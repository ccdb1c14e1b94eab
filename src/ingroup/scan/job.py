"""The unit of work: a pure function from a model and a chunk of input to a part of the output."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ingroup.read import Chunk
from ingroup.scan.formats import Encoder
from ingroup.scan.receipt import Receipt

if TYPE_CHECKING:
    from ingroup.model.model import Model
    from ingroup.model.verdicts import Explain


@dataclass(frozen=True)
class Part:
    """The results of one chunk."""

    blocks: list[Any]  # the bytes of each batch, in the output's format
    receipt: Receipt
    size: int  # bytes of input


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides a chunk."""

    model: bytes  # the model's file
    explain: "Explain"
    encode: Encoder

    def __call__(self, chunk: Chunk) -> Part:
        model, part = loaded(self.model), Part([], Receipt(), chunk.size)
        for batch in chunk.read():
            results = model.scan_batch(batch, self.explain, chunk.fields.keep)
            part.blocks.append(self.encode(results))
            part.receipt.add(Receipt.of(results))
        return part


@lru_cache(maxsize=1)
def loaded(content: bytes) -> "Model":
    """A process opens a model once, however many chunks it is given."""
    from ingroup.model.file import from_bytes

    return from_bytes(content)
