"""Saving a decision or a settlement, and taking one back.

A form says what its screen showed, so that an old one does no harm.
"""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Depends, Form, HTTPException, Response

from ingroup.review.web.forms import Field, go_back
from ingroup.review.web.state import State, link

LONGEST_NOTE = 2000

router = APIRouter()
EntryNumber = Annotated[int | None, Form()]  # 0 for no entry; a program may leave it out


@dataclass
class Answer:
    """A reviewer's choice on a text, as their form sends it. No choice is a skip."""

    state: State
    digest: Field
    choice: Field = ""
    note: Field = ""
    subject: Field = ""  # that of the question on the screen, in brackets, since it may be empty

    def __post_init__(self) -> None:
        session, self.note = self.state.session, self.note.strip().replace("\r\n", "\n")
        document = session.document_of(int(session.index.numbers([self.digest])[0]))
        if document is None or self.choice not in ("", *session.question.choices):
            raise HTTPException(400, "This case has no such text, or no such choice.")
        if len(self.note) > LONGEST_NOTE:
            raise HTTPException(400, f"The note has {len(self.note):,} characters. Shorten it to {LONGEST_NOTE:,}.")
        if self.subject not in ("", f"({session.question.subject})"):
            raise HTTPException(409, "The case now seeks another class. Reload the page to see it, and choose again.")
        self.model = session.case.documents.model_of(document)

    def save(self, settles: bool = False) -> None:
        self.state.session.log.add(
            self.state.reviewer, self.model, self.digest, self.choice or None, self.note, settles
        )


@router.post("/decide")
def decide(answer: Annotated[Answer, Depends()], back: Field = "", replaces: EntryNumber = None) -> Response:
    state, session = answer.state, answer.state.session
    with session.case.database.transaction():
        own = session.log.own_entry(state.reviewer, answer.digest)
        if own and (own.choice, own.note, own.subject) == (answer.choice, answer.note, session.question.subject):
            return go_back(back)
        if own and (own.choice or own.note) and replaces not in (None, own.number):
            done = f"decided this text as “{own.choice}”" if own.choice else "skipped this text"
            raise HTTPException(409, f"You have since {done}. Reload the page to see that, and choose again.")
        answer.save()
    state.retraining.wanted.set()
    return go_back(back)


@router.post("/settle")
def settle(answer: Annotated[Answer, Depends()], settled: Annotated[bool, Form()] = False) -> Response:
    """The coders' own decisions stay as they are. A settlement that someone else made meanwhile is not overruled."""
    session = answer.state.session
    if not answer.choice:
        raise HTTPException(400, "A settlement needs a choice.")
    with session.case.database.transaction():
        outcome = session.log.outcomes().get(answer.digest)
        if not (outcome and (outcome.disputed or (settled and outcome.settled))):
            raise HTTPException(409, "This text is no longer in dispute, so nothing was saved. Read its page again.")
        answer.save(settles=True)
    return go_back(link("/disagreements", settled=int(settled)))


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
