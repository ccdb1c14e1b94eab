"""Sharing independent work among threads, which pays where libraries and kernels let go of Python's lock."""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")
LOCAL = threading.local()  # in a thread of `in_threads`, `over` is set once its results are no longer wanted


def usable_cores() -> int:
    """The number of cores, within any CPU quota: a container sees all those of its host."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):  # there is no quota
        quota, period = map(int, CPU_QUOTA.read_bytes().split())
        return min(cores, math.ceil(quota / period))
    return cores


def thread_count() -> int:
    """One for each core, except in a scan's workers or wherever else OMP_NUM_THREADS says otherwise."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return (int(wanted) if wanted.isdecimal() else 0) or usable_cores()


def in_threads(function: Callable[[Item], Result], items: Sequence[Item], most: int | None = None) -> list[Result]:
    """The results in order, or the error of the first item that has one, from at `most` so many threads.

    Work that is already in such a thread starts no more. It stops between items after an error or Ctrl-C elsewhere.
    """
    count = len(items) if most is None else min(len(items), most)
    if count < 2 or hasattr(LOCAL, "over") or (count := min(count, thread_count())) < 2:
        return [unless_over(function, item) for item in items]
    over = threading.Event()
    with ThreadPoolExecutor(count, initializer=setattr, initargs=(LOCAL, "over", over)) as pool:
        try:
            return list(pool.map(function, items))
        finally:
            over.set()


def unless_over(function: Callable[[Item], Result], item: Item) -> Result:
    if hasattr(LOCAL, "over") and LOCAL.over.is_set():
        raise CancelledError
    return function(item)
