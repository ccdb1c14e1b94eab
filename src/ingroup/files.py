"""Writing a file so that it is either whole or absent."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ingroup.errors import IngroupError

File = str | os.PathLike[str]


def check_target(target: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before any work is done, an output that cannot be written or that would replace an input."""
    if target.is_dir():
        raise IngroupError(f"The output {target} is a folder. Name a file.")
    if not target.parent.is_dir():
        raise IngroupError(f"Cannot write {target}: there is no folder {target.parent}.")
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise IngroupError(f"The output {target} is also an input. Choose another name.")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path to write to, which becomes `target` only if the block ends well."""
    draft = target.with_name(f".{target.name}.{os.getpid()}.partial")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
