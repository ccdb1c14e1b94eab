"""Saving a decision, and taking one back. A form says what its screen showed, so that an old one does no harm."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response

from ingroup.review.decisions import LONGEST_NOTE, DecisionLog
from ingroup.review.store.decisions import Decision
from ingroup.review.web.forms import Field, go_back
from ingroup.review.web.state import State

router = APIRouter()
EntryNumber = Annotated[int | None, Form()]  # 0 for no entry; a program may leave it out


def own_entry(log: DecisionLog, reviewer: str, digest: str) -> Decision | None:
    outcome = log.outcomes().get(digest)
    return outcome.of(reviewer) if outcome else None


@router.post("/decide")
def decide(
    state: State, digest: Field, choice: Field = "", note: Field = "", back: Field = "", replaces: EntryNumber = None
) -> Response:
    """No choice is a skip."""
    session, note = state.session, note.strip().replace("\r\n", "\n")
    document = session.document_of(int(session.index.numbers([digest])[0]))
    if document is None or (choice and choice not in session.question.choices):
        raise HTTPException(400, "This case has no such text, or no such choice.")
    if len(note) > LONGEST_NOTE:
        raise HTTPException(400, f"The note has {len(note):,} characters. Shorten it to {LONGEST_NOTE:,}.")
    with session.case.database.transaction():
        own = own_entry(session.log, state.reviewer, digest)
        if own and own.choice and (own.choice, own.note) == (choice, note):
            return go_back(back)
        if own and (own.choice or own.note) and replaces not in (None, own.number):
            done = f"decided this text as “{own.choice}”" if own.choice else "skipped this text"
            raise HTTPException(409, f"You have since {done}. Reload the page to see that, and choose again.")
        session.log.add(state.reviewer, session.case.documents.model_of(document), digest, choice or None, note)
    state.retraining.wanted.set()
    return go_back(back)


@router.post("/undo")
def undo(state: State, back: Field = "/queue", undoes: EntryNumber = None) -> Response:
    session = state.session
    with session.case.database.transaction():
        latest = session.log.latest(state.reviewer)
        if undoes not in (None, latest.number if latest else 0):
            raise HTTPException(409, "Your last decision is no longer the one shown here. Reload the page to see it.")
        entry = session.log.undo(state.reviewer)
    if entry:
        state.retraining.wanted.set()
        back += f"{'&' if '?' in back else '?'}text={session.index.numbers([entry.digest])[0]}"
    return go_back(back)
