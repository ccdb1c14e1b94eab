"""Files to batches of documents: tables, pages, web archives and chat exports."""

from ingroup.readers.chunking import Chunk, batches, chunks
from ingroup.readers.fields import Fields, kept_column
from ingroup.readers.hosts import site_of
from ingroup.readers.inputs import files, total_size
from ingroup.readers.labels import read_all, table
from ingroup.readers.memory import from_memory, handed_out, one_document, read_page

__all__ = [
    "Chunk",
    "Fields",
    "batches",
    "chunks",
    "files",
    "from_memory",
    "handed_out",
    "kept_column",
    "one_document",
    "read_all",
    "read_page",
    "site_of",
    "table",
    "total_size",
]
