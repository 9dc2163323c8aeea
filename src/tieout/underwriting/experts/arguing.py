"""A challenged expert's answer by a language model, where the rules found nothing that answers the concern."""

from collections.abc import Sequence

from pydantic import BaseModel

from tieout.evidence.quotes import Evidence
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import Tally
from tieout.runtime.actions import Ask, LlmCall, Procedure, called
from tieout.tools.gate.passages import Lines
from tieout.tools.gate.sentences import Draft, Passed, Written, tally_of
from tieout.underwriting.experts.rebuttal import Answer, counter_query
from tieout.underwriting.extraction.agent import Extraction
from tieout.underwriting.packet import Concern
from tieout.underwriting.proposals.selection import MOST_SHOWN_TOKENS, Wanted
from tieout.underwriting.proposals.verifying import Verifier

PHASE = "committee"


class _Reply(BaseModel, frozen=True):
    counter_evidence: Written | None


def argued(
    concern: Concern, grounds: Sequence[Evidence], by_rules: Answer, room: Extraction, models: ModelChoice
) -> Procedure[Answer]:
    """It only proposes. Whether the concern is lowered is for the committee to rule."""
    tokens, queries = min(MOST_SHOWN_TOKENS, models.capacity("experts")), (counter_query(concern.topic), concern.text)
    wanted = Wanted(ledger=room.ledger_id, queries=queries, tokens=tokens, cited=tuple(grounds))
    shown = yield from called("select", "passages_about", wanted, Lines)
    request = request_from(
        "tieout.underwriting", "challenge", "experts", follow_ups=3,
        concern=concern, grounds=grounds, shown=shown, profiles=room.ledger.profiles, language=room.ledger.language,
    )  # fmt: skip
    [outcome] = yield LlmCall("argue", (Ask(request, _Reply),))
    if outcome.failure:
        return by_rules.model_copy(update={"tally": Tally.without_answers(PHASE, [outcome.failure.message])})
    if (written := outcome.parsed(_Reply).counter_evidence) is None:
        return by_rules
    verifier = Verifier(room.ledger_id, models, PHASE, {}, ())
    [result], judging = yield from verifier.verified([Draft(text=written.text, quotes=written.quotes)])
    tally = judging + tally_of([result])
    if not isinstance(result, Passed):
        return by_rules.model_copy(update={"tally": tally})
    authority = max(room.ledger.profile_of(quote).authority for quote in result.quotes)
    return Answer(position="lowers", claim=result.claim, authority=authority, evidence=result.quotes, tally=tally)
