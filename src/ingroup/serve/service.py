"""What every request has access to."""

from typing import cast

from starlette.requests import Request

from ingroup.model.model import Model
from ingroup.serve.batching import MicroBatcher
from ingroup.serve.bodies import BodyReader
from ingroup.serve.limits import RequestLimits
from ingroup.serve.metrics import Metrics
from ingroup.serve.queues import QueueRouter


class Service:
    def __init__(self, model: Model, limits: RequestLimits) -> None:
        self.model, self.limits = model, limits
        self.bodies = BodyReader(limits.max_bytes)
        self.queues = QueueRouter(limits.max_waiting, model)
        self.posts = MicroBatcher(model, self.queues.short)
        self.metrics = Metrics(self.queues)

    @staticmethod
    def of(request: Request) -> "Service":
        """The service behind a request. A FastAPI dependency would take as long as scoring a post."""
        return cast(Service, request.app.state.service)
