"""The list of markers."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.features.markers.matcher import ROLES
from ingroup.review.index import Filter
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State, link

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/markers")
def markers(state: State, q: str = "", skip: Count = 0) -> HTMLResponse:
    listed = [one for one in state.session.markers.listed() if q.strip().casefold() in one.marker.phrase.casefold()]
    back = link("/markers", Filter(q), skip=skip)
    shown = listed[skip : skip + ROWS]
    return state.screen("markers", q=q, markers=shown, roles=ROLES, back=back, paging=paging(listed, skip))
