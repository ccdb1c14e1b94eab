"""The ranking of sites."""

import polars as pl
from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.review.rendering import Axis
from ingroup.review.web.names import has_part
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/")
def sites(state: State, name: str = "", skip: Count = 0) -> HTMLResponse:
    session = state.session
    ranked = session.sites.with_row_index("rank", 1)
    found = ranked.filter(has_part(pl.col("site"), name)) if name.strip() else ranked
    shown = found.slice(skip, ROWS).to_dicts()
    decided = session.index.numbers(list(session.log.decided())).tolist()
    counts = dict(session.index.documents.filter(pl.col("text").is_in(decided))["site"].value_counts().rows())
    values = {"sites": shown, "axis": Axis.of(shown), "decided": counts, "totals": session.index.totals}
    return state.screen("sites", name=name, paging=paging(found, skip), **values)
