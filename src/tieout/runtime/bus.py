"""Who may say what to whom. Agents have no other way to reach each other."""

from collections import Counter

from tieout.runtime.actions import Failure, Message, MessageKind
from tieout.runtime.plan import BusRule, Plan

ANSWERED = (MessageKind.REQUEST, MessageKind.CHALLENGE)
"""These run the recipient at once and bring back its RESPONSE. The other kinds wait in its inbox."""
REFUSALS = ("unknown_recipient", "not_allowed", "limit_reached")


class Bus:
    """One node's use of the bus, with the replies that it draws."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._sent: Counter[tuple[str, BusRule]] = Counter()

    def admit(self, phase: str, message: Message) -> None:
        """Count the message against its phase's limit, or raise a `Failure` that says why it may not be sent."""
        sender, recipient = self._plan.node(message.sender), self._plan.node(message.recipient)
        if sender is None or recipient is None:
            raise Failure("unknown_recipient", f"the plan has no node named {message.recipient}")
        route = (phase, sender.agent, message.kind, recipient.agent)
        rule = next((r for r in self._plan.bus if (r.phase, r.sender, r.kind, r.recipient) == route), None)
        if rule is None:
            raise Failure("not_allowed", f"{sender.id} may not send {message.kind} to {recipient.id} in {phase}")
        # Order follows from the plan, never from timing, so that a run gives the same result every time.
        earlier, later = (recipient, sender) if message.kind in ANSWERED else (sender, recipient)
        if earlier.id not in self._plan.ancestors(later.id):
            raise Failure("not_allowed", f"{message.kind} needs {later.id} to depend on {earlier.id}")
        if self._sent[sender.id, rule] >= rule.limit:
            raise Failure("limit_reached", f"{sender.id} may send {rule.limit} {message.kind} in {phase}")
        self._sent[sender.id, rule] += 1
