"""The ranking of sites."""

import polars as pl
from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from ingroup.review.rendering import Axis
from ingroup.review.web.names import has_part, in_own_script
from ingroup.review.web.paging import ROWS, Count, paging
from ingroup.review.web.state import State

CHANGED = pl.any_horizontal(pl.col("new_pages", "edited", "newly_flagged") > 0)

router = APIRouter(default_response_class=HTMLResponse)


@router.get("/")
def sites(
    state: State, name: str = "", skip: Count = 0, since: Count = 0, changed: bool = False, scale: str = ""
) -> HTMLResponse:
    """`scale` names another model, whose pages are then ranked alone."""
    session, index = state.session, state.session.index
    others, earlier = session.other_rankings, session.history.earlier(since)
    found = others.get(scale, session.sites).with_row_index("rank", 1)
    if earlier:
        changes = session.site_changes(since)
        found = found.join(changes, "site", "left", nulls_equal=True, maintain_order="left")
        found = found.filter(CHANGED) if changed else found
    if name.strip():
        found = found.filter(has_part(pl.col("site"), name) | has_part(pl.lit(in_own_script(found["site"])), name))
    shown = found.slice(skip, ROWS).to_dicts()
    decided = index.numbers(list(session.log.decided())).tolist()
    return state.screen(
        "sites",
        sites=shown,
        axis=Axis.of(shown),
        decided=dict(index.documents.filter(pl.col("text").is_in(decided))["site"].value_counts().rows()),
        totals=index.totals,
        replaced=index.earlier["flagged"].sum(),
        scans=session.history.scans,
        earlier=earlier,
        changes=changes.drop("site").sum().row(0, named=True) if earlier and len(changes) else None,
        others={model: session.cards.get(model) for model in others},
        query={"name": name, "since": since, "changed": changed, "scale": scale if scale in others else ""},
        paging=paging(found, skip),
    )
