"""The app's state, and the frame that every screen has."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse

from ingroup.model.card import language_names
from ingroup.review.index import PageFilter
from ingroup.review.learning import LearnerThread
from ingroup.review.rendering import render
from ingroup.review.session import ReviewSession
from ingroup.review.team import Team
from ingroup.text.languages import language


def link(path: str, wanted: PageFilter | None = None, **more: Any) -> str:
    query = urlencode({name: value for name, value in (vars(wanted or PageFilter()) | more).items() if value})
    return f"{path}?{query}" if query else path


@dataclass(frozen=True)
class AppState:
    """Each request has one of its own."""

    team: Team
    reviewer: str

    @cached_property
    def session(self) -> ReviewSession:
        """The case as it is now, and as this reviewer may see it."""
        return self.team.session_of(self.reviewer)

    @property
    def retraining(self) -> LearnerThread:
        return self.team.retraining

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
            "outcomes": session.log.outcomes(),
            "is_team": len({*self.team.reviewers, *session.log.names}) > 1,
            "is_blind": session.log.double_share > 0,
        }
        return HTMLResponse(render(f"{name}.html", link=link, language=language, **frame, **values), status)


async def state_of(request: Request) -> AppState:
    """A form that was filled in under another name is refused, as from a tab that is older than this launch."""
    state: AppState = request.app.state.state
    if request.method == "POST" and (named := (await request.form()).get("reviewer", state.reviewer)) != state.reviewer:
        raise HTTPException(
            409, f"That page was {named}'s, but this address is now {state.reviewer}'s. Nothing was saved."
        )
    return replace(state)


State = Annotated[AppState, Depends(state_of)]
Wanted = Annotated[PageFilter, Depends()]
