"""A loopback model that takes its time, counts its calls, and can be made to hold its replies."""

import threading
import time
from collections import Counter

from model_servers import model_server
from services import PATIENCE_SECONDS
from stand_in import Asked, stand_in
from test_model_runs import BUSY
from test_research_with_a_model import SOUND

ANSWERS = BUSY | SOUND


class Model:
    """It is served until `stack` closes."""

    def __init__(self, stack, seconds=0.05, answers=ANSWERS):
        self._seconds, self._held_kind, self._answer = seconds, None, stand_in(**answers)
        self._released, self._counting = threading.Event(), threading.Lock()
        self.held = self.in_flight = 0
        self._server = stack.enter_context(model_server(self._reply))
        stack.callback(self.release)
        self.environment = self._server.environment

    @property
    def received(self):
        return Counter((request.system, request.user) for request in list(self._server.requests))

    def hold(self, kind):
        """Requests of this kind wait for `release`."""
        self._released.clear()
        self._held_kind, self.held = kind, 0

    def release(self):
        self._released.set()

    def _reply(self, system, user):
        is_held = Asked.of(system, user).kind == self._held_kind
        with self._counting:
            self.held, self.in_flight = self.held + is_held, self.in_flight + 1
        if is_held:
            self._released.wait(PATIENCE_SECONDS)
        time.sleep(self._seconds)
        with self._counting:
            self.in_flight -= 1
        return self._answer(system, user)


def received_by(*models):
    return sum((model.received for model in models), Counter())


def answered_in(steps):
    """The requests whose replies are in these steps of a journal, counted as `Model.received` counts them."""
    return Counter((step.input["instructions"], step.input["prompt"]) for step in steps if step.sent and step.output)
