"""Reading labelled documents for a command, and accounting for those that could not be read."""

from collections.abc import Sequence
from pathlib import Path

from ingroup.cli.terminal import say
from ingroup.documents import DAMAGE, Batch, without_details
from ingroup.readers import Fields, read_all


def read_labelled(
    inputs: Sequence[str], text_field: str | None, labels: Path | None, encoding: str | None = None
) -> tuple[Batch, int]:
    """The documents, and the exit code for a command that goes on to finish."""
    batch, notes = read_all(inputs, Fields(text_field, targets=True, encoding=encoding), labels)
    skipped = batch.drop_nulls("reason")
    kinds = without_details(skipped["reason"])
    say("\n".join([f"Read {len(batch):,} documents.", *notes]))
    for kind in kinds.unique(maintain_order=True):
        places = skipped["source"].filter(kinds == kind)
        say(f"Skipped {len(places):,} ({kind}): {', '.join(places[:3])}{', ...' * (len(places) > 3)}")
    return batch, 3 if DAMAGE & set(kinds) else 0
