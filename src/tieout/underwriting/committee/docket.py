"""The matters before the committee: which concerns are one fact, and where experts disagree."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.underwriting.packet import Concern, Evaluation, Severity, Strength
from tieout.underwriting.topics import gravity, topics
from tieout.underwriting.wording import Words


class Raised(BaseModel, frozen=True):
    domain: str
    concern: Concern


class Risk(BaseModel, frozen=True):
    """One fact, however many concerns it gave rise to. The worst comes first."""

    raised: tuple[Raised, ...]

    @property
    def lead(self) -> Concern:
        return self.raised[0].concern


@dataclass(frozen=True)
class Opposition:
    concern: str
    strength: str
    domain: str  # Whose strength it is.
    matter: str
    exclusive: bool  # Whether the two cannot both be true.

    def asked(self, words: Words) -> str:
        return words(self.matter, matter=words(topics()[self.concern].matter))


_OPPOSITIONS = (
    Opposition(
        "termination_for_convenience",
        "tenor_mismatch",
        "risk_underwriting",
        "Is the loan repaid from revenue that the customer must pay?",
        True,
    ),
    Opposition(
        "termination_for_convenience",
        "unsigned_revenue",
        "commercial_analyst",
        "Is the contract's value committed?",
        True,
    ),
    Opposition(
        "assignment_restricted",
        "unsigned_revenue",
        "commercial_analyst",
        "Can a lender reach the contract's revenue?",
        False,
    ),
    Opposition(
        "prior_lien", "high_leverage", "risk_underwriting", "Does the collateral stand behind this loan?", False
    ),
    Opposition(
        "price_above_market", "unsigned_revenue", "commercial_analyst", "Is the price a strength or a risk?", False
    ),
    Opposition(
        "delivery_delay", "unsigned_revenue", "commercial_analyst", "Will revenue start when the contract says?", False
    ),
    Opposition(
        "power_shortfall", "cooling_mismatch", "datacenter_engineer", "Can the site run the whole fleet?", False
    ),
    Opposition(
        "cooling_mismatch", "power_shortfall", "energy_infrastructure", "Can the site run the whole fleet?", False
    ),
    Opposition(
        "utilization_aggressive",
        "weak_debt_cover",
        "financial_analyst",
        "Does cover hold at the achieved utilisation?",
        False,
    ),
)


@dataclass(frozen=True)
class Dispute:
    opposition: Opposition
    raised: Raised
    strength: Strength


class Matter(BaseModel, frozen=True):
    """A concern and what was said against it, for a model in the chair."""

    exchange: int  # Its place in the debate.
    question: str
    raised: Raised
    counter: Claim
    defender: str | None = None  # Whose strength the counter is. None for the answer to a challenge.


def merged(evaluations: Sequence[Evaluation]) -> tuple[Risk, ...]:
    """Findings by cause, worst first. Two that rest on just the same quotes have one cause."""
    raised = [
        Raised(domain=e.domain, concern=concern) for e in evaluations for concern in e.concerns if concern.is_finding
    ]
    groups: list[list[Raised]] = []
    for item in sorted(raised, key=lambda item: _precedence(item.concern)):
        same = next((group for group in groups if _belongs(item.concern, group)), None)
        if same is None:
            groups.append([item])
        else:
            same.append(item)
    return tuple(Risk(raised=tuple(group)) for group in groups)


def _belongs(concern: Concern, group: Sequence[Raised]) -> bool:
    """A model's finding does not join two of the rules' into one, which would count as one cause."""
    by_rule = [other for other in group if other.concern.proposed_by == "rule"]
    others = by_rule if by_rule and concern.proposed_by == "rule" else group
    return any(_one_fact(concern, other.concern) for other in others)


def _precedence(concern: Concern) -> tuple[int, bool, int]:
    """At one severity a rule's finding leads, so that a model's cannot stand in front of it and soften the ruling."""
    severity, topic = gravity(concern)
    return severity, concern.proposed_by == "model", topic


def _one_fact(one: Concern, other: Concern) -> bool:
    return one.cause == other.cause or (bool(one.evidence) and set(one.evidence) == set(other.evidence))


def disputes(evaluations: Sequence[Evaluation]) -> list[Dispute]:
    found: list[Dispute] = []
    for opposition in (*_OPPOSITIONS, *_two_readings(evaluations)):
        concerns = [
            Raised(domain=e.domain, concern=c)
            for e in evaluations for c in e.concerns
            if c.topic == opposition.concern and c.severity.reaches(Severity.MEDIUM)
        ]  # fmt: skip
        strengths = [
            s
            for e in evaluations
            if e.domain == opposition.domain
            for s in e.strengths
            if s.topic == opposition.strength and (opposition.concern == s.topic or not _is_the_companys(s))
        ]
        pairs = product(concerns, strengths)
        is_one_topic = opposition.concern == opposition.strength
        apt = [(r, s) for r, s in pairs if not is_one_topic or r.concern.proposed_by != s.proposed_by]
        found += (Dispute(opposition, *pair) for pair in apt[:1])
    return found


def _is_the_companys(strength: Strength) -> bool:
    """The company's own ratios share their topics with the deal's, and answer no doubt about the deal."""
    return any(operand.name.startswith("ebitda") for operand in strength.operands)


def _two_readings(evaluations: Sequence[Evaluation]) -> Iterator[Opposition]:
    """The rules may pass one part of a topic and fail another. Where a model differs from them, both are heard."""
    for evaluation in evaluations:
        pairs = product(evaluation.concerns, evaluation.strengths)
        differing = (c.topic for c, s in pairs if c.topic == s.topic and c.proposed_by != s.proposed_by)
        # A planted instruction is not open to debate, which would put its words before the chair.
        for topic in dict.fromkeys(topic for topic in differing if topic != "embedded_instruction"):
            yield Opposition(topic, topic, evaluation.domain, "{matter}: does the strength answer the concern?", False)
