"""Researching a question over files and the web."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.researching.brief import PLANNER, REPORTER, Brief, Earlier, Planned
from tieout.researching.plan_files import read_plan
from tieout.researching.plans import MAX_QUESTION_CHARACTERS, Intent
from tieout.researching.report.agent import Reported
from tieout.researching.result import Outcome, Research
from tieout.researching.workflow import WORKFLOW, research_plan
from tieout.runtime.journal import Journal
from tieout.runtime.model_use import ModelUse
from tieout.runtime.plan import Plan
from tieout.service import history
from tieout.service.files import prepare, refuse_own_output, report_files, resolved, write, write_report
from tieout.service.running import ModelName, OnStep, begin, finish, with_models
from tieout.service.workspace import Workspace
from tieout.web.settings import WebSettings

_REPORT = "the report"
_TITLE_CHARACTERS = 80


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


def research(workspace: Workspace, request: Request, model: ModelName = None, on_step: OnStep = None) -> Research:
    plan = plan_for(workspace, request, model)
    if request.out:
        prepare(request.out, _REPORT)
    title = f"research {str(plan.nodes[0].params['question'])[:_TITLE_CHARACTERS]}"
    return finish(begin(workspace, plan, title, on_step), partial(result_of, workspace))


def plan_for(workspace: Workspace, request: Request, model: ModelName) -> Plan:
    """Every mistake of the caller's is found here, so that none leaves a failed run behind."""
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
    find_files(request.paths)
    refuse_own_output(request.paths, request.out, workspace.home, _REPORT)
    if request.web:
        WebSettings()
    brief = Brief(
        question=question,
        paths=tuple(str(resolved(path)) for path in request.paths),
        web=request.web,
        today=date.today(),
        intent=_intent(request.intent) if request.intent else None,
        plan=given,
        plan_only=request.plan_only,
        earlier=_earlier(workspace, request.run) if request.run else None,
    )
    return with_models(research_plan(brief), model).model_copy(
        update={"out": request.out and str(resolved(request.out))}
    )


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> Research:
    brief, planned = Brief.model_validate(plan.nodes[0].params), Planned.model_validate(journal.output(PLANNER))
    folder, intake = Path(plan.out) if plan.out else workspace.home / "reports", planned.intake
    status = "refused" if intake.refusal else "needs_clarification" if intake.clarification else "planned"
    reported = Reported.model_validate(journal.output(REPORTER)) if planned.nodes else None
    outcome = reported.outcome if reported else Outcome.model_validate({"status": status})
    chosen, plan_file = planned.setting and planned.setting.plan, None
    if chosen and brief.plan_only:
        plan_file = folder / f"plan-{journal.run_id}.json"
        write(plan_file, chosen.model_dump_json(indent=2) + "\n", "the plan")
    return Research(
        **dict(outcome),
        run_id=journal.run_id,
        question=planned.question,
        checked_on=brief.today,
        intake=intake.model_copy(update={"clarification": reported.clarification}) if reported else intake,
        notices=planned.notices,
        plan=chosen,
        plan_file=plan_file,
        report=write_report(reported.report, report_files(folder / f"report-{journal.run_id}"), _REPORT)
        if reported and reported.report
        else None,
        model=ModelUse.of(journal, (reported or planned).tally) if plan.models else None,
    )


def _intent(written: str) -> Intent:
    try:
        return TypeAdapter[Intent](Intent).validate_python(written)
    except ValidationError as error:
        raise TieoutError(f"{written!r} is not an intent. {error.errors()[0]['msg']}.") from error


def _earlier(workspace: Workspace, run: str) -> Earlier:
    """Its sources as they were stored then, whatever has become of the files and pages since."""
    trace = history.trace(workspace, run)
    if trace.status not in ("completed", "stopped"):
        raise TieoutError(f"Run {trace.run_id} has not finished. Go on with it first: tieout resume {trace.run_id}")
    journal = Journal(workspace.store, trace.run_id)
    if trace.plan.workflow == WORKFLOW:
        planned = Planned.model_validate(journal.output(PLANNER))
        if planned.setting and planned.nodes:
            pages = Reported.model_validate(journal.output(REPORTER)).pages
            return Earlier(run_id=trace.run_id, question=planned.question, files=planned.setting.files, pages=pages)
    else:
        for step in trace.steps:
            if step.name in ("read_documents", "read_sources") and isinstance(step.output, dict):
                return Earlier(run_id=trace.run_id, files=str(step.output["collection"]))
    raise TieoutError(f"Run {trace.run_id} read no sources, so there is nothing to follow up. Name the files instead.")
