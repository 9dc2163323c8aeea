"""Pausing and cancelling a run, and changing a node while it is paused."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from typing import Any, cast

from pydantic import BaseModel, JsonValue, ValidationError

from tieout.errors import TieoutError
from tieout.models.replies import storable
from tieout.policy import audit, resources
from tieout.policy.errors import denied
from tieout.policy.people import REVIEWERS
from tieout.runtime import control
from tieout.runtime.plan import Node
from tieout.runtime.state import DRIVEN, UNDER_WAY, RunSummary
from tieout.service import history
from tieout.service.titles import title_of
from tieout.service.workspace import Workspace

_POLL_SECONDS = 0.1


class Edited(BaseModel, frozen=True):
    run_id: str
    node: str
    params: dict[str, JsonValue]
    runs_again: tuple[str, ...]


def pause(workspace: Workspace, run: str, wait_seconds: float = 0, *, now: bool = False) -> RunSummary:
    """It is `pausing` until the calls in flight have returned."""
    journal, deadline = history.in_charge_of(workspace, run), time.monotonic() + wait_seconds
    control.pause(journal, now=now)
    audit.record(workspace.store, workspace.user, "pause", journal.run_id)
    while (
        summary := history.summary_of(workspace, journal.run_id)
    ).status == "pausing" and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return summary


def cancel(workspace: Workspace, run: str) -> RunSummary:
    state = control.cancel(history.in_charge_of(workspace, run))
    audit.record(workspace.store, workspace.user, "cancel", state.run_id)
    return state.summary


def take_over(workspace: Workspace, run: str) -> RunSummary:
    """It is paused if it is going. From then on only this person may steer it, and nothing of it is automatic."""
    store, journal = workspace.store, history.journal_of(workspace, run)
    if workspace.actor.role not in REVIEWERS:
        history.in_charge_of(workspace, run)
    if (status := journal.state.status) in ("completed", "cancelled"):
        raise TieoutError(f"Run {journal.run_id} is {status}, so there is nothing to take over.", code="conflict")
    resources.amend(store, journal.run_id, handler=workspace.user)
    audit.record(store, workspace.user, "take_over", journal.run_id)
    if status in UNDER_WAY:
        with suppress(TieoutError):  # It may have ended just now.
            control.pause(journal)
    return history.summary_of(workspace, journal.run_id)


def hand_back(workspace: Workspace, run: str) -> RunSummary:
    """By whoever took it over, or a reviewer; or by its owner, if that person can no longer reach it."""
    store, summary = workspace.store, history.summary_of(workspace, run)
    found = resources.require(store, workspace.actor, summary.run_id, "run")
    is_stranded = found.level == "own" and found.handler not in resources.readers_of(store, [found.id])
    if found.handler != workspace.user and not is_stranded:
        workspace.actor.must_be(*REVIEWERS)
    resources.amend(store, found.id, handler=None)
    audit.record(store, workspace.user, "hand_back", found.id)
    return summary


def edit(workspace: Workspace, run: str, node_id: str, values: Mapping[str, str]) -> Edited:
    """Each key is a parameter, or a path into one with dots. Each value is JSON, or else plain text."""
    from tieout.service.registry import registry_of
    from tieout.service.running import holding

    journal = history.in_charge_of(workspace, run)
    with holding(journal):
        state, run_id = journal.state, journal.run_id
        if state.status in ("completed", "stopped", "cancelled"):
            raise TieoutError(
                f"Run {run_id} is {state.status}, so it cannot be changed. Give its command again.", code="conflict"
            )
        if state.on_workers and state.status in DRIVEN:
            raise TieoutError(f"Run {run_id} is {state.status}. First: tieout pause {run_id}", code="conflict")
        if not (node := state.plan.node(node_id)):
            raise TieoutError(f"Run {run_id} has no node named {node_id!r}. List them with: tieout show {run_id}")
        params = _edited(node, values, registry_of(workspace.store, state.plan.workflow).params)
        _must_be_the_users_to_change(workspace, node, params)
        revision = control.revised(journal, state.plan, {node.id: params} if params != node.params else {})
        control.edit(journal, state, revision, node.id, title_of(revision.plan))
    audit.record(workspace.store, workspace.user, "edit", run_id)
    again = tuple(one.id for one in state.plan.nodes if one.id in revision.reopened)
    return Edited(run_id=run_id, node=node.id, params={name: params[name] for name in node.editable}, runs_again=again)


def _must_be_the_users_to_change(workspace: Workspace, node: Node, params: dict[str, Any]) -> None:
    if workspace.actor.is_operator:
        return
    if workspace.actor.settings.stage == "assisted":
        raise denied("In this tenant a person confirms every run as it was asked. Begin another.")
    before: dict[str, Any] = node.params
    if params.get("mandate", {}).get("settings") != before.get("mandate", {}).get("settings"):
        raise denied("The settings are the firm's credit policy. Correct a fact or waive a concern instead.")


def _edited(node: Node, values: Mapping[str, str], shapes: Mapping[str, type[BaseModel]]) -> dict[str, JsonValue]:
    params: dict[str, Any] = deepcopy(node.params)
    for key, written in values.items():
        *within, name = path = key.strip().split(".")
        if path[0] not in node.editable:
            allowed = f"Use {', '.join(node.editable)}" if node.editable else "It has none"
            raise TieoutError(f"{path[0]!r} is not a parameter of {node.id} that can be changed. {allowed}.")
        table = params
        for part in within:
            if not isinstance(table := table.setdefault(part, {}), dict):
                raise TieoutError(f"{key} cannot be set, since {part} is not a table. Give {part} a whole value.")
        table[name] = _value(storable(written), is_text=isinstance(table.get(name), str))
    try:
        return shapes[node.agent].model_validate(params).model_dump(mode="json")
    except ValidationError as error:
        first = error.errors()[0]
        where, reason = ".".join(map(str, first["loc"])) or node.id, first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            known = reduce(lambda table, part: table.get(part, {}), first["loc"][:-1], cast(Any, node.params))
            reason = f"There is no such key. Those beside it are {', '.join(known)}"
        raise TieoutError(f"{where} cannot be set so. {reason.rstrip('.')}. Nothing was changed.") from error


def _value(written: str, *, is_text: bool) -> object:
    try:
        value = json.loads(written)
    except (ValueError, RecursionError):
        return written
    if isinstance(value, str):
        return storable(value)
    return written if is_text and value is not None else value
