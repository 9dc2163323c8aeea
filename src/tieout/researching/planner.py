"""The planner: take the question in, plan it, read the files, and hand the runtime the nodes that follow."""

from tieout.evidence.fiscal import whens_in
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.researching.brief import PLANNER, REPORTER, Brief, Planned, Setting
from tieout.researching.by_model.planning import planned_by_a_model
from tieout.researching.follow_ups import made_whole
from tieout.researching.intake import Intake, goal_of, taken_in
from tieout.researching.planning import planned, with_searches
from tieout.researching.plans import ResearchPlan, Step
from tieout.researching.wording import Wording
from tieout.runtime.actions import Procedure, Reflection, called
from tieout.runtime.agent import Task
from tieout.runtime.plan import Node
from tieout.tools.browsing import Browser
from tieout.tools.documents import Ingested, Upload
from tieout.tools.web import WEB_TOOLS

_CITING = ("evidence_store", "citation_check", "gate_findings")
_COLLECTING = ("look_up", "find_sentences", "weigh_sources", "read_pages", "show_passages", *_CITING)
_MOST_PATHS_NAMED = 3


def plan(task: Task) -> Procedure[Planned]:
    brief = Brief.model_validate(task.params)
    question = (
        made_whole(brief.question, brief.earlier.question)
        if brief.earlier and brief.earlier.question
        else brief.question
    )
    intake = taken_in(
        question,
        brief.intent or (brief.plan.intent if brief.plan and brief.plan.question == question else None),
        is_terse=task.is_terse,
    )
    if intake.refusal or (intake.clarification and not brief.plan):
        return Planned(
            nodes=(),
            question=question,
            intake=intake.model_copy(update={"clarification": None} if intake.refusal else {}),
        )
    say = Wording(intake.language)
    given = brief.plan and brief.plan.model_copy(update={"question": question, "intent": intake.intent})
    is_void = bool(brief.plan and given and (given.is_void or given != brief.plan))
    chosen, tally = yield from _chosen(given, is_void, question, intake, brief, task.models)
    intake = intake.model_copy(
        update={
            "intent": chosen.intent,
            "goal": goal_of(question, chosen.intent, say),
            "scope": _scope(brief, chosen, say),
            "clarification": None,
        }
    )
    wanted = Upload(upload=brief.files, beside=brief.earlier and brief.earlier.files)
    files = yield from called("read", "read_documents", wanted, Ingested)
    browser = Browser(
        PLANNER,
        chosen.exclusions.domains,
        {page.source.file: page for page in (brief.earlier.pages if brief.earlier else ())},
    )
    if brief.web and chosen.urls and not brief.plan_only:
        yield from browser.fetch(dict.fromkeys(chosen.urls))
    setting = Setting(
        plan=chosen,
        language=intake.language,
        today=brief.today,
        web=brief.web,
        files=files.collection,
        pages=tuple(browser.pages.values()),
    )
    notices = [say("plan_void")] * is_void + [say("urls_need_web")] * bool(chosen.urls and not brief.web)
    nodes = () if brief.plan_only else _nodes(chosen, brief.web)
    return Planned(
        nodes=nodes,
        question=question,
        intake=intake,
        setting=setting,
        sources=files.sources,
        notices=tuple(notices),
        tally=tally,
    )


def reflect(result: Planned) -> Reflection:
    """Whether the question could be planned as it was asked."""
    gaps = tuple(
        filter(None, [result.intake.refusal, result.intake.clarification and result.intake.clarification.question])
    )
    return Reflection(score=0 if gaps else 100, gate=100, gaps=gaps)


def _chosen(
    given: ResearchPlan | None, is_void: bool, question: str, intake: Intake, brief: Brief, models: ModelChoice | None
) -> Procedure[tuple[ResearchPlan, Tally]]:
    say = Wording(intake.language)
    if given and not is_void:
        return given.model_copy(update={"steps": tuple(with_searches(step, say) for step in given.steps)}), Tally()
    by_rules = planned(question, intake)
    if given:  # The steps are void. What the user would not have read stays unread.
        by_rules = by_rules.model_copy(
            update={"exclusions": given.exclusions, "source_priority": given.source_priority}
        )
    if models is None or all(step.kind != "search" for step in by_rules.steps):
        return by_rules, Tally()
    return (yield from planned_by_a_model(by_rules, intake, brief))


def _scope(brief: Brief, chosen: ResearchPlan, say: Wording) -> str:
    names = brief.names
    places = [
        *names[:_MOST_PATHS_NAMED],
        *[say("more_paths", count=len(names) - _MOST_PATHS_NAMED)] * (len(names) > _MOST_PATHS_NAMED),
    ]
    places += [say("earlier_sources", run=brief.earlier.run_id)] if brief.earlier else []
    scope = say(
        "scope_with_web" if brief.web and places else "scope_web" if brief.web else "scope_files",
        places=say.listed(places) or say("no_files"),
    )
    out = chosen.exclusions
    left_out = [*out.domains, *out.files, *(say(f"kind_{kind}") for kind in out.kinds)]
    left_out += [say("dated_before", day=say.day(out.before))] if out.before else []
    periods = say.listed(chosen.question[when.start : when.end] for when in whens_in(chosen.question) if when.is_dated)
    return say.joined(
        [
            scope,
            say("scope_period", periods=periods) if periods else "",
            say("scope_excludes", what=say.listed(left_out)) if left_out else "",
        ]
    )


def _nodes(chosen: ResearchPlan, web: bool) -> tuple[Node, ...]:
    def node(step: Step) -> Node:
        is_a_sum = step.kind == "calculation"
        return Node(
            id=step.id,
            agent="research_calculator" if is_a_sum else "research_collector",
            depends_on=(PLANNER, *step.depends_on),
            params=step.model_dump(mode="json"),
            editable=("formula", "unit") if is_a_sum else ("question", "keywords", "opposite", "subject"),
            tools=("evidence_store", "calculate") if is_a_sum else (*_COLLECTING, *(WEB_TOOLS if web else ())),
        )

    everything = (PLANNER, *(step.id for step in chosen.steps))
    return (
        *map(node, chosen.steps),
        Node(id=REPORTER, agent="research_reporter", depends_on=everything, tools=_CITING),
    )
