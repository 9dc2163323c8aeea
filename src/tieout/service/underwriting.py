"""Underwriting a data room."""

from datetime import date
from functools import partial
from pathlib import Path
from typing import get_args

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Plan
from tieout.service.files import prepare, refuse_own_output, resolved, write_report
from tieout.service.running import ModelName, OnStep, begin, finish, with_models
from tieout.service.workspace import Workspace
from tieout.underwriting.packet import Packet, Role
from tieout.underwriting.workflow import memo_of, packet_of, underwriting_plan
from tieout.web.settings import WebSettings

_MEMO = "the memo"


def underwrite(
    workspace: Workspace,
    room: Path,
    role: Role,
    out: Path | None,
    model: ModelName = None,
    on_step: OnStep = None,
    *,
    web: bool = False,
) -> Packet:
    plan = plan_for(workspace, room, role, out, model, web=web)
    if out:
        prepare(out, _MEMO)
    run = begin(workspace, plan, f"underwrite {room.resolve().name} as {role}", on_step)
    return finish(run, partial(result_of, workspace))


def plan_for(workspace: Workspace, room: Path, role: Role, out: Path | None, model: ModelName, *, web: bool) -> Plan:
    if role not in get_args(Role):
        raise TieoutError(f"{role!r} is not a kind of memo. Use {' or '.join(get_args(Role))}.")
    plan = underwriting_plan(resolved(room), role, date.today(), web)
    if web:
        WebSettings()
    find_files([room])  # A wrong path is the caller's mistake, and should leave no failed run behind.
    refuse_own_output([room], out, workspace.home, _MEMO)
    return with_models(plan, model).model_copy(update={"out": out and str(resolved(out))})


def result_of(workspace: Workspace, journal: Journal, plan: Plan) -> Packet:
    """The memo is named for the run, so that none is ever overwritten."""
    folder = Path(plan.out) if plan.out else workspace.home / "memos"
    return packet_of(journal, plan, write_report(memo_of(journal), folder / f"memo-{journal.run_id}", _MEMO))
