"""The limits on requests. docs/serve.md states them for users."""

from dataclasses import dataclass

SHORT_BYTES = 4096  # a body up to this size is scored in a moment, even if the encoder reads all of it
SHORT_LIST = 16  # the same for documents or sentences, each of which the encoder may have to read
BODY_SECONDS = 20.0  # for a body to arrive
STOP_SECONDS = 5.0  # the same, once the service is told to stop
HELD_BODIES = 10  # all longer bodies in memory together, as a multiple of the largest
MOST_CELLS = 2_000_000  # documents times their distinct fields, since a list is read as a table


@dataclass(frozen=True)
class RequestLimits:
    """The limits that the user can set."""

    max_bytes: int = 10_000_000
    max_documents: int = 10_000
    max_waiting: int = 256
