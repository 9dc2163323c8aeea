"""The tools that an expert's model may choose. None of them writes anything, and one only sends a name."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.models.proposals import MALFORMED, Tally
from tieout.runtime.actions import Message, MessageKind, Procedure, Send, ToolCall, call
from tieout.tools.arithmetic import Results, Sums
from tieout.tools.gate.passages import Cited
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.reading import Reread, Rereading
from tieout.underwriting.proposals.sums import Sourced, Sum, SumRequest
from tieout.underwriting.proposals.verifying import ground_of
from tieout.underwriting.public_record import NAMES, PublicRecord, Search, is_public, name_of
from tieout.underwriting.wording import say

_CALLS_IN_A_TURN = 6
_FIELDS_IN_A_REREAD = 5
_SENTENCES_FROM_THE_WEB = 4
_LONGEST_ECHO = 200  # Characters of a model's own words that it is shown again.


class ToolRequest(BaseModel, frozen=True):
    tool: str
    query: str = ""
    about: str = ""
    fields: tuple[str, ...] = ()
    name: str = ""
    formula: str = ""
    unit: str | None = None
    quotes: tuple[Cited, ...] = ()


@dataclass
class Desk:
    """What one expert has gathered so far."""

    room: Extraction
    grounds: dict[str, Claim]
    evidence: list[Evidence]
    searcher: str | None = None  # The expert, if it may search the web.
    public: PublicRecord = field(default_factory=PublicRecord)
    queries: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)  # As the model is told them.
    sums: dict[str, Claim] = field(default_factory=dict)
    tally: Tally = field(default_factory=Tally)

    @property
    def names(self) -> list[str]:
        """The fields whose values it may search the web for."""
        return [name for name in NAMES if self.searcher and name_of(name, self.room.ledger)]

    def perform(self, requests: Sequence[ToolRequest | None], *, may_reread: bool) -> Procedure[int]:
        """Returns how many of the expert's calls to a model this used."""
        used = 0
        self.tally += Tally.of(rejected=["too_many"] * len(requests[_CALLS_IN_A_TURN:]))
        for request in requests[:_CALLS_IN_A_TURN]:
            if request is None:
                self._refuse(MALFORMED, "A call was not in the form asked for.")
            elif request.tool == "search" and request.query.strip():
                self.queries.append(request.query)
                self.results.append(f"The best matches for {request.query[:_LONGEST_ECHO]} are now among the passages.")
            elif request.tool == "search_web" and self.searcher and not self.public.checks:
                yield from self._search_the_web(self.searcher, request)
            elif request.tool == "calculate":
                yield from self._calculate(Sum.model_validate(request, from_attributes=True))
            elif request.tool == "reread" and may_reread and not used:
                used = yield from self._reread(request.fields)
            else:
                self._refuse("tool_not_allowed", f"The call to {request.tool[:_LONGEST_ECHO]} is not allowed.")
        return used

    def _search_the_web(self, expert: str, request: ToolRequest) -> Procedure[None]:
        if not (name := name_of(request.about, self.room.ledger)) or not is_public(request.query):
            return self._refuse(
                "private_words_in_a_query", "That search was not made: use only the names and words listed."
            )
        search = yield from Search.made(expert, name, " ".join(request.query.lower().split()))
        self.public = search.record(request.about, search.hits[:_SENTENCES_FROM_THE_WEB])
        self.evidence += self.public.evidence
        for number, quote in enumerate(self.public.evidence, 1):
            self._add(f"w{number}", say("A web page says: {quote}", quote=quote))
        if not self.public.evidence:
            has_failed = self.public.checks[0].outcome == "failed"
            self.results.append("The web search failed." if has_failed else "No page that was read names it.")
        return None

    def _calculate(self, asked: Sum) -> Procedure[None]:
        request = SumRequest(ledger=self.room.ledger_id, sum=asked, earlier=self.sums)
        [outcome] = yield ToolCall("calculate", (call("source_formula", request),))
        if not outcome.failure:
            sourced = outcome.parsed(Sourced)
            sums = Sums(values=sourced.values, formulas={asked.name: sourced.formula})
            [outcome] = yield ToolCall("calculate", (call("calculate", sums),))
        if outcome.failure:
            return self._refuse(
                "bad_formula", f"{asked.name[:_LONGEST_ECHO]}: {outcome.failure.message[:_LONGEST_ECHO]}"
            )
        self.evidence += sourced.quotes
        self.sums[asked.name] = sourced.result(asked, outcome.parsed(Results).results[asked.name])
        return self._add(asked.name, self.sums[asked.name])

    def _reread(self, names: Sequence[str]) -> Procedure[int]:
        fields = tuple(name for name in dict.fromkeys(names) if name in field_specs())[:_FIELDS_IN_A_REREAD]
        if not fields:
            self._refuse("unknown_field", "The re-read named no field that exists.")
            return 0
        body = Reread(fields=fields).model_dump(mode="json")
        message = Message(kind=MessageKind.REQUEST, recipient="extraction", subject=", ".join(fields), body=body)
        [outcome] = yield Send("re-read", (message,))
        found = Rereading.model_validate(outcome.parsed(Message).body)
        self.tally += found.tally
        for number, statement in enumerate(found.statements, 1):
            self.evidence += statement.quotes
            ground = ground_of(statement.fact, self.room.ledger)
            # It has had no second look, so whoever reads it sees its quote too.
            self._add(f"r{number}", ground.model_copy(update={"text": f"{ground.text} “{statement.quotes[0].quote}”"}))
        self.results += [] if found.statements else [f"The re-read found nothing for {', '.join(fields)}."]
        return 1

    def _add(self, name: str, ground: Claim) -> None:
        self.grounds[name] = ground
        self.results.append(f"{name}: {ground.text}")

    def _refuse(self, reason: str, said: str) -> None:
        self.tally += Tally.of(rejected=[reason])
        self.results.append(said)
