"""One reviewer's time at a case, and the frame that every screen has."""

from dataclasses import dataclass
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from ingroup.model.card import language_names
from ingroup.review.catalogue import Filter
from ingroup.review.desk import Desk
from ingroup.review.learning import Background
from ingroup.review.rendering import render
from ingroup.text.languages import language


def link(path: str, wanted: Filter | None = None, **more: Any) -> str:
    query = urlencode({name: value for name, value in (vars(wanted or Filter()) | more).items() if value})
    return f"{path}?{query}" if query else path


@dataclass(frozen=True)
class Visit:
    desk: Desk
    reviewer: str
    background: Background

    def screen(self, name: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        desk = self.desk
        frame = {
            "case_name": desk.case.path.name,
            "card": desk.card,
            "models": len(desk.cards),
            "languages": desk.card and language_names(desk.card),
            "question": desk.question,
            "by_chance": desk.catalogue.by_chance,
            "reviewer": self.reviewer,
            "standing": desk.log.standing(),
        }
        return HTMLResponse(render(f"{name}.html", link=link, language=language, **frame, **values), status)


async def visit_of(request: Request) -> Visit:
    visit: Visit = request.app.state.visit
    return visit


Visiting = Annotated[Visit, Depends(visit_of)]
Wanted = Annotated[Filter, Depends()]
