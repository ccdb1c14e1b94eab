"""Lining up the columns of a table for a terminal, in any script."""

from collections.abc import Sequence

from rich.cells import cell_len

GAP = "  "


def column_widths(rows: Sequence[Sequence[str]]) -> list[int]:
    return [max(map(cell_len, column)) for column in zip(*rows, strict=True)]


def aligned(row: Sequence[str], widths: Sequence[int], numeric: Sequence[bool]) -> str:
    """Numbers stand to the right. Cells beyond the last width are left out."""
    pads = (" " * (width - cell_len(text)) for text, width in zip(row, widths, strict=False))
    cells = zip(row, pads, numeric, strict=False)
    return GAP.join(pad + text if is_number else text + pad for text, pad, is_number in cells).rstrip()
