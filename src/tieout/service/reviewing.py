"""A finished run as a reviewer goes through it: each claim by a key, its quotes, and who has flagged it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel
from sqlalchemy import select

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Report
from tieout.policy.errors import not_found
from tieout.reports.check_page import CheckPage
from tieout.reports.check_report import as_claim
from tieout.reports.checked import CheckedClaim
from tieout.reports.citations import Citations
from tieout.runtime.journal import Journal
from tieout.service import feedback, history, underwriting
from tieout.service.originals import Originals
from tieout.service.papers import paper_of, report_of
from tieout.service.remembering import Memory
from tieout.service.tracing_claims import RatedClaim, claims_of
from tieout.service.workspace import Workspace
from tieout.store.database import hash_of
from tieout.store.tables import Moment, ratings
from tieout.underwriting.packet import Fact, Packet, Question
from tieout.underwriting.wording import Words
from tieout.underwriting.workflow import extraction_of

_REVIEWS = Memory["Review"](16)
_QUOTES_PER_QUESTION = 4


class Flag(BaseModel, frozen=True):
    user: str
    comment: str | None
    at: Moment


def key_of(claim: Claim) -> str:
    return hash_of(claim.text, list(claim.evidence), claim.formula)[:12]


@dataclass
class Review:
    journal: Journal
    report: Report
    check: CheckPage | None
    packet: Packet | None

    @cached_property
    def originals(self) -> Originals:
        return Originals(self.journal.store, self.journal.run_id)

    @cached_property
    def citations(self) -> Citations:
        return Citations.of(self.report, self._beside_the_memo())

    @cached_property
    def _claims(self) -> dict[str, Claim]:
        return {key_of(claim): claim for claim in (*self._beside_the_memo(), *self.report.claims())}

    @cached_property
    def _rateable(self) -> dict[str, RatedClaim]:
        """By a claim's key."""
        rated = claims_of(self.journal)
        if self.check:
            return {key_of(as_claim(c)): one for c, one in zip(self.check.result.claims, rated, strict=True)}
        by_text = {one.entry.get("text"): one for one in rated}
        return {key: by_text[claim.text] for key, claim in self._claims.items() if claim.text in by_text}

    def claim(self, key: str) -> Claim:
        if key not in self._claims:
            raise not_found("claim")
        return self._claims[key]

    def quote(self, quote_id: str) -> Evidence:
        if quote_id not in self.citations.quotes:
            raise not_found("quote")
        return self.citations.quotes[quote_id][1]

    def verdict_on(self, key: str) -> CheckedClaim | None:
        checked = self.check.result.claims if self.check else ()
        return next((one for one in checked if key_of(as_claim(one)) == key), None)

    def facts_behind(self, claim: Claim) -> list[Fact]:
        """The adopted facts that it rests on."""
        deal, names = self.packet.deal if self.packet else {}, {operand.name for operand in claim.operands}
        named = (fact for fact in deal.values() if isinstance(fact.value, str) and fact.value in claim.text)
        return [fact for fact in deal.values() if fact.field in names] + [f for f in named if f.field not in names]

    @cached_property
    def as_read(self) -> dict[str, Fact | None]:
        """What the documents gave for each fact that was corrected."""
        is_corrected = self.packet and any(fact.correction for fact in self.packet.deal.values())
        return dict(extraction_of(self.journal).ledger.as_read) if is_corrected else {}

    def as_claim(self, thing: Fact | Question) -> Claim:
        if isinstance(thing, Question):
            evidence = thing.evidence[:_QUOTES_PER_QUESTION]
            return Claim(text=thing.text, kind="recommendation", evidence=evidence, proposed_by=thing.proposed_by)
        return Words(self.report.language).say("{fact}", fact=thing)

    def can_be_flagged(self, key: str) -> bool:
        return key in self._rateable

    def flags(self) -> dict[str, list[Flag]]:
        """By a claim's key. They are read afresh."""
        low = select(ratings).filter_by(run=self.journal.run_id).where(ratings.c.rating <= feedback.LOW_RATING)
        found: dict[str, list[Flag]] = {}
        for row in self.journal.store.rows(low.order_by(ratings.c.at)):
            for key in (key for key, one in self._rateable.items() if hash_of(one.text) == row.claim):
                found.setdefault(key, []).append(Flag(**row._asdict()))
        return found

    def flag(self, workspace: Workspace, key: str, comment: str | None, *, is_wrong: bool) -> None:
        if key not in self._rateable:
            raise not_found("claim")
        feedback.feedback(workspace, self.journal.run_id, "bad" if is_wrong else "3", self._rateable[key].id, comment)

    def _beside_the_memo(self) -> Iterator[Claim]:
        if packet := self.packet:
            for expert in packet.evaluations:
                yield from (*expert.concerns, *expert.waived, *expert.strengths)
            yield from (position.claim for exchange in packet.debate for position in exchange.positions)
            rivals = (fact for conflict in packet.conflicts for fact in conflict.values)
            yield from map(self.as_claim, (*packet.deal.values(), *rivals, *filter(None, self.as_read.values())))
            yield from map(self.as_claim, packet.questions)


def review_of(workspace: Workspace, run: str) -> Review:
    journal = history.finished(workspace, run)
    return _REVIEWS.get((workspace.store, journal.run_id, journal.state.version), lambda: _review(workspace, journal))


def _review(workspace: Workspace, journal: Journal) -> Review:
    paper, plan = paper_of(workspace, journal), journal.state.plan
    packet = underwriting.result_of(workspace, journal, plan) if plan.workflow == "underwriting" else None
    return Review(journal, report_of(paper), paper if isinstance(paper, CheckPage) else None, packet)
