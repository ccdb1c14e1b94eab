"""Keeping people's addresses, and the layout of the analyst's disk, out of a report."""

from collections.abc import Container
from typing import Any

from ingroup.review.report.masking.accounts import accounts, possible_accounts
from ingroup.review.report.masking.folders import folders, home_folders
from ingroup.review.report.masking.phones import phones
from ingroup.review.report.masking.spans import Normalized, Span, merged, replaced

MARGIN = 300  # characters on each side of a quote, in which an address that it cuts could begin or end
LONGEST = 200


def personal(text: str, unbroken_phones: bool = True) -> list[Span]:
    """Handles, links to accounts, e-mail addresses and phone numbers, in order."""
    plain = Normalized.of(text)
    return merged([plain.original(span) for span in (*accounts(plain.text), *phones(plain.text, unbroken_phones))])


def personal_in_prose(text: str, cited: Container[str] = ()) -> list[Span]:
    """Also any `host/name`, which in a citation would be the page itself, unless the host is a `cited` site."""
    plain = Normalized.of(text)
    return merged([*personal(text), *map(plain.original, possible_accounts(plain.text, cited))])


def mask_pieces(text: str, start: int, end: int) -> list[dict[str, Any]]:
    """What to hide in and around a page's `text[start:end]`, as pieces for `runs`."""
    first = max(0, start - MARGIN)
    around = text[first : end + MARGIN]
    return [
        {"start": first + span.start, "end": first + span.end, "kind": "masked", "note": f"[{span.kind or 'folder'}]"}
        for span in merged([*home_folders(around), *personal_in_prose(around)])
    ]


def mask(text: Any, longest: int = LONGEST, cited: Container[str] = ()) -> str:
    """A name or a note, cut to length, with nobody's address and no folder in it."""
    text = str(text)[: longest + MARGIN]
    return replaced(text, [*folders(text), *personal_in_prose(text, cited)], longest)
