"""The app's state, and the frame that every screen has."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from ingroup.model.card import language_names
from ingroup.review.index import Filter
from ingroup.review.learning import LearnerThread
from ingroup.review.rendering import render
from ingroup.review.session import ReviewSession
from ingroup.text.languages import language


def link(path: str, wanted: Filter | None = None, **more: Any) -> str:
    query = urlencode({name: value for name, value in (vars(wanted or Filter()) | more).items() if value})
    return f"{path}?{query}" if query else path


@dataclass(frozen=True)
class AppState:
    session: ReviewSession
    reviewer: str
    retraining: LearnerThread

    def screen(self, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        session = self.session
        frame = {
            "case_name": session.case.path.name,
            "card": session.card,
            "models": len(session.cards),
            "languages": session.card and language_names(session.card),
            "question": session.question,
            "by_probability": session.index.by_probability,
            "reviewer": self.reviewer,
            "standing": session.log.standing(),
        }
        return HTMLResponse(render(f"{name}.html", link=link, language=language, **frame, **values), status)


async def state_of(request: Request) -> AppState:
    state: AppState = request.app.state.state
    return state


State = Annotated[AppState, Depends(state_of)]
Wanted = Annotated[Filter, Depends()]
