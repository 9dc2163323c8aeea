"""What a resumed run takes from its journal, and what it does again."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from pydantic import JsonValue

from tieout.models.faults import OVER_BUDGET, TOO_LONG
from tieout.runtime.journal import Journal, Step

_Key = tuple[str, int, int]


class Past:
    """One node's steps, with the replies that it drew."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._attempts: dict[_Key, list[Step]] = defaultdict(list)
        self._numbers: Counter[_Key] = Counter()
        self._last_turns = {step.thread: step.step for step in steps}
        for step in steps:
            self._attempts[step.thread, step.step, step.slot].append(step)
            self._numbers[step.thread, step.step, step.slot] = step.attempt

    def settled(self, thread: str, turn: int, slot: int, request: JsonValue) -> Step | None:
        """The attempt that ended this call before: a success, or a failure that the agent has since acted on."""
        attempts = self._attempts.get((thread, turn, slot), [])
        if not any(attempt.input == request for attempt in attempts):
            return None
        last = attempts[-1]
        is_final = not last.error or last.error.code == TOO_LONG  # It would only be too long again.
        return last if is_final or turn < self._last_turns[thread] else None

    def next_attempt(self, thread: str, turn: int, slot: int) -> int:
        self._numbers[thread, turn, slot] += 1
        return self._numbers[thread, turn, slot]


def rewind(journal: Journal) -> None:
    """Reopen each node that did not finish, and undo what rules did in place of a call that the budget refused."""
    trace = journal.trace()
    latest = {(step.node, step.place): step for step in trace.steps}
    refused = [step for step in latest.values() if step.error and step.error.code == OVER_BUDGET]
    starved = {step.node for step in refused}
    later = {node.id for node in trace.plan.nodes if trace.plan.ancestors(node.id) & starved}
    stale = [step for step in trace.steps if step.node in later or any(_rests_on(step, call) for call in refused)]
    unfinished = {node for node, stop in trace.stops.items() if stop.reason != "done"}
    journal.forget(starved | later | unfinished, stale)


def _rests_on(step: Step, call: Step) -> bool:
    """Whether it came in a later turn than the call, or is the message in answer to which the call was made."""
    if step.node != call.node:
        return False
    for depth, (mine, theirs) in enumerate(zip(step.place, call.place, strict=False)):
        if mine != theirs:
            is_turn = depth % 2 == 0
            return is_turn and mine > theirs
    return len(step.place) < len(call.place)
