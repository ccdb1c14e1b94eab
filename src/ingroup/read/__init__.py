"""Files to batches of documents: tables, pages, web archives and chat exports."""

from ingroup.read.chunking import Chunk, batches, chunks
from ingroup.read.fields import Fields, kept_column
from ingroup.read.hosts import site_of
from ingroup.read.inputs import files, total_size
from ingroup.read.labels import read_all, table
from ingroup.read.memory import from_memory, one_document, read_page

__all__ = [
    "Chunk",
    "Fields",
    "batches",
    "chunks",
    "files",
    "from_memory",
    "kept_column",
    "one_document",
    "read_all",
    "read_page",
    "site_of",
    "table",
    "total_size",
]
