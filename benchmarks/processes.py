"""The time and memory of a whole command, start-up included. Linux or macOS."""

import os
import subprocess
import sys
import time
from collections import namedtuple

Run = namedtuple("Run", "seconds cpu megabytes")


def measure(*arguments, **environment):
    """Run `ingroup` with these arguments. Memory is the peak of its largest process."""
    command = [sys.executable, "-m", "ingroup", *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment)
    said = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(said)
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
