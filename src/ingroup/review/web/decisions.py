"""The list of decisions."""

from collections import Counter

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State

router = APIRouter(default_response_class=HTMLResponse)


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
