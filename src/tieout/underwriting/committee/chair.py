"""A language model in the chair. It hears each matter twice, with the speakers in either order."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.models import ModelRequest
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import Proposals, Tally
from tieout.runtime.actions import Ask, LlmCall, Procedure
from tieout.tools.gate.sentences import Draft, Passed
from tieout.underwriting.committee.docket import Matter
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.proposals.verifying import Verifier

PHASE = "committee"
_QUOTES_FOR_A_SIDE = 5
Side = Literal["concern", "counter", "both"]


class _Said(BaseModel, frozen=True):
    matter: str
    reasoning: str = ""
    prevails: str


class _Reply(BaseModel, frozen=True):
    rulings: Proposals[_Said]


class View(BaseModel, frozen=True):
    prevails: Side | None  # None where the order of the speakers changed it.
    reasoning: Claim | None = None


class Views(BaseModel, frozen=True):
    views: dict[int, View]  # By the position of each matter on which the chair ruled in both hearings.
    tally: Tally


@dataclass(frozen=True)
class Chair:
    room: Extraction
    evidence: Sequence[Evidence]
    models: ModelChoice

    def hear(self, matters: Sequence[Matter]) -> Procedure[Views]:
        asks = tuple(Ask(self._request(matters, order), _Reply) for order in (1, -1))
        outcomes = yield LlmCall("deliberate", asks)
        if causes := [outcome.failure.message for outcome in outcomes if outcome.failure]:
            return Views(views={}, tally=Tally.without_answers(PHASE, causes))
        hearings = [{said.matter: said for said in o.parsed(_Reply).rulings if said} for o in outcomes]
        views, drafts, tally = {}, {}, Tally()
        for at, matter in enumerate(matters):
            sides = _sides(matter)
            said = [hearing.get(_id(matter)) for hearing in hearings]
            first, second = (one and sides.get(one.prevails.strip().lower()) for one in said)
            if not (said[0] and first and second):
                tally += Tally.of(rejected=["no_ruling"])
            elif first != second:
                views[at] = View(prevails=None)
                tally += Tally.of(rejected=["swayed_by_order"])
            else:
                views[at] = View(prevails=first)
                tally += Tally.of(kept=1)
                if words := min(one.reasoning for one in said if one):  # Neither is preferred for having come first.
                    drafts[at] = Draft(text=words, kind="inference", uses=(f"concern {at}", f"counter {at}"))
        grounds = {f"concern {at}": matter.raised.concern for at, matter in enumerate(matters)} | {
            f"counter {at}": matter.counter for at, matter in enumerate(matters)
        }
        verifier = Verifier(self.room.ledger_id, self.models, PHASE, grounds, self.evidence)
        results, judging = yield from verifier.verified(list(drafts.values()))
        for at, result in zip(drafts, results, strict=True):
            if isinstance(result, Passed):
                views[at] = views[at].model_copy(update={"reasoning": result.claim})
            else:
                tally += Tally.of(rejected=[result.reason])
        return Views(views=views, tally=tally + judging)

    def _request(self, matters: Sequence[Matter], order: int) -> ModelRequest:
        known = self.room.ledger.evidence | {quote.id: quote for quote in self.evidence}

        def speakers(matter: Matter) -> list[tuple[str, Claim, list[Evidence]]]:
            claims = (matter.raised.concern, matter.counter)[::order]
            return [(_id(c), c, [known[item] for item in c.evidence[:_QUOTES_FOR_A_SIDE]]) for c in claims]

        docket = {_id(matter): (matter.question, speakers(matter)) for matter in matters}
        return request_from(
            "tieout.underwriting",
            "chair",
            "committee",
            follow_ups=order > 0,
            docket=docket,
            profile_of=self.room.ledger.profile_of,
        )


def _id(said: Claim | Matter) -> str:
    """It shows neither who speaks nor in what order."""
    words = said.text if isinstance(said, Claim) else f"{said.question}{said.raised.concern.text}{said.counter.text}"
    return ("s" if isinstance(said, Claim) else "m") + hashlib.sha256(words.encode()).hexdigest()[:5]


def _sides(matter: Matter) -> Mapping[str, Side]:
    return {_id(matter.counter): "counter", _id(matter.raised.concern): "concern", "both": "both"}
