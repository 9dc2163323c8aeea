"""What a resumed run takes from its journal, and what it does again."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pydantic import JsonValue

from tieout.models import ModelReply
from tieout.models.faults import TOO_LONG, WITHHELD
from tieout.runtime.actions import SHED, LlmCall
from tieout.runtime.bus import REFUSALS
from tieout.runtime.contracts import NOTHING_IN_PLACE
from tieout.runtime.plan import Plan
from tieout.runtime.records import Step
from tieout.store.database import hash_of

Key = tuple[str, int, int]  # Thread, turn and slot.
_FINAL = (TOO_LONG, SHED, *REFUSALS)  # Another try would end in the same way.


class Past:
    """One node's steps, with the replies that it drew."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._attempts: dict[Key, list[Step]] = defaultdict(list)
        self._numbers: Counter[Key] = Counter()
        self._last_turns = {step.thread: step.step for step in steps if not step.void}
        self._undone = {s.request_hash: s for s in steps if s.void and s.action == LlmCall.kind and _says_something(s)}
        for step in steps:
            self._numbers[step.thread, step.step, step.slot] = step.attempt
            if not step.void:
                self._attempts[step.thread, step.step, step.slot].append(step)

    def attempts(self, key: Key) -> Sequence[Step]:
        return self._attempts.get(key, ())

    def settled(self, key: Key, request: JsonValue) -> Step | None:
        """The attempt that ended this call before: a success, or a failure that the agent has since acted on."""
        if not any(attempt.input == request for attempt in self.attempts(key)):
            return None
        last, (thread, turn, _) = conclusive(self.attempts(key)), key
        is_final = not last.error or last.error.code in _FINAL
        return last if is_final or turn < self._last_turns[thread] else None

    def paid_for(self, key: Key, model: str, request: JsonValue) -> ModelReply | None:
        """A reply that this call drew before it was cut off, or that the node drew before it was undone."""
        digest = hash_of(model, request)
        own = (step for step in self.attempts(key) if step.request_hash == digest and step.output)
        step = next(own, None) or self._undone.get(digest)
        return ModelReply.model_validate(step.output) if step else None

    def next_attempt(self, key: Key) -> int:
        self._numbers[key] += 1
        return self._numbers[key]


def _says_something(call: Step) -> bool:
    """A reply that needed repair does too: with it, the repair is asked for again, and is found paid for."""
    return bool(call.output) and not (call.error and call.error.code == "empty_reply")


def conclusive(attempts: Sequence[Step]) -> Step:
    """The last. But where a fallback only had nothing to offer, the failure that led to it says more."""
    telling = [step for step in attempts if not (step.error and step.error.code == NOTHING_IN_PLACE)]
    return (telling or attempts)[-1]


def in_a_models_place(plan: Plan, taken: Sequence[Step]) -> tuple[set[str], list[Step]]:
    """The nodes and steps by which rules went on once no more calls could be sent."""
    live = [step for step in taken if not step.void]
    latest = {(step.node, step.place): step for step in live}.values()
    answered = max((step.started_at for step in live if step.sent and not step.error), default=None)
    empty = [
        s for s in live if s.error and s.error.code == "empty_reply" and not (answered and s.started_at < answered)
    ]
    unasked = [step for step in latest if (step.error and step.error.code in WITHHELD) or step in empty]
    starved = {step.node for step in unasked}
    later = plan.descendants(starved)
    stale = [s for s in live if s.node in later or s in empty or any(_rests_on(s, call) for call in unasked)]
    return starved | later, stale


def _rests_on(step: Step, call: Step) -> bool:
    """Whether it came in a later turn than the call, or is the message in answer to which the call was made."""
    if step.node != call.node:
        return False
    for depth, (mine, theirs) in enumerate(zip(step.place, call.place, strict=False)):
        if mine != theirs:
            is_turn = depth % 2 == 0
            return is_turn and mine > theirs
    return len(step.place) < len(call.place)
