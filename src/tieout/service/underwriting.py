"""Underwriting a data room."""

import os
from datetime import date
from pathlib import Path
from typing import get_args

from tieout.errors import TieoutError
from tieout.evidence.report import Language, ReportFiles
from tieout.library.folders import find_files
from tieout.models.choice import ModelChoice
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Origin, Plan
from tieout.service import history
from tieout.service.files import prepare, refuse_own_output, report_files, resolved
from tieout.service.origins import copied
from tieout.service.running import UNWATCHED, ModelName, Watcher, choice_of, completed, for_a_new_run, start
from tieout.service.titles import of_a_room
from tieout.service.workspace import Workspace
from tieout.store.tables import runs as table
from tieout.underwriting.extraction.agent import Brief
from tieout.underwriting.extraction.batching import Batching
from tieout.underwriting.mandate import Mandate
from tieout.underwriting.overrides import read_overrides
from tieout.underwriting.packet import Packet, Role
from tieout.underwriting.settings import Settings, read_settings
from tieout.underwriting.workflow import packet_of, underwriting_plan
from tieout.web.settings import WebSettings

_MEMO = "the memo"
_RUNS_LOOKED_AT = 5


def underwrite(
    workspace: Workspace,
    room: Path,
    mandate: Mandate,
    out: Path | None,
    model: ModelName = None,
    watcher: Watcher = UNWATCHED,
    *,
    web: bool = False,
) -> Packet:
    workspace = for_a_new_run(workspace)
    plan = plan_for(workspace, room, mandate, out, model, web=web)
    if out:
        prepare(out, _MEMO)
    return start(workspace, plan, result_of, watcher)


def mandate_of(room: Path, role: str, language: str | None, settings: Path | None, overrides: Path | None) -> Mandate:
    if role not in get_args(Role):
        raise TieoutError(f"{role!r} is not a kind of memo. Use {' or '.join(get_args(Role))}.")
    if language not in (None, *get_args(Language)):
        raise TieoutError(f"A memo cannot be written in {language!r}. Use {' or '.join(get_args(Language))}.")
    for path in filter(None, (settings, overrides)):
        if path.resolve().is_relative_to(room.resolve()):
            raise TieoutError(f"{path} is inside the room, which holds what the borrower sent. Keep it elsewhere.")
    chosen = {"settings": settings_in(settings), "overrides": read_overrides(overrides)}
    return Mandate.model_validate({"role": role, "language": language, **chosen})


def settings_in(path: Path | None) -> Settings:
    named = os.environ.get("TIEOUT_SETTINGS")
    return read_settings(path or (Path(named) if named else None))


def plan_for(
    workspace: Workspace, room: Path, mandate: Mandate, out: Path | None, model: ModelName, *, web: bool
) -> Plan:
    name = resolved(room).name
    if web:
        WebSettings()
    find_files([room])  # A wrong path is the caller's mistake, and should leave no failed run behind.
    refuse_own_output([room], out, workspace.home, _MEMO)
    return plan_of(workspace, name, copied(workspace, [room]), mandate, choice_of(model), out, web=web)


def plan_of(
    workspace: Workspace,
    name: str,
    origin: Origin,
    mandate: Mandate,
    models: ModelChoice | None,
    out: Path | None,
    *,
    web: bool,
) -> Plan:
    brief = Brief(room=origin.upload, mandate=mandate, web=web, batching=_earlier_batching(workspace, name))
    return completed(workspace, underwriting_plan(name, brief, date.today()), models, out, origin)


def _earlier_batching(workspace: Workspace, room: str) -> Batching | None:
    """From the user's last few runs on a room of this name. It is only a hint, so another room's does no harm."""
    own = history.runs(workspace, table.c.status == "completed", table.c.user == workspace.user).runs
    runs = [run for run in own if run.title.startswith(of_a_room(room))]
    outputs = (Journal(workspace.store, run.run_id).output("extraction") for run in runs[:_RUNS_LOOKED_AT])
    found = next(
        (output["batching"] for output in outputs if isinstance(output, dict) and output.get("batching")), None
    )
    return Batching.model_validate(found) if found else None


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> Packet:
    return packet_of(journal, plan, memo_files(workspace, journal, plan))


def memo_files(workspace: Workspace, journal: Journal, plan: Plan) -> ReportFiles:
    """The memo is named for the run, so that none is ever overwritten."""
    return report_files((Path(plan.out) if plan.out else workspace.home / "memos") / f"memo-{journal.run_id}")
