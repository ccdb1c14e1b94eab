"""Scanning files: workers, resuming, the output formats and the receipt."""

from ingroup.scan.formats import table_output, write_table
from ingroup.scan.receipt import Receipt
from ingroup.scan.run import Scan, scan_files

__all__ = ["Receipt", "Scan", "scan_files", "table_output", "write_table"]
