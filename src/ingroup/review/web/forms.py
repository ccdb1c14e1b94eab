"""What the routes that change a case have in common."""

import re
from typing import Annotated

from fastapi import Form, Response
from fastapi.responses import RedirectResponse

Field = Annotated[str, Form()]


def go_back(address: str) -> Response:
    """Only ever to a screen of this app."""
    return RedirectResponse(address if re.fullmatch(r"/\w[!-~]*", address) else "/queue", 303)
