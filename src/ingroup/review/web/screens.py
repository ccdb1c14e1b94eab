"""The screens that show a case. None of them changes it."""

from collections import Counter
from collections.abc import Sized
from typing import Annotated, Any

import polars as pl
from fastapi import APIRouter, HTTPException, Query
from fastapi.responses import HTMLResponse

from ingroup.features.markers.matcher import ROLES
from ingroup.review.highlight import focus, lines, runs
from ingroup.review.index import Filter
from ingroup.review.rendering import Axis
from ingroup.review.search import MOST_MATCHES
from ingroup.review.web.state import AppState, State, Wanted, link

ROWS = 50
QUOTED_ROWS = 10
WINDOW = 12_000  # characters of a text on one screen
LEAD_IN = 600

router = APIRouter(default_response_class=HTMLResponse)
Count = Annotated[int, Query(ge=0, lt=1 << 31)]


def paging(rows: Sized, skip: int) -> dict[str, int]:
    return {"skip": skip, "size": ROWS, "total": len(rows)}


@router.get("/")
def sites(state: State, name: str = "", skip: Count = 0) -> HTMLResponse:
    session = state.session
    ranked = session.sites.with_row_index("rank", 1)
    matches = pl.col("site").str.contains_any([name.strip()], ascii_case_insensitive=True)
    found = ranked.filter(matches) if name.strip() else ranked
    shown = found.slice(skip, ROWS).to_dicts()
    decided = session.index.numbers(list(session.log.decided())).tolist()
    counts = dict(session.index.documents.filter(pl.col("text").is_in(decided))["site"].value_counts().rows())
    values = {"sites": shown, "axis": Axis.of(shown), "decided": counts, "totals": session.index.totals}
    return state.screen("sites", name=name, paging=paging(found, skip), **values)


@router.get("/pages")
def pages(state: State, wanted: Wanted, skip: Count = 0) -> HTMLResponse:
    """Quoted pages are listed apart: what they quote is not their own voice."""
    session = state.session
    found = session.index.select(wanted)
    apart = found["quoted"].fill_null(False) & (wanted.kind != "quoted")
    own, quoted = (~apart).arg_true(), apart.arg_true()
    return state.screen(
        "pages",
        wanted=wanted,
        options=session.index.options,
        rows=session.with_locations(found[own[skip : skip + ROWS]]).to_dicts(),
        quoted=session.with_locations(found[quoted[:QUOTED_ROWS]]).to_dicts(),
        quoted_total=len(quoted),
        most_matches=MOST_MATCHES,
        paging=paging(own, skip),
    )


@router.get("/page/{number}")
def page(state: State, number: int, start: int | None = None) -> HTMLResponse:
    document = state.session.document(number) if 0 < number < 1 << 31 else None
    if document is None:
        raise HTTPException(404, f"This case has no page {number}.")
    return reading(state, "page", document, start, back=f"/page/{number}")


@router.get("/queue")
def queue(state: State, wanted: Wanted, again: Count = 0) -> HTMLResponse:
    """`again` is a text whose decision was just undone."""
    session = state.session
    number = session.document_of(again or session.queue.next(wanted) or 0)
    decided = session.log.decided()
    progress = {
        "decided": len(decided),
        "found": sum(entry.choice in session.question.sought for entry in decided.values()),
        "total": len(session.index.readable),
        "learned": state.retraining.learner.learned,
        "latest": session.log.latest(state.reviewer),
    }
    values = {"wanted": wanted, "progress": progress, "undone": bool(again), "back": link("/queue", wanted)}
    document = session.document(number) if number else None
    return reading(state, "queue", document, None, **values) if document else state.screen("done", **values)


def reading(state: AppState, screen: str, document: dict[str, Any], start: int | None, **values: Any) -> HTMLResponse:
    """A long text opens near its evidence."""
    text, evidence = document["text"] or "", document["evidence"]
    if start is None:
        start = focus(evidence)[0] - LEAD_IN if focus(evidence)[1] > WINDOW else 0
    start = min(max(start, 0), len(text))
    end = min(start + WINDOW, len(text))
    return state.screen(
        screen,
        document=document,
        lines=[(kind, runs(text, evidence, *span)) for kind, *span in lines(text, document["sections"], start, end)],
        window={"start": start, "end": end, "size": WINDOW, "length": len(text)},
        history=state.session.log.history(document["digest"]),
        **values,
    )


@router.get("/decisions")
def decisions(state: State, skip: Count = 0) -> HTMLResponse:
    session = state.session
    standing = session.log.standing()
    entries = sorted(standing.values(), reverse=True)
    return state.screen(
        "decisions",
        entries=entries[skip : skip + ROWS],
        documents=session.documents_of([entry.digest for entry in entries[skip : skip + ROWS]]),
        counts=Counter(entry.choice for entry in entries),
        estimates=session.queue.estimates(),
        paging=paging(entries, skip),
    )


@router.get("/markers")
def markers(state: State, q: str = "", skip: Count = 0) -> HTMLResponse:
    listed = [one for one in state.session.markers.listed() if q.strip().casefold() in one.marker.phrase.casefold()]
    back = link("/markers", Filter(q), skip=skip)
    shown = listed[skip : skip + ROWS]
    return state.screen("markers", q=q, markers=shown, roles=ROLES, back=back, paging=paging(listed, skip))
