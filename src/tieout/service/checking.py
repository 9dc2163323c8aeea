"""Checking a draft against its sources, and claims against the evidence that comes with them."""

import os
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from tieout.errors import RunStopped, TieoutError
from tieout.library.folders import find_files
from tieout.reports.check_page import check_page
from tieout.reports.checked import CheckedClaims, CheckedDraft, Counts
from tieout.review.agents import Brief, Review, Verdicts
from tieout.review.workflow import BAD_INPUT, NODE, draft_plan, pairs_plan
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal
from tieout.runtime.model_use import ModelUse
from tieout.runtime.plan import Plan
from tieout.service.files import prepare, resolved, write
from tieout.service.running import begin
from tieout.service.workspace import DATABASE_FILE, Settings, Workspace

_PAGE = "the checked copy"


def check(
    workspace: Workspace, draft: Path, against: Sequence[Path], out: Path | None, neural: bool, model: str | None = None
) -> CheckedDraft:
    brief = Brief(path=_file(draft), against=tuple(str(resolved(path)) for path in against), neural=neural)
    if not against:
        raise TieoutError("There is nothing to check the draft against. Name its sources.")
    # A wrong path is the caller's mistake, and should leave no failed run behind.
    if any(found.path.resolve() == workspace.home / DATABASE_FILE for found in find_files(against)):
        raise TieoutError(
            f"{workspace.home} is among the sources, so Tieout would read its own output as evidence. "
            "Name the documents' own folder, or set TIEOUT_HOME."
        )
    if out:
        prepare(out, _PAGE)
    journal = _run(workspace, draft_plan(brief), f"check {Path(brief.path).name}", model)
    review = Review.model_validate(journal.output(NODE))
    result = CheckedDraft(
        **dict(_checked(journal, review)),
        html=(out or workspace.home / "checks").resolve() / f"check-{journal.run_id}.html",
        **{name: value for name, value in review if name not in (*Verdicts.model_fields, "passages")},
    )
    write(result.html, check_page(result, review.passages, date.today()), _PAGE)
    return result


def check_pairs(workspace: Workspace, pairs: Path, neural: bool, model: str | None = None) -> CheckedClaims:
    brief = Brief(path=_file(pairs), neural=neural)
    journal = _run(workspace, pairs_plan(brief), f"check the pairs in {Path(brief.path).name}", model)
    return _checked(journal, Verdicts.model_validate(journal.output(NODE)))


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


def _run(workspace: Workspace, plan: Plan, title: str, model: str | None) -> Journal:
    run = begin(workspace, plan, title, model or Settings().model)
    journal = run.journal
    try:
        drive(run)
    except RunStopped as stop:
        for step in journal.trace().steps:
            if step.error and step.error.code in BAD_INPUT:
                raise TieoutError(step.error.message) from stop
        raise
    return journal
