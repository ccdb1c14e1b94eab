"""A few words of a text, to stand for it in a list."""

from collections.abc import Sequence

from ingroup.review.case import Case
from ingroup.review.highlight import EvidenceSpan, Run, lines, next_space, runs
from ingroup.review.search.query import hits

BEFORE, LENGTH = 60, 220  # characters
MENUS = 5000  # characters in which the opening is sought


def as_evidence(spans: Sequence[tuple[int, int]]) -> list[EvidenceSpan]:
    return [{"start": start, "end": end, "kind": "hit", "note": ""} for start, end in spans]


def opening(text: str, sections: bytes | None) -> int:
    """Where a page's own words start, after its title and menus."""
    found = lines(text, sections, 0, MENUS)
    return next((start for kind, start, end in found if not kind and end - start > BEFORE), 0) if sections else 0


def snippet(text: str, spans: Sequence[tuple[int, int]], sections: bytes | None = None) -> list[Run]:
    """From a little before the first hit, if there is one."""
    if spans:
        start = next_space(text, spans[0][0] - BEFORE) if spans[0][0] > BEFORE else 0
    else:
        start = opening(text, sections)
    end = next_space(text, start + LENGTH)
    found = runs(text, as_evidence(spans[:LENGTH]), start, end)
    return [Run("… " * (start > 0)), *found, Run("\N{NO-BREAK SPACE}…" * (end < len(text)))]


def snippets(case: Case, digests: Sequence[str | None], query: str) -> dict[str, list[Run]]:
    """For each of these texts that the case holds. With no hit, it is the text's opening."""
    texts = case.texts.by_digest(digests)
    spans = hits(case.words.terms(query), texts["text"].to_list())
    return dict(zip(texts["digest"], map(snippet, texts["text"], spans, texts["sections"]), strict=True))
