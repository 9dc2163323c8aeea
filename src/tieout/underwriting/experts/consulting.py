"""An expert's work with a language model: a few turns with tools, and then the gate for what it found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.models.choice import ModelChoice
from tieout.models.faults import TOO_LONG
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.runtime.actions import Ask, LlmCall, Procedure, called
from tieout.tools.gate.passages import Lines
from tieout.tools.gate.sentences import Draft, Passed, Refused, Written, tally_of
from tieout.underwriting.experts.assessment import Assessment, for_role
from tieout.underwriting.experts.briefs import OTHER_RISK, briefs
from tieout.underwriting.experts.case import HIGH, LOW, MEDIUM
from tieout.underwriting.experts.desk import Desk, ToolRequest
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.packet import Concern, Question, Role, Severity, Strength
from tieout.underwriting.proposals.selection import MOST_SHOWN_TOKENS, Wanted
from tieout.underwriting.proposals.sums import CONSTANTS, UNITS
from tieout.underwriting.proposals.verifying import Verifier, deal_grounds
from tieout.underwriting.public_record import PublicRecord, public_terms
from tieout.underwriting.topics import gravity
from tieout.underwriting.wording import Words, expert_title

CALLS = 3  # For its own turns and any re-read. The judge has one more.
_MOST = {"concerns": 6, "strengths": 5, "questions": 2}
_TOKENS_OF_BRIEF = 2_000  # The deal and the rules' findings, which come out of the room's share.
_REMEDY = "Operator to explain this and cure it before funding."


class _Strength(Written, frozen=True):
    topic: str


class _Concern(_Strength, frozen=True):
    severity: Annotated[Severity, BeforeValidator(lambda said: str(said).strip().upper())]
    why: str | None = None
    mitigation: str | None = None


class _Reply(BaseModel, frozen=True):
    calls: Proposals[ToolRequest] = ()
    concerns: Proposals[_Concern] = ()
    strengths: Proposals[_Strength] = ()
    questions: Proposals[Written] = ()


class Consultation(BaseModel, frozen=True):
    assessment: Assessment
    tally: Tally
    public: PublicRecord


@dataclass(frozen=True)
class Consultant:
    domain: str
    role: Role
    room: Extraction
    by_rules: Assessment
    models: ModelChoice
    web: bool
    focus: str

    def consult(self) -> Procedure[Consultation]:
        """The rules' assessment, with what the model adds. It can remove and lower nothing."""
        shown = (*(concern.as_shown() for concern in self.by_rules.concerns), *self.by_rules.strengths)
        findings = {f"f{n}": claim for n, claim in enumerate(shown, 1)}
        desk = Desk(
            self.room,
            deal_grounds(self.room.ledger) | findings,
            [*self.by_rules.evidence],
            self.domain if self.web else None,
        )
        reply = yield from self._converse(desk, findings)
        added = _Added(self, self._verifier(desk))
        yield from added.take(reply)
        merged = Assessment(
            concerns=tuple(sorted([*self.by_rules.concerns, *added.concerns], key=gravity)),
            strengths=(*self.by_rules.strengths, *added.strengths),
            questions=(*self.by_rules.questions, *added.questions),
            evidence=(*desk.evidence, *added.evidence),
        )
        return Consultation(assessment=merged, tally=desk.tally + added.tally, public=desk.public)

    def _converse(self, desk: Desk, findings: Mapping[str, Claim]) -> Procedure[_Reply]:
        brief, reply, left, sent_back = briefs()[self.domain], _Reply(), CALLS, ""
        tokens = min(MOST_SHOWN_TOKENS, max(500, self.models.capacity("experts") - _TOKENS_OF_BRIEF))
        while left:
            queries = (*desk.queries, *filter(None, [self.focus]), *brief.queries)
            wanted = Wanted(ledger=self.room.ledger_id, queries=queries, tokens=tokens, cited=tuple(desk.evidence))
            shown = yield from called("select", "passages_about", wanted, Lines)
            left -= 1
            request = request_from(
                "tieout.underwriting", "expert", "experts", follow_ups=left + 1, title=expert_title(self.domain),
                brief=brief, memo=self.role, shown=shown, profiles=self.room.ledger.profiles, findings=findings,
                terms=deal_grounds(self.room.ledger), not_found=self.room.not_found, asked=self.by_rules.questions,
                results=desk.results, sent_back=sent_back, names=desk.names, public_terms=public_terms(),
                left=left, most=_MOST, constants=CONSTANTS, units=UNITS, language=self.room.ledger.language,
                focus=self.focus,
            )  # fmt: skip
            [outcome] = yield LlmCall("consult", (Ask(request, _Reply),))
            if outcome.failure and outcome.failure.code == TOO_LONG and left:
                tokens //= 2
                continue
            if outcome.failure:
                desk.tally += Tally.without_answers(expert_title(self.domain), [outcome.failure.message])
                break
            reply = outcome.parsed(_Reply)
            if reply.calls and left:
                left -= yield from desk.perform(reply.calls, may_reread=left > 1)
                continue
            desk.tally += Tally.of(rejected=["no_turn_left"] * len(reply.calls))
            if sent_back or not left or not (sent_back := (yield from self._refused(desk, reply))):
                break
        return reply

    def _refused(self, desk: Desk, reply: _Reply) -> Procedure[str]:
        """If the gate would lose a concern, the reply as it is sent back. A slip of wording should not hide a risk."""
        concerns = [concern for concern in reply.concerns[: _MOST["concerns"]] if concern]
        results = yield from self._verifier(desk).gated([_draft(one, one.text, "fact") for one in concerns])
        faults = [(n, result) for n, result in enumerate(results, 1) if isinstance(result, Refused)]
        desk.results += (f"Concern {n} of your answer failed ({fault.reason}). {fault.detail}" for n, fault in faults)
        return reply.model_dump_json(exclude_defaults=True) if faults else ""

    def _verifier(self, desk: Desk) -> Verifier:
        return Verifier(self.room.ledger_id, self.models, expert_title(self.domain), desk.grounds, desk.evidence)


@dataclass
class _Added:
    """What passes of a model's reply."""

    expert: Consultant
    verifier: Verifier
    concerns: list[Concern] = field(default_factory=list)
    strengths: list[Strength] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)

    def take(self, reply: _Reply) -> Procedure[None]:
        findings = [
            *(c for c in self._first("concerns", reply.concerns) if isinstance(c, _Concern) and self._is_its_own(c)),
            *(s for s in self._first("strengths", reply.strengths) if isinstance(s, _Strength) and self._is_its_own(s)),
        ]
        # A question is checked against its quotes alone, which is all that the memo keeps with it.
        asked = [
            Draft(text=q.text, quotes=q.quotes, kind="recommendation")
            for q in self._first("questions", reply.questions)
        ]
        drafts = list(dict.fromkeys([*(draft for one in findings for draft in _drafts(one) if draft), *asked]))
        verdicts, judging = yield from self.verifier.verified(drafts)
        results = dict(zip(drafts, verdicts, strict=True))
        self.tally += judging
        for proposal in findings:
            text, *notes = (results[draft] if draft else None for draft in _drafts(proposal))
            assert text
            result = self._unless_repeated(proposal, text)
            self.tally += tally_of([result])
            if isinstance(result, Passed):
                self.evidence += result.quotes
                if isinstance(proposal, _Concern):
                    self.concerns.append(for_role(self._concern(proposal, result, notes), self.expert.role))
                else:
                    self.strengths.append(Strength(**dict(result.claim), topic=proposal.topic))
            elif result.quotes and isinstance(proposal, _Concern) and proposal.severity.reaches(MEDIUM):
                self.evidence += result.quotes
                self.concerns.append(_lead(self.expert.room.ledger.words, proposal.topic, result.quotes))
        self.tally += tally_of([results[draft] for draft in asked])
        for passed in (result for draft in asked if isinstance(result := results[draft], Passed)):
            self.evidence += passed.quotes
            words, cited = passed.claim.text, passed.claim.evidence
            self.questions.append(
                Question(text=words, priority=MEDIUM, subject=words, evidence=cited, proposed_by="model")
            )

    def _first(self, key: str, proposals: Sequence[Written | None]) -> list[Written]:
        whole = list(dict.fromkeys(filter(None, proposals)))
        self.tally += Tally.of(rejected=[MALFORMED] * proposals.count(None) + ["too_many"] * len(whole[_MOST[key] :]))
        return whole[: _MOST[key]]

    def _is_its_own(self, proposal: _Strength) -> bool:
        is_own = proposal.topic in briefs()[self.expert.domain].topics
        is_own = is_own or (proposal.topic == OTHER_RISK and isinstance(proposal, _Concern))
        self.tally += Tally.of(rejected=["not_its_topic"] * (not is_own))
        return is_own

    def _unless_repeated(self, proposal: _Strength, result: Passed | Refused) -> Passed | Refused:
        """A rule's concern is repeated if nothing new is cited for it."""
        if isinstance(result, Passed) and isinstance(proposal, _Concern):
            known = (*self.verifier.evidence, *self.expert.room.ledger.evidence.values(), *result.quotes)
            blocks = {quote.id: (quote.file, quote.block) for quote in known}
            for old in (c for c in self.expert.by_rules.concerns if c.topic == proposal.topic):
                if {*map(blocks.get, result.claim.evidence)} <= {*map(blocks.get, old.evidence)}:
                    return Refused(reason="already_raised")
        return result

    def _concern(self, proposal: _Concern, passed: Passed, notes: Sequence[Passed | Refused | None]) -> Concern:
        """A reason or a remedy that fails is left out, and the concern stays."""
        self.tally += Tally.of(rejected=[note.reason for note in notes if isinstance(note, Refused)])
        kept = {note.claim.kind: note.claim for note in notes if isinstance(note, Passed)}
        remedy = kept.get("recommendation")
        is_plain = remedy and set(remedy.operands) <= set(passed.claim.operands)  # The memo cites it as the concern.
        is_capped = proposal.topic in ("customer_concentration", "embedded_instruction")
        return Concern(
            **dict(passed.claim),
            topic=proposal.topic,
            severity=HIGH if is_capped and proposal.severity.reaches(HIGH) else proposal.severity,
            mitigation=remedy.text if remedy and is_plain else self.expert.room.ledger.words(_REMEDY),
            why=kept.get("inference"),
            cause=f"{OTHER_RISK} {passed.claim.evidence[0]}" if proposal.topic == OTHER_RISK else proposal.topic,
            cure="reopens",  # A model's opinion of severity can defer a deal. It cannot decline one.
        )


def _lead(words: Words, topic: str, quotes: Sequence[Evidence]) -> Concern:
    """One unsupported word can sink a true concern, so its passages stay for a person to read, without its words."""
    text = (
        "Not established: a model raised this in words that the judge found its sources do not fully state. See {quote}"
    )
    claim = words.say(text, *quotes[1:], kind="inference", quote=quotes[0]).model_copy(update={"proposed_by": "model"})
    remedy = words("A person to read the passages cited.")
    return Concern(**dict(claim), topic=topic, severity=LOW, mitigation=remedy, cause=f"lead {quotes[0].id}")


def _drafts(proposal: _Strength) -> list[Draft | None]:
    """Its text, and then a concern's reason and remedy."""
    notes = {"inference": proposal.why, "recommendation": proposal.mitigation} if isinstance(proposal, _Concern) else {}
    return [
        _draft(proposal, proposal.text, "fact"),
        *(_draft(proposal, t, kind) if t else None for kind, t in notes.items()),
    ]


def _draft(source: Written, text: str, kind: str) -> Draft:
    return Draft.model_validate({"text": text, "kind": kind, "quotes": source.quotes, "uses": source.uses})
