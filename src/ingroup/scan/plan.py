"""What a scan reads: inputs kept apart from the output, and the fingerprint that allows resuming."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import polars as pl

import ingroup
from ingroup.errors import IngroupError, require
from ingroup.files import check_target
from ingroup.readers.inputs import Source
from ingroup.scan.receipt import read_receipt, receipt_path

VERSION_KEYS = ("ETag", "etag", "generation", "LastModified", "last_modified", "Last-Modified", "mtime", "created")


def apart_from_output(sources: list[Source], output: Path, model: Path | None) -> list[Source]:
    """An earlier output that lies in an input folder is left out. Any other input is never replaced."""
    written = [output, receipt_path(output)]
    if read_receipt(output):
        own = {str(path.parent.resolve() / path.name) for path in written}
        sources = [source for source in sources if not (source.found and source.location in own)]
    for path in written:
        check_target(path, [*(source.location for source in sources if not source.remote), *filter(None, [model])])
        if any(source.location == "-" for source in sources) and is_stream(path, 0):
            raise IngroupError(f"The output {path} is also the standard input. Choose another name.")
    return sources


def apart_from_stdout(sources: list[Source]) -> list[Source]:
    """With `scan pages > pages/out.jsonl`, the shell has put an empty output among the inputs."""
    return [s for s in sources if not (s.found and s.size == 0 and is_stream(Path(s.location), 1))]


def is_stream(path: Path, descriptor: int) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    return False


def fingerprint(sources: list[Source], *settings: object) -> str | None:
    """A hash of all that decides the output. None if there is no telling whether an input has changed."""
    digest = hashlib.sha256(ascii((settings, pl.__version__, file_version(ingroup.__file__))).encode())
    for source in sources:
        if source.size is None or not (version := (remote_version if source.remote else file_version)(source.location)):
            return None
        digest.update(ascii((source, version)).encode())
    return digest.hexdigest()


def file_version(path: str) -> list[object]:
    """The time of change moves with every write, even if the time of modification is then put back."""
    status = Path(path).stat()
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def remote_version(url: str) -> list[object]:
    system, path = require("fsspec", "cluster").url_to_fs(url)
    details = system.info(path)
    return [details[key] for key in VERSION_KEYS if details.get(key)]
