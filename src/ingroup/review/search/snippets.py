"""A few words of a text, to stand for it in a list."""

import re
from collections.abc import Sequence

from ingroup.review.case import Case
from ingroup.review.highlight import EvidenceSpan, Run, runs
from ingroup.review.search.query import hits

BEFORE, LENGTH = 60, 220  # characters
LONGEST_WORD = 20  # a cut moves no further than this to reach a space


def as_evidence(spans: Sequence[tuple[int, int]]) -> list[EvidenceSpan]:
    return [{"start": start, "end": end, "kind": "hit", "note": ""} for start, end in spans]


def next_space(text: str, place: int) -> int:
    """`place`, moved on to the end of its word, unless that is far."""
    space = re.search(r"\s", text[place : place + LONGEST_WORD])
    return place + space.start() if space else place


def snippet(text: str, spans: Sequence[tuple[int, int]]) -> list[Run]:
    """From a little before the first hit, if there is one."""
    start = next_space(text, spans[0][0] - BEFORE) if spans and spans[0][0] > BEFORE else 0
    end = min(next_space(text, start + LENGTH), len(text))
    found = runs(text, as_evidence(spans[:LENGTH]), start, end)
    return [Run("… " * (start > 0)), *found, Run(" …" * (end < len(text)))]


def snippets(case: Case, digests: Sequence[str | None], query: str) -> dict[str, list[Run]]:
    """For each of these texts that the case holds. With no hit, it is the text's opening."""
    texts = case.texts.by_digest(digests)
    spans = hits(case.words.terms(query), texts["text"].to_list())
    return dict(zip(texts["digest"], map(snippet, texts["text"], spans), strict=True))
