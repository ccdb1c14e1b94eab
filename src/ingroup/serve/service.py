"""What every request has access to."""

from typing import cast

from starlette.requests import Request

from ingroup.model.model import Model
from ingroup.serve.bodies import BodyReader
from ingroup.serve.gathering import Gatherer
from ingroup.serve.limits import Limits
from ingroup.serve.metrics import Metrics
from ingroup.serve.queues import Queues


class Service:
    def __init__(self, model: Model, limits: Limits) -> None:
        self.model, self.limits = model, limits
        self.bodies = BodyReader(limits.max_bytes)
        self.queues = Queues(limits.max_waiting, model)
        self.posts = Gatherer(model, self.queues.short)
        self.metrics = Metrics(self.queues)

    @staticmethod
    def of(request: Request) -> "Service":
        """A FastAPI dependency would take as long as scoring a post."""
        return cast(Service, request.app.state.service)
