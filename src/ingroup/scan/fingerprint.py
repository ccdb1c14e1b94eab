"""The fingerprint of a scan, which tells whether an earlier run's work can be used."""

import hashlib
import os

import polars as pl

from ingroup.errors import require
from ingroup.native.source import source_digest
from ingroup.readers.inputs import Source

VERSION_KEYS = ("ETag", "etag", "generation", "LastModified", "last_modified", "Last-Modified", "mtime", "created")


def fingerprint(sources: list[Source], *settings: object) -> str | None:
    """A hash of all that decides the output. None if there is no telling whether an input has changed."""
    digest = hashlib.sha256(ascii((settings, pl.__version__, source_digest())).encode())
    for source in sources:
        if source.size is None or not (version := (remote_version if source.remote else file_version)(source.location)):
            return None
        digest.update(ascii((source, version)).encode())
    return digest.hexdigest()


def file_version(path: str) -> list[object]:
    """Size and times. The time of change moves with every write, even if the time of modification is put back."""
    status = os.stat(path)  # noqa: PTH116  (three times as fast, for a folder of small files)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def remote_version(url: str) -> list[object]:
    system, path = require("fsspec", "cluster").url_to_fs(url)
    details = system.info(path)
    return [details[key] for key in VERSION_KEYS if details.get(key)]
