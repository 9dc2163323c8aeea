"""Getting one usable answer: from the cache, or by asking, repairing, waiting and falling back, within the budget."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Protocol

from pydantic import BaseModel

from tieout.models import Model, ModelReply, ModelRequest, ModelRole
from tieout.models.cache import Cache
from tieout.models.choice import ModelChoice
from tieout.models.faults import FATAL, TOO_LONG, WITHHELD, Fault, ModelFault
from tieout.models.meter import Meter
from tieout.models.prompts import asked_again
from tieout.models.replies import answer_in

_RETRIES: dict[Fault, int] = {"rate_limited": 4, "server_error": 2, "unreachable": 2, "timeout": 1}
_REPAIRABLE: tuple[Fault, ...] = ("bad_reply", "empty_reply")
_OUTAGES: tuple[Fault, ...] = ("server_error", "unreachable", "timeout", "no_quota")
_OUTAGES_TO_GIVE_UP = 3  # Requests in a row. Without this, each later phase would wait out the same time-outs.
_UNUSABLE_TO_GIVE_UP = 3  # Requests in a role in which the model has yet to give one usable answer.
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 0.5, 120


@dataclass(frozen=True)
class Attempt:
    model: str
    request: ModelRequest
    started_at: datetime
    seconds: float = 0
    sent: bool = False
    reply: ModelReply | None = None
    fault: ModelFault | None = None


@dataclass(frozen=True)
class Errand:
    """A request, and what the run that makes it has to say about sending it."""

    request: ModelRequest
    shape: type[BaseModel]
    meter: Meter
    paid_for: Callable[[str, ModelRequest], ModelReply | None]  # A model's reply that is in the journal already.
    is_failing: Callable[[str], bool]  # Whether the fallback should be asked before this model.
    before_sending: Callable[[], None]  # It raises if the run has been stopped meanwhile.


class Keeper(Protocol):
    """The policy, which has the last word on each call."""

    def admit_model(self, name: str) -> None:
        """Raises a `ModelFault` to refuse it."""

    def charge(self, reply: ModelReply) -> None: ...


class Door:
    """One for each run in a process, so that the limit on calls at once holds across its agents."""

    def __init__(
        self, choice: ModelChoice, models: Mapping[str, Model], cache: Cache | None = None, keeper: Keeper | None = None
    ) -> None:
        self._choice, self._models, self._cache, self._keeper = choice, models, cache, keeper
        self._slots = asyncio.Semaphore(choice.calls_at_once)
        self._outages: Counter[str] = Counter()
        self._last_fault: dict[str, ModelFault] = {}
        self._unusable: Counter[tuple[str, ModelRole]] = Counter()
        self._able: set[tuple[str, ModelRole]] = set()
        self._fatal: ModelFault | None = None

    async def attempts(self, errand: Errand) -> AsyncIterator[Attempt]:
        """Each attempt as it ends. If the last has no fault, its reply holds an answer of the shape asked for."""
        async with self._slots:  # Held through a wait too, which eases the load on a server that asked for one.
            names = list(dict.fromkeys(filter(None, [self._choice.roles[errand.request.role], self._choice.fallback])))
            last_resort = names[-1]
            if len(names) > 1 and errand.is_failing(names[0]):
                names.reverse()
            for name in names:
                async for attempt in self._of_one_model(name, errand):
                    yield attempt
                    if attempt.reply and attempt.sent and (name == last_resort or not attempt.fault):
                        errand.meter.note(is_empty=bool(attempt.fault and attempt.fault.code == "empty_reply"))
                if not attempt.fault or attempt.fault.code in (*FATAL, *WITHHELD, TOO_LONG):
                    return

    async def _of_one_model(self, name: str, errand: Errand) -> AsyncIterator[Attempt]:
        request, shape = errand.request, errand.shape
        unsent = Attempt(name, request, datetime.now(UTC))
        if self._cache and (text := self._cache.get(name, request)):
            cached = _checked(replace(unsent, reply=ModelReply(text=text, cost_usd=0)), shape)
            if not cached.fault:
                yield cached
                return
        if self._fatal or self._outages[name] >= _OUTAGES_TO_GIVE_UP:
            yield replace(unsent, fault=self._fatal or self._last_fault[name])
            return
        post = (name, request.role)
        if post not in self._able and self._unusable[post] >= _UNUSABLE_TO_GIVE_UP:
            yield replace(unsent, fault=ModelFault("bad_reply"))
            return
        asking, retries = request, 0
        while True:
            attempt = _checked(await self._send(name, asking, errand), shape)
            yield attempt  # Into the journal before the cache, so that no kill can lose its cost.
            if self._cache and attempt.reply and not attempt.fault:
                self._cache.put(name, request, attempt.reply.text)
            fault = attempt.fault
            if fault and fault.code in _REPAIRABLE and asking is request:
                asking = asked_again(request, fault.detail)
            elif fault and (wait := _wait(fault, retries)) is not None:
                retries += 1
                await asyncio.sleep(errand.meter.bounded(wait))
            else:
                self._note(name, request.role, fault)
                return

    async def _send(self, name: str, request: ModelRequest, errand: Errand) -> Attempt:
        attempt, started = Attempt(name, request, datetime.now(UTC)), time.perf_counter()
        if known := errand.paid_for(name, request):
            return replace(attempt, reply=ModelReply(text=known.text, ending=known.ending, cost_usd=0))
        errand.before_sending()
        try:
            errand.meter.reserve(name, request)
            self._admit(name, request, errand.meter)
            attempt = replace(attempt, sent=True)
            attempt = replace(attempt, reply=await self._models[name](request))
        except ModelFault as fault:
            attempt = replace(attempt, fault=fault)
        if attempt.sent:
            errand.meter.settle(name, request, attempt.reply)
        if attempt.reply and self._keeper:
            self._keeper.charge(attempt.reply)
        return replace(attempt, seconds=time.perf_counter() - started)

    def _admit(self, name: str, request: ModelRequest, meter: Meter) -> None:
        try:
            if self._keeper:
                self._keeper.admit_model(name)
        except ModelFault:
            meter.give_back(name, request)
            raise

    def _note(self, name: str, role: ModelRole, fault: ModelFault | None) -> None:
        if fault is None:
            self._able.add((name, role))
        elif fault.code in _REPAIRABLE:
            self._unusable[name, role] += 1
        if fault and fault.code in FATAL:
            self._fatal = fault
        elif fault and fault.code in _OUTAGES:
            self._outages[name] += 1
            self._last_fault[name] = fault
        else:
            self._outages[name] = 0


def _checked(attempt: Attempt, shape: type[BaseModel]) -> Attempt:
    if attempt.reply is None:
        return attempt
    if attempt.reply.ending == "refused":
        return replace(attempt, fault=ModelFault("refused"))
    fault = None
    try:
        answer_in(attempt.reply.text, shape)
    except ModelFault as error:
        fault = error
    # A reply that ran on without ever starting its answer would run on for a shorter request too.
    if attempt.reply.ending == "cut_off" and not (fault and fault.code == "bad_reply"):
        fault = ModelFault(TOO_LONG)
    return replace(attempt, fault=fault)


def _wait(fault: ModelFault, retries: int) -> float | None:
    """The seconds before another try, or None if there is to be none."""
    if retries >= _RETRIES.get(fault.code, 0):
        return None
    if fault.retry_after is not None:
        return fault.retry_after if fault.retry_after <= _LONGEST_WAIT_SECONDS else None
    return _FIRST_WAIT_SECONDS * 3.0**retries * random.uniform(1, 1.5)
