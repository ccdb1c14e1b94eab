"""Cutting a long list into screens."""

from collections.abc import Sized
from typing import Annotated

from fastapi import Query

ROWS = 50

Count = Annotated[int, Query(ge=0, lt=1 << 31)]


def paging(rows: Sized, skip: int) -> dict[str, int]:
    return {"skip": skip, "size": ROWS, "total": len(rows)}
