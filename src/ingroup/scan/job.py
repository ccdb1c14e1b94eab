"""The unit of work: a pure function from a model and a chunk of input to a part of the output."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ingroup.readers import Chunk
from ingroup.scan.encoders import Encoder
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

    model: "Model"
    explain: "Explain"
    encode: Encoder

    def __call__(self, chunk: Chunk) -> Part:
        part = Part([], Receipt(), chunk.size)
        for batch in chunk.read():
            results = self.model.scan_batch(batch, self.explain, chunk.fields.keep)
            part.blocks.append(self.encode(results))
            part.receipt.add(Receipt.of(results))
        return part
