"""Files to batches of documents: tables, pages, web archives and chat exports."""

from ingroup.readers.chunking import Chunk, batches
from ingroup.readers.fields import Fields, passthrough_column
from ingroup.readers.hosts import site_of
from ingroup.readers.inputs import files, input_paths
from ingroup.readers.labels import read_all, table
from ingroup.readers.memory import export_sections, from_memory, one_document, read_page

__all__ = [
    "Chunk",
    "Fields",
    "batches",
    "export_sections",
    "files",
    "from_memory",
    "input_paths",
    "one_document",
    "passthrough_column",
    "read_all",
    "read_page",
    "site_of",
    "table",
]
