"""The list of decisions, with its search and filters."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated

import polars as pl
from fastapi import APIRouter, Depends
from fastapi.responses import HTMLResponse

from ingroup.review.session import ReviewSession
from ingroup.review.snippets import snippets
from ingroup.review.store.decisions import Decision
from ingroup.review.web.names import has_part
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State

router = APIRouter(default_response_class=HTMLResponse)


@dataclass(frozen=True)
class DecisionFilter:
    """An empty field lets everything through."""

    q: str = ""  # words of the text, or a part of the note, the site or the address
    choice: str = ""
    by: str = ""
    kind: str = ""  # noted, unnoted or skipped


def found_by(session: ReviewSession, entries: list[Decision], query: str) -> list[Decision]:
    digests = [entry.digest for entry in entries]
    numbers, places = session.index.numbers(digests).tolist(), session.documents_of(digests)
    names = (places.get(digest, {}) for digest in digests)
    rows = {
        "text": numbers,
        "note": [entry.note for entry in entries],
        "place": ["\n".join(row.get(name) or "" for name in ("site", "url", "id")) for row in names],
    }
    in_text = pl.col("text").is_in(session.case.words.find(query))
    found = pl.DataFrame(rows).select(in_text | has_part(pl.col("note"), query) | has_part(pl.col("place"), query))
    return [entry for entry, is_found in zip(entries, found.to_series(), strict=True) if is_found]


def select(session: ReviewSession, entries: list[Decision], wanted: DecisionFilter) -> list[Decision]:
    def fits(entry: Decision) -> bool:
        kinds = "", "noted" if entry.note else "unnoted", "" if entry.choice else "skipped"
        return wanted.choice in ("", entry.choice) and wanted.by in ("", entry.reviewer) and wanted.kind in kinds

    entries = list(filter(fits, entries))
    return found_by(session, entries, wanted.q) if entries and wanted.q.strip() else entries


@router.get("/decisions")
def decisions(state: State, wanted: Annotated[DecisionFilter, Depends()], skip: Count = 0) -> HTMLResponse:
    session, log = state.session, state.session.log
    every = log.entries()
    entries = select(session, every, wanted)
    digests = [entry.digest for entry in entries[skip : skip + ROWS]]
    counts = Counter(entry.choice for entry in log.decided().values())
    return state.screen(
        "decisions",
        wanted=wanted,
        entries=entries[skip : skip + ROWS],
        documents=session.documents_of(digests),
        snippets=snippets(session.case, digests, wanted.q),
        counts=dict.fromkeys(session.question.choices, 0) | counts,
        choices=dict.fromkeys([*session.question.choices, *(entry.choice for entry in every if entry.choice)]),
        reviewers=sorted({entry.reviewer for entry in every}),
        skipped=[max(outcome.entries).number for outcome in log.outcomes().values() if outcome.skipped],
        disputed=len(log.disputed()),
        estimates=session.queue.estimates(),
        subject_notes=log.subject_notes(),
        paging=paging(entries, skip),
    )
