"""The level of an action, and how many people must confirm it."""

from dataclasses import dataclass
from typing import Literal

from tieout.policy.tenants import Classification, TenantSettings

Risk = Literal["L0", "L1", "L2", "L3", "L4"]
"""Computing; reading what is public; reading what is private; acting outside; and acting for good."""
Intent = Literal["search", "underwrite", "research", "check", "export", "submit", "release", "delete"]

LEAST_RISK: dict[Intent, Risk] = {
    "search": "L1",
    "underwrite": "L1",
    "research": "L1",
    "check": "L1",
    "export": "L3",
    "submit": "L3",
    "release": "L4",
    "delete": "L4",
}


@dataclass(frozen=True)
class Subject:
    """All that a level may depend on besides the action. None of it is free text."""

    classification: Classification
    has_findings: bool = False
    is_taken_over: bool = False


def risk_of(intent: Intent, subject: Subject) -> tuple[Risk, str]:
    """The level, and why."""
    if intent == "delete":
        return "L4", "It cannot be undone."
    if intent == "release":  # Only its wording could tell a ruling or advice from any other report.
        return "L4", "It makes a report final, and that may be relied on as a ruling or as advice."
    if LEAST_RISK[intent] == "L3":
        if subject.classification == "restricted" and intent == "export":
            return "L4", "It passes on a report that rests on restricted documents."
        return "L3", "It passes a report on to others."
    return (
        ("L1", "It reads only what is public.")
        if subject.classification == "public"
        else ("L2", "It reads private documents.")
    )


def confirmations_needed(intent: Intent, risk: Risk, subject: Subject, settings: TenantSettings) -> int:
    if risk == "L4":
        return 2
    if risk == "L3":
        is_chosen = settings.stage == "chosen" and intent in settings.automatic
        return 0 if is_chosen and not (subject.has_findings or subject.is_taken_over) else 1
    return int(settings.stage == "assisted" and intent != "search")
