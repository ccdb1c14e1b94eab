"""The list of pages, with its search and filters."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.review.store.search import MOST_MATCHES
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State, Wanted

QUOTED_ROWS = 10

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/pages")
def pages(state: State, wanted: Wanted, skip: Count = 0) -> HTMLResponse:
    """Quoted pages are listed apart: what they quote is not their own voice."""
    session = state.session
    found = session.index.select(wanted)
    apart = found["quoted"].fill_null(False) & (wanted.kind != "quoted")
    own, quoted = (~apart).arg_true(), apart.arg_true()
    return state.screen(
        "pages",
        wanted=wanted,
        options=session.index.options,
        rows=session.with_locations(found[own[skip : skip + ROWS]]).to_dicts(),
        quoted=session.with_locations(found[quoted[:QUOTED_ROWS]]).to_dicts(),
        quoted_total=len(quoted),
        most_matches=MOST_MATCHES,
        paging=paging(own, skip),
    )
