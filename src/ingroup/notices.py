"""What the library has to tell a waiting user. The command line prints it; a program may turn it on with `logging`."""

import logging
from functools import cache

log = logging.getLogger("ingroup")


@cache
def compiling() -> None:
    log.info("Compiling for this machine. This takes some seconds, and is done only once.")


@cache
def no_cache() -> None:
    log.info("Compiling, as every run must while no folder can be written to. Set NUMBA_CACHE_DIR to one that can.")
