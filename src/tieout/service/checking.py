"""Checking a draft against its sources, and claims against the evidence that comes with them."""

import os
from collections.abc import Sequence
from pathlib import Path

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.library.uploads import Uploaded, upload_of
from tieout.models.replies import storable
from tieout.reports.check_page import CheckPage
from tieout.reports.checked import CheckedClaims, CheckedDraft, Counts
from tieout.review.agents import Brief, Review, Verdicts
from tieout.review.drafts import MAX_DRAFT_BYTES
from tieout.review.pairs import MAX_PAIRS_BYTES
from tieout.review.workflow import NODE, draft_plan, pairs_plan
from tieout.runtime.journal import Journal
from tieout.runtime.model_use import ModelUse
from tieout.runtime.plan import Origin, Plan
from tieout.service.files import prepare, resolved
from tieout.service.origins import copied
from tieout.service.running import UNWATCHED, ModelName, Watcher, choice_of, completed, for_a_new_run, start
from tieout.service.workspace import DATABASE_FILE, Workspace

_PAGE = "the checked copy"


def check(
    workspace: Workspace,
    draft: Path | str,
    against: Sequence[Path],
    out: Path | None,
    neural: bool,
    model: ModelName = None,
    watcher: Watcher = UNWATCHED,
) -> CheckedDraft:
    """`draft` is a file, or the Markdown itself."""
    workspace = for_a_new_run(workspace)
    plan = plan_for_draft(workspace, draft, against, out, neural, model)
    if out:
        prepare(out, _PAGE)
    return start(workspace, plan, _draft_of, watcher)


def check_pairs(
    workspace: Workspace, pairs: Path, neural: bool, model: ModelName = None, watcher: Watcher = UNWATCHED
) -> CheckedClaims:
    workspace = for_a_new_run(workspace)
    return start(workspace, plan_for_pairs(workspace, pairs, neural, model), result_of, watcher)


def plan_for_draft(
    workspace: Workspace, draft: Path | str, against: Sequence[Path], out: Path | None, neural: bool, model: ModelName
) -> Plan:
    if isinstance(draft, str):
        name, own = copy_of_text(workspace, draft)
    else:
        own, name = _copy_of(workspace, draft, MAX_DRAFT_BYTES), resolved(draft).name
    if not against:
        raise TieoutError("There is nothing to check the draft against. Name its sources.")
    # A wrong path is the caller's mistake, and should leave no failed run behind.
    if any(found.path.resolve() == workspace.home / DATABASE_FILE for found in find_files(against)):
        raise TieoutError(
            f"{workspace.home} is among the sources, so Tieout would read its own output as evidence. "
            "Name the documents' own folder, or set TIEOUT_HOME."
        )
    sources = copied(workspace, against)
    brief = Brief(name=name, file=own.upload, against=sources.upload, neural=neural)
    return completed(workspace, draft_plan(brief), choice_of(model), out, own, sources)


def plan_for_pairs(workspace: Workspace, pairs: Path, neural: bool, model: ModelName) -> Plan:
    own = _copy_of(workspace, pairs, MAX_PAIRS_BYTES)
    brief = Brief(name=resolved(pairs).name, file=own.upload, neural=neural)
    return completed(workspace, pairs_plan(brief), choice_of(model), None, own)


def copy_of_text(workspace: Workspace, markdown: str) -> tuple[str, Origin]:
    """The name under which it is checked, and its upload."""
    file = Uploaded(name="draft.md", content=workspace.store.put(storable(markdown).encode()))
    return file.name, Origin(upload=upload_of(workspace.store, [file]))


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> CheckedClaims:
    if Brief.model_validate(plan.nodes[0].params).against:
        return _draft_of(workspace, journal, plan)
    return _checked(journal, Verdicts.model_validate(journal.output(NODE)))


def _draft_of(workspace: Workspace, journal: Journal, plan: Plan) -> CheckedDraft:
    return page_of(workspace, journal, plan).result


def page_of(workspace: Workspace, journal: Journal, plan: Plan) -> CheckPage:
    review = Review.model_validate(journal.output(NODE))
    result = CheckedDraft(
        **dict(_checked(journal, review)),
        html=Path(plan.out or workspace.home / "checks") / f"check-{journal.run_id}.html",
        **{name: value for name, value in review if name not in (*Verdicts.model_fields, "passages")},
    )
    return CheckPage(result=result, passages=review.passages, today=journal.state.started_at.astimezone().date())


def _checked(journal: Journal, verdicts: Verdicts) -> CheckedClaims:
    return CheckedClaims(
        run_id=journal.run_id,
        counts=Counts.of(verdicts.claims),
        claims=verdicts.claims,
        evidence=verdicts.evidence,
        model=ModelUse.of(journal, verdicts.tally) if verdicts.tally else None,
    )


def _copy_of(workspace: Workspace, path: Path, most_bytes: int) -> Origin:
    if not os.path.isfile(path):  # noqa: PTH113  Unlike `Path.is_file`, it accepts a name that is too long.
        raise TieoutError(f"{path} does not exist, or is not a file. Check the path.")
    if path.stat().st_size > most_bytes:
        raise TieoutError(f"{path.name} cannot be checked: it is over {most_bytes >> 20} MB; check it in parts.")
    return copied(workspace, [path])
