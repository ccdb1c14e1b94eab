"""A filter step for datatrove."""

from collections.abc import Mapping
from typing import Any

from datatrove.data import Document
from datatrove.pipeline.filters.base_filter import BaseFilter
from datatrove.pipeline.writers.disk_base import DiskWriter

from ingroup.files import File
from ingroup.model.model import Model, load

Decision = bool | tuple[bool, str]
NOTED = ("label", "militancy", "evidence")


class IngroupFilter(BaseFilter):  # type: ignore[misc]
    """Drops the documents that `ingroup filter` would remove. Those that are skipped, or only quote, go on.

    A dropped document gets its `label`, `militancy` and `evidence` under `ingroup` in its metadata, for the
    `exclusion_writer`. With no `model`, the starter model is used.
    """

    name = "ingroup"

    def __init__(
        self,
        model: Model | File | None = None,
        *,
        max_false_positives: float | None = None,
        fast: bool = False,
        exclusion_writer: DiskWriter | None = None,
        batch_size: int = 256,
    ) -> None:
        super().__init__(exclusion_writer, batch_size)
        self.model = (model if isinstance(model, Model) else load(model)).for_filtering(fast, max_false_positives)

    def filter(self, doc: Document) -> Decision:
        return self.filter_batch([doc])[0]

    def filter_batch(self, batch: list[Document]) -> list[Decision]:
        results = self.model.scan([doc.text for doc in batch], "flagged" if self.exclusion_writer else "none")
        return [self.decide(doc, result) for doc, result in zip(batch, results, strict=True)]

    def decide(self, doc: Document, result: Mapping[str, Any]) -> Decision:
        if result["status"] == "skipped":
            self.stat_update("skipped")
        if not result["flagged"]:
            return True
        doc.metadata["ingroup"] = {name: result[name] for name in NOTED}
        return False, "flagged"
