"""The list of markers, and a reviewer's verdicts on them."""

from dataclasses import replace

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from ingroup.features.markers.matcher import ROLES, Marker
from ingroup.review.index import PageFilter
from ingroup.review.markers import ListedMarker, record
from ingroup.review.web.forms import Field, go_back
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State, link
from ingroup.text.tokens import fold_words

LONGEST_MARKER = 200
NO_ROLE = "none"  # an empty field leaves a role as it is
VERDICTS = {"accept": True, "reject": False}

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/markers")
def markers(state: State, q: str = "", skip: Count = 0) -> HTMLResponse:
    listed = [one for one in state.session.markers.listed() if q.strip().casefold() in one.marker.phrase.casefold()]
    back = link("/markers", PageFilter(q), skip=skip)
    shown = listed[skip : skip + ROWS]
    return state.screen("markers", q=q, markers=shown, roles=ROLES, back=back, paging=paging(listed, skip))


@router.post("/markers")
def judge(state: State, phrase: Field, verdict: Field = "", role: Field = "", back: Field = "/markers") -> Response:
    """A verdict, a role, or both. Whichever is not given stays as it was."""
    phrase = " ".join(phrase.split())
    if not (words := fold_words([phrase])) or "@" in words or len(phrase) > LONGEST_MARKER:
        raise HTTPException(400, f"A marker is a word or phrase of up to {LONGEST_MARKER} characters, and no handle.")
    if role not in ("", NO_ROLE, *ROLES) or verdict not in ("", *VERDICTS) or not (role or verdict):
        raise HTTPException(400, f"Accept or reject a marker, or give it a role: {', '.join(ROLES)}.")
    listed = {one.marker.phrase.casefold(): one for one in state.session.markers.with_habits()}
    marker, _, accepted = listed.get(phrase.casefold(), ListedMarker(Marker(phrase), "reviewer", None))
    marker = replace(marker, role="" if role == NO_ROLE else role or marker.role)
    record(state.session.case, state.reviewer, marker, VERDICTS.get(verdict, accepted))
    state.retraining.wanted.set()
    return go_back(back)
