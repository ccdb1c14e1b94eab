"""Serving the app on the loopback address."""

import secrets
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from ingroup.listening import quiet_config
from ingroup.review.learning import Learner, LearnerThread
from ingroup.review.session import ReviewSession
from ingroup.review.web.app import application
from ingroup.review.web.guard import Guard
from ingroup.review.web.state import AppState

Say = Callable[[str], None]


def serve(session: ReviewSession, reviewer: str, listener: socket.socket, ready: Say, say: Say) -> None:
    """Run until interrupted. `ready` is given the address to open."""
    token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
    retraining = LearnerThread(Learner(session.queue), say)
    app = Guard(application(AppState(session, reviewer, retraining)), token, port)
    sys.setswitchinterval(0.001)  # a request waits less each time that the learner has the interpreter
    session.warm_up()
    retraining.start()
    with suppress(KeyboardInterrupt):
        ready(f"http://127.0.0.1:{port}/?token={token}")
        uvicorn.Server(quiet_config(app, timeout_graceful_shutdown=3)).run([listener])
    retraining.stop()
