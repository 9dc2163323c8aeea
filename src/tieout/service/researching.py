"""Researching a question over files and the web."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.models.choice import ModelChoice
from tieout.researching.brief import PLANNER, REPORTER, Brief, Earlier, Planned
from tieout.researching.intake import taken_in
from tieout.researching.plan_files import read_plan
from tieout.researching.plans import MAX_QUESTION_CHARACTERS, Intent, Step
from tieout.researching.report.agent import Reported
from tieout.researching.result import Outcome, Research
from tieout.researching.workflow import WORKFLOW, research_plan
from tieout.runtime.journal import Journal
from tieout.runtime.model_use import ModelUse
from tieout.runtime.plan import Origin, Plan
from tieout.service import history
from tieout.service.files import prepare, refuse_own_output, report_files, resolved, write
from tieout.service.origins import copied
from tieout.service.running import UNWATCHED, ModelName, Watcher, choice_of, completed, for_a_new_run, start
from tieout.service.workspace import Workspace
from tieout.web.settings import WebSettings

_REPORT = "the report"


@dataclass(frozen=True)
class Request:
    question: str
    paths: Sequence[Path] = ()
    web: bool = False
    run: str | None = None
    intent: str | None = None
    plan: Path | None = None
    plan_only: bool = False
    out: Path | None = None
    quick: bool | None = None  # By default, a look-up that a person is waiting for.
    is_awaited: bool = False


def research(workspace: Workspace, request: Request, model: ModelName = None, watcher: Watcher = UNWATCHED) -> Research:
    workspace = for_a_new_run(workspace)
    plan = plan_for(workspace, request, model)
    if request.out:
        prepare(request.out, _REPORT)
    earlier = Brief.model_validate(plan.nodes[0].params).earlier
    return start(workspace, plan, result_of, watcher, follows=earlier.run_id if earlier else None)


def plan_for(workspace: Workspace, request: Request, model: ModelName) -> Plan:
    """Every mistake of the caller's is found here, so that none leaves a failed run behind."""
    find_files(request.paths)
    refuse_own_output(request.paths, request.out, workspace.home, _REPORT)
    copy = partial(copied, workspace, () if request.plan_only else request.paths)
    return plan_of(workspace, request, copy, [resolved(path).name for path in request.paths], choice_of(model))


def plan_of(
    workspace: Workspace, request: Request, copy: Callable[[], Origin], names: Sequence[str], models: ModelChoice | None
) -> Plan:
    """The files are copied only once the question is known to be sound."""
    given = read_plan(request.plan) if request.plan else None
    question = " ".join(request.question.encode(errors="replace").decode().replace("\0", " ").split()) or (
        given.question if given else ""
    )
    if not question:
        raise TieoutError('There is no question. Ask one: tieout research "QUESTION" PATH')
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise TieoutError(
            f"The question is over {MAX_QUESTION_CHARACTERS:,} characters. Shorten it, or ask it in parts."
        )
    if request.web:
        WebSettings()
    origin = copy()
    brief = Brief(
        question=question,
        files=origin.upload,
        names=tuple(names),
        web=request.web,
        today=date.today(),
        intent=_intent(request.intent) if request.intent else None,
        plan=given,
        plan_only=request.plan_only,
        earlier=_earlier(workspace, request.run) if request.run else None,
    )
    is_quick = request.is_awaited and not given and taken_in(question, brief.intent).intent == "lookup"
    plan = research_plan(brief).model_copy(update={"quick": is_quick if request.quick is None else request.quick})
    return completed(workspace, plan, models, request.out, origin)


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> Research:
    brief, planned = Brief.model_validate(plan.nodes[0].params), Planned.model_validate(journal.output(PLANNER))
    folder, intake = Path(plan.out) if plan.out else workspace.home / "reports", planned.intake
    status = "refused" if intake.refusal else "needs_clarification" if intake.clarification else "planned"
    reported = Reported.model_validate(journal.output(REPORTER)) if planned.nodes else None
    outcome = reported.outcome if reported else Outcome.model_validate({"status": status})
    chosen, plan_file = planned.setting and planned.setting.plan, None
    if chosen and planned.nodes:  # As they were run, after any edit.
        steps = (Step.model_validate(node.params) for node in plan.nodes if node.id not in (PLANNER, REPORTER))
        chosen = chosen.model_copy(update={"steps": tuple(steps)})
    if chosen and brief.plan_only:
        plan_file = folder / f"plan-{journal.run_id}.json"
        write(plan_file, chosen.model_dump_json(indent=2).encode() + b"\n", "the plan")
    return Research(
        **dict(outcome),
        run_id=journal.run_id,
        question=planned.question,
        checked_on=brief.today,
        intake=intake.model_copy(update={"clarification": reported.clarification}) if reported else intake,
        notices=planned.notices,
        plan=chosen,
        plan_file=plan_file,
        report=report_files(folder / f"report-{journal.run_id}") if reported and reported.report else None,
        model=ModelUse.of(journal, (reported or planned).tally) if plan.models else None,
    )


def _intent(written: str) -> Intent:
    try:
        return TypeAdapter[Intent](Intent).validate_python(written)
    except ValidationError as error:
        raise TieoutError(f"{written!r} is not an intent. {error.errors()[0]['msg']}.") from error


def _earlier(workspace: Workspace, run: str) -> Earlier:
    """Its sources as they were stored then, whatever has become of the files and pages since."""
    journal = history.finished(workspace, run)
    if journal.state.plan.workflow == WORKFLOW:
        planned = Planned.model_validate(journal.output(PLANNER))
        if planned.setting and planned.nodes:
            pages = Reported.model_validate(journal.output(REPORTER)).pages
            return Earlier(run_id=journal.run_id, question=planned.question, files=planned.setting.files, pages=pages)
    else:
        for step in (s for tool in ("read_documents", "read_sources") for s in journal.steps(name=tool, void=False)):
            if isinstance(step.output, dict):
                return Earlier(run_id=journal.run_id, files=str(step.output["collection"]))
    raise TieoutError(
        f"Run {journal.run_id} read no sources, so there is nothing to follow up. Name the files instead."
    )
