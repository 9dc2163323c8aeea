"""Checking a draft against its sources, and claims against the evidence that comes with them."""

import os
from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.reports.check_page import check_page
from tieout.reports.checked import CheckedClaims, CheckedDraft, Counts
from tieout.review.agents import Brief, Review, Verdicts
from tieout.review.workflow import BAD_INPUT, NODE, draft_plan, pairs_plan
from tieout.runtime.journal import Journal
from tieout.runtime.model_use import ModelUse
from tieout.runtime.plan import Plan
from tieout.service.files import prepare, resolved, write
from tieout.service.running import ModelName, begin, finish, with_models
from tieout.service.workspace import DATABASE_FILE, Workspace

_PAGE = "the checked copy"


def check(
    workspace: Workspace, draft: Path, against: Sequence[Path], out: Path | None, neural: bool, model: ModelName = None
) -> CheckedDraft:
    plan = plan_for_draft(workspace, draft, against, neural, model)
    if out:
        prepare(out, _PAGE)
    plan = plan.model_copy(update={"out": out and str(resolved(out))})
    return finish(begin(workspace, plan, f"check {resolved(draft).name}"), partial(_draft_of, workspace), BAD_INPUT)


def check_pairs(workspace: Workspace, pairs: Path, neural: bool, model: ModelName = None) -> CheckedClaims:
    run = begin(workspace, plan_for_pairs(pairs, neural, model), f"check the pairs in {resolved(pairs).name}")
    return finish(run, partial(result_of, workspace), BAD_INPUT)


def plan_for_draft(workspace: Workspace, draft: Path, against: Sequence[Path], neural: bool, model: ModelName) -> Plan:
    brief = Brief(path=_file(draft), against=tuple(str(resolved(path)) for path in against), neural=neural)
    if not against:
        raise TieoutError("There is nothing to check the draft against. Name its sources.")
    # A wrong path is the caller's mistake, and should leave no failed run behind.
    if any(found.path.resolve() == workspace.home / DATABASE_FILE for found in find_files(against)):
        raise TieoutError(
            f"{workspace.home} is among the sources, so Tieout would read its own output as evidence. "
            "Name the documents' own folder, or set TIEOUT_HOME."
        )
    return with_models(draft_plan(brief), model)


def plan_for_pairs(pairs: Path, neural: bool, model: ModelName) -> Plan:
    return with_models(pairs_plan(Brief(path=_file(pairs), neural=neural)), model)


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> CheckedClaims:
    if Brief.model_validate(plan.nodes[0].params).against:
        return _draft_of(workspace, journal, plan)
    return _checked(journal, Verdicts.model_validate(journal.output(NODE)))


def _draft_of(workspace: Workspace, journal: Journal, plan: Plan) -> CheckedDraft:
    review = Review.model_validate(journal.output(NODE))
    result = CheckedDraft(
        **dict(_checked(journal, review)),
        html=Path(plan.out or workspace.home / "checks") / f"check-{journal.run_id}.html",
        **{name: value for name, value in review if name not in (*Verdicts.model_fields, "passages")},
    )
    write(result.html, check_page(result, review.passages, date.today()), _PAGE)
    return result


def _checked(journal: Journal, verdicts: Verdicts) -> CheckedClaims:
    return CheckedClaims(
        run_id=journal.run_id,
        counts=Counts.of(verdicts.claims),
        claims=verdicts.claims,
        evidence=verdicts.evidence,
        model=ModelUse.of(journal, verdicts.tally) if verdicts.tally else None,
    )


def _file(path: Path) -> str:
    if not os.path.isfile(path):  # noqa: PTH113  Unlike `Path.is_file`, it accepts a name that is too long.
        raise TieoutError(f"{path} does not exist, or is not a file. Check the path.")
    return str(resolved(path))
