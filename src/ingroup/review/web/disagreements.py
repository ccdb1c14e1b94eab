"""The texts on which reviewers disagree, settling them, and how far they agree on the whole."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ingroup.review import agreement
from ingroup.review.decisions import LONGEST_NOTE
from ingroup.review.web.forms import Field
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State, link

EXCERPT = 1200  # characters

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/disagreements")
def disagreements(state: State, settled: bool = False, skip: Count = 0) -> HTMLResponse:
    session = state.session
    every = session.log.outcomes()
    open_ones, closed = (
        list(session.log.disputed()),
        [digest for digest in reversed(list(every)) if every[digest].settled],
    )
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


@router.post("/settle")
def settle(
    state: State, digest: Field, choice: Field, note: Field = "", settled: Annotated[bool, Form()] = False
) -> Response:
    """The coders' own decisions stay as they are. A settlement that someone else made meanwhile is not overruled."""
    session = state.session
    document = session.document_of(int(session.index.numbers([digest])[0]))
    if document is None or choice not in session.question.choices:
        raise HTTPException(400, "This case has no such text, or no such choice.")
    if len(note) > LONGEST_NOTE:
        raise HTTPException(400, f"The note has {len(note):,} characters. Shorten it to {LONGEST_NOTE:,}.")
    with session.case.database.transaction():
        outcome = session.log.outcomes().get(digest)
        if not (outcome and (outcome.disputed or (settled and outcome.settled))):
            raise HTTPException(409, "This text is no longer in dispute, so nothing was saved. Read its page again.")
        model = session.case.documents.model_of(document)
        session.log.add(state.reviewer, model, digest, choice, note, settles=True)
    return RedirectResponse(link("/disagreements", settled=int(settled)), 303)
