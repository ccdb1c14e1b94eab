"""The texts on which reviewers disagree, and how far they agree on the whole."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.review import agreement
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State

EXCERPT = 1200  # characters

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/disagreements")
def disagreements(state: State, settled: bool = False, skip: Count = 0) -> HTMLResponse:
    session = state.session
    every = session.log.outcomes()
    open_ones, closed = list(session.log.disputed()), [digest for digest in [*every][::-1] if every[digest].settled]
    listed = closed if settled else open_ones
    shown = listed[skip : skip + ROWS]
    documents = session.documents_of(shown)
    texts = dict(session.case.texts.by_digest(shown)["digest", "text"].rows())
    return state.screen(
        "disagreements",
        rows=[(documents[digest], texts[digest], every[digest]) for digest in shown if digest in documents],
        excerpt=EXCERPT,
        settled=settled,
        counts={"open": len(open_ones), "settled": len(closed)},
        agreement=agreement.of_log(session.log),
        paging=paging(listed, skip),
    )
