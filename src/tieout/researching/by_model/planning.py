"""A language model's plan. It sees the question and nothing of the sources, so its queries can give nothing away."""

from pydantic import BaseModel, ValidationError

from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.researching.brief import Brief
from tieout.researching.intake import Intake
from tieout.researching.planning import with_searches
from tieout.researching.plans import Intent, ResearchPlan, Step, mark_of
from tieout.researching.wording import Wording
from tieout.runtime.actions import Ask, LlmCall, Procedure
from tieout.tools.gate.sentences import points_elsewhere

MOST_STEPS = 12
_CALLS_OF_A_STEP = 4


class _Reply(BaseModel, frozen=True):
    intent: Intent | None = None
    steps: Proposals[Step]


def planned_by_a_model(by_rules: ResearchPlan, intake: Intake, brief: Brief) -> Procedure[tuple[ResearchPlan, Tally]]:
    """The rules' plan stands if the model's is not a sound one."""
    further_calls = _CALLS_OF_A_STEP * max(0, MOST_STEPS - len(by_rules.steps))
    request = request_from(
        __package__, "plan", "questions", follow_ups=further_calls, plan=by_rules,
        language=intake.language, most=MOST_STEPS, today=brief.today, has_files=bool(brief.names or brief.earlier),
        web=brief.web, earlier=brief.earlier and brief.earlier.question,
    )  # fmt: skip
    [outcome] = yield LlmCall("plan", (Ask(request, _Reply),))
    if outcome.failure:
        return by_rules, Tally.without_answers("plan", [outcome.failure.message])
    reply, say = outcome.parsed(_Reply), Wording(intake.language)
    steps = [
        step
        for step in reply.steps[:MOST_STEPS]
        if step and not points_elsewhere(f"{step.question} {step.measure} {step.column} {step.subject}")
    ]
    intent = brief.intent or reply.intent or by_rules.intent
    changes = {
        "steps": [with_searches(step, say) for step in steps],
        "intent": intent,
        "made_for": mark_of(by_rules.question, intent),
    }
    try:
        plan = ResearchPlan.model_validate({**dict(by_rules), **changes})
    except ValidationError:
        return by_rules, Tally.of(rejected=["unsound_plan"]) + Tally.without_answers(
            "plan", ["the model's plan was not sound"]
        )
    return plan, Tally.of(len(steps), [MALFORMED] * (len(reply.steps) - len(steps)))
