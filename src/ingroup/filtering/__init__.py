"""Writing an input again without its flagged documents: a scan decides, and the input's own bytes are copied."""

from ingroup.filtering.run import Filter, FilterReceipt, filter_files

__all__ = ["Filter", "FilterReceipt", "filter_files"]
