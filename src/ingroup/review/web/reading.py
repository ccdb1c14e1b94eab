"""The screens that show one text: a page, and the queue."""

from typing import Any

from fastapi import APIRouter, HTTPException
from fastapi.responses import HTMLResponse

from ingroup.review.highlight import focus, lines, runs
from ingroup.review.web.paging import Count
from ingroup.review.web.state import AppState, State, Wanted, link

WINDOW = 12_000  # characters of a text on one screen
LEAD_IN = 600

router = APIRouter(default_response_class=HTMLResponse)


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
