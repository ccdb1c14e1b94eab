"""What the library has to tell a waiting user. The command line prints it; a program may turn it on with `logging`."""

import logging
from functools import cache

log = logging.getLogger("ingroup")


@cache
def compiling() -> None:
    log.info("Compiling for this machine. This takes some seconds, and is done only once.")
