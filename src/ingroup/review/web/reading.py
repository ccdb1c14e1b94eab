"""The screens that show one text: a page, and the queue."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from ingroup.review.highlight import focus, lines, next_space, runs
from ingroup.review.index import PageFilter
from ingroup.review.sample import SOUGHT
from ingroup.review.search.query import hits
from ingroup.review.snippets import as_evidence
from ingroup.review.store.decisions import Decision
from ingroup.review.web.paging import Count
from ingroup.review.web.state import AppState, State, Wanted, link

WINDOW = 12_000  # characters of a text on one screen
LEAD_IN = 600

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/page/{number}")
def page(state: State, number: int, q: str = "", start: int | None = None) -> HTMLResponse:
    document = state.session.document(number) if 0 < number < 1 << 31 else None
    if document is None:
        raise HTTPException(404, f"This case has no page {number}.")
    here = link(f"/page/{number}", PageFilter(q))
    return state.screen(
        "page",
        here=here,
        back=link(f"/page/{number}", PageFilter(q), start=start),
        **reading(state, document, q, start),
    )


@router.get("/queue")
def queue(state: State, wanted: Wanted, text: Count = 0, start: int | None = None, skipped: Count = 0) -> HTMLResponse:
    """The next text, unless `text` names one. With `skipped`, only texts skipped up to the entry with that number."""
    session = state.session
    values = {"wanted": wanted, "skipped": skipped, "back": link("/queue", wanted, skipped=skipped)}
    chosen = text or (next_skipped(state, skipped) if skipped else session.queue.next(wanted, state.reviewer))
    number = session.document_of(chosen) if chosen else None
    document = session.document(number) if number else None
    if document is None and text:
        raise HTTPException(404, f"This case has no text {text}.")
    if document is None:
        held = 0 if skipped else session.queue.held_by_others(state.reviewer, wanted)
        return state.screen("done", held=held, progress=progress(state), **values)
    if text and document["digest"] not in session.log.outcomes():
        session.case.claims.hold(document["digest"], state.reviewer)
    return state.screen(
        "queue",
        here=link("/queue", wanted, skipped=skipped, text=chosen),
        progress=progress(state),
        undone=session.log.undone(state.reviewer, document["digest"]),
        **values,
        **reading(state, document, wanted.q, start),
    )


def next_skipped(state: AppState, last: int) -> int | None:
    """The oldest skip first. A text that is skipped again gets a later entry, and so waits for the next round."""
    session = state.session
    skips = sorted(max(outcome.entries) for outcome in session.log.outcomes().values() if outcome.skipped)
    digests = (entry.digest for entry in skips if entry.number <= last)
    free = (digest for digest in digests if session.queue.claim(digest, state.reviewer, session.log.last))
    return next((int(session.index.numbers([digest])[0]) for digest in free), None)


def progress(state: AppState) -> dict[str, Any]:
    session, decided = state.session, state.session.log.decided()
    return {
        "decided": len(decided),
        "found": int((session.queue.states() == SOUGHT).sum()),
        "total": len(session.index.readable),
        "learned": min(state.retraining.learner.learned, len(decided)),  # more would betray a blind decision
        "latest": session.log.latest(state.reviewer),
    }


def reading(state: AppState, document: dict[str, Any], query: str, start: int | None) -> dict[str, Any]:
    """What reading.html shows. A long text opens near the first hit of a search, or else near its evidence."""
    text, log = document["text"] or "", state.session.log
    [found] = hits(state.session.case.words.terms(query), [text])
    evidence = [*as_evidence(found), *document["evidence"]]
    if start is None:
        start = focus(evidence)[0] - LEAD_IN if focus(evidence)[1] > WINDOW else 0
    start = next_space(text, start) if start > 0 else 0
    end = next_space(text, start + WINDOW)
    evidence = [piece for piece in evidence if piece["start"] < end and piece["end"] > start]
    history = log.history(document["digest"])
    return {
        "document": document,
        "lines": [(kind, runs(text, evidence, *span)) for kind, *span in lines(text, document["sections"], start, end)],
        "window": {"start": start, "end": end, "size": WINDOW, "length": len(text)},
        "hits": len(found),
        "next_hit": next((first - LEAD_IN for first, last in found if last > end), None),
        "history": history,
        "own": log.own_entry(state.reviewer, document["digest"]),
        "note": last_note(history, state.reviewer),
    }


def last_note(history: Sequence[Decision], reviewer: str) -> str:
    """Even that of an entry that was undone."""
    return next((one.note for one in reversed(history) if one.reviewer == reviewer and not one.undoes), "")
