"""The list of pages, with its search and filters."""

from dataclasses import replace

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.review.rendering import Axis
from ingroup.review.snippets import snippets
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State, Wanted

QUOTED_ROWS = 10

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/pages")
def pages(state: State, wanted: Wanted, skip: Count = 0) -> HTMLResponse:
    """Quoted pages are listed apart: what they quote is not their own voice."""
    session = state.session
    found, earlier = session.select(wanted), session.history.earlier(wanted.since)
    is_quoted = found["quoted"].fill_null(False) & (wanted.kind != "quoted")
    own, quoted = (~is_quoted).arg_true(), is_quoted.arg_true()
    rows, quoting = (
        session.with_locations(found[part]).to_dicts() for part in (own[skip : skip + ROWS], quoted[:QUOTED_ROWS])
    )
    course = session.course([wanted.site]).to_dicts() if earlier and wanted.site else []
    searched = wanted.q.strip() and wanted.kind != "earlier" and len(session.index.earlier)
    digests = [row["digest"] for row in rows + quoting]
    return state.screen(
        "pages",
        wanted=wanted,
        options=session.index.options,
        totals=session.index.totals,
        rows=rows,
        quoted=quoting,
        quoted_total=len(quoted),
        snippets=snippets(session.case, digests, wanted.q) if wanted.q.strip() else {},
        has_earlier=len(session.index.earlier) > 0,
        earlier_hits=len(session.select(replace(wanted, kind="earlier"))) if searched else 0,
        scans=session.history.scans,
        earlier=earlier,
        site_course=course,
        axis=Axis.of(course),
        paging=paging(own, skip),
    )
