"""A line on a terminal that says how far a scan has come."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ingroup.scan import Scan

INTERVAL = 0.2


@contextmanager
def showing_progress(scan: Scan) -> Iterator[None]:
    began = shown = time.monotonic()
    size, width, skipped_bytes = scan.size, 0, 0

    def show() -> None:
        nonlocal shown, width, skipped_bytes
        if scan.receipt.read == scan.resumed:
            skipped_bytes = scan.progress
        if (now := time.monotonic()) - shown <= INTERVAL:
            return
        line = f"{scan.receipt.read:,} documents, {(scan.receipt.read - scan.resumed) / (now - began):,.0f} a second"
        if skipped_bytes < scan.progress <= size:
            left = (now - began) * (size - scan.progress) / (scan.progress - skipped_bytes)
            line = f"{scan.progress / size:.0%}: {line}, {duration(left)} left"
        print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
        shown, width = now, len(line)

    if sys.stderr.isatty():
        scan.watch = show
    try:
        yield
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
