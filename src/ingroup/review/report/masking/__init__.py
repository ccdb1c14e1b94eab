"""Keeping people's addresses, and the layout of the analyst's disk, out of a report."""

from typing import Any

from ingroup.review.report.masking.accounts import accounts
from ingroup.review.report.masking.folders import folders, home_folders
from ingroup.review.report.masking.phones import phones
from ingroup.review.report.masking.spans import Normalized, Span, merged, replaced

MARGIN = 300  # characters on each side of a quote, in which an address that it cuts could begin or end
LONGEST = 200


def personal(text: str, bare_phones: bool = True) -> list[Span]:
    """Handles, links to accounts, e-mail addresses and phone numbers, in order."""
    plain = Normalized.of(text)
    return merged([plain.original(span) for span in (*accounts(plain.text), *phones(plain.text, bare_phones))])


def masks(text: str, start: int, end: int) -> list[dict[str, Any]]:
    """What to hide in and around a page's `text[start:end]`, as pieces for `runs`."""
    first = max(0, start - MARGIN)
    around = text[first : end + MARGIN]
    return [
        {"start": first + span.start, "end": first + span.end, "kind": "masked", "note": f"[{span.kind or 'folder'}]"}
        for span in merged([*home_folders(around), *personal(around)])
    ]


def mask(text: Any, longest: int = LONGEST) -> str:
    """A name or a note, cut to length, with nobody's address and no folder in it."""
    text = str(text)[: longest + MARGIN]
    return replaced(text, [*folders(text), *personal(text)], longest)
