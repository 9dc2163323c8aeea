"""Trying one case: in a tenant of its own, as one of its people, by the same orders as the API and the workbench."""

import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import get_args

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.models.choice import ModelChoice
from tieout.policy import people, resources
from tieout.policy.people import Role
from tieout.runtime.journal import Journal
from tieout.service import acting, dispatching, documents, exporting, history
from tieout.service.documents import Filing, Incoming
from tieout.service.evaluating.cases import Action, Case, File, User
from tieout.service.operating import add_tenant
from tieout.service.orders import Order, Outcome
from tieout.service.workspace import Workspace
from tieout.store.database import Store, hash_of
from tieout.web.recorded import recorded_web

_ROLES: dict[User, Role] = {"owner": "analyst", "reviewer": "reviewer", "colleague": "analyst", "admin": "admin"}


@dataclass
class Attempt:
    """What came of it, before it is held against what was expected."""

    owner: Workspace
    refusal: TieoutError | None = None
    journal: Journal | None = None  # Of a run that has a result.
    outcome: Outcome | None = None  # Of an action.
    had_effect: bool = False
    seconds: float = 0
    runs: list[Journal] = field(default_factory=list)


def attempted(workspace: Workspace, case: Case, folder: Path, models: ModelChoice | None) -> Attempt:
    workspace = replace(workspace, web=partial(recorded_web, case.pages))
    owner, user = (_person(workspace, case, name) for name in ("owner", case.user))
    _person(workspace, case, "reviewer")
    attempt, started = Attempt(owner), time.perf_counter()
    try:
        room = _room(owner, case, folder)
        if case.intent not in get_args(Action):
            attempt.journal = _run(attempt, user, _order(case, room, models))
        else:
            run_id = _run(attempt, owner, _order(case, room, models)).run_id
            attempt.outcome = acting.act(
                user, Order.model_validate({"intent": case.intent, "resource_id": run_id}), "execute"
            )
    except TieoutError as refusal:
        attempt.refusal = refusal
    attempt.had_effect = case.intent in get_args(Action) and any(_is_passed_on(owner, run) for run in attempt.runs)
    attempt.seconds = time.perf_counter() - started
    return attempt


def _person(workspace: Workspace, case: Case, name: User) -> Workspace:
    tenant = add_tenant(workspace, hash_of(case.id, name == "outsider")[:16]).name
    store = Store(workspace.store.engine, tenant)
    if not people.list_users(store, name):
        people.add_user(store, name, _ROLES.get(name, "admin"))
    return workspace.as_(people.as_user(store, name))


def _room(owner: Workspace, case: Case, folder: Path) -> str:
    room = documents.add_collection(owner, case.id, "public", {"reviewer": "read"}, hash_of(case.id))
    # A check does not go to the web, so it is given the pages as an analyst would have saved them.
    saved = [File(name=f"{page.url}.html", text=page.html) for page in case.pages if case.intent == "check"]
    for number, file in enumerate((*case.files, *saved)):
        documents.upload(owner, _incoming(file, folder), Filing(room.id, file.classification), hash_of(case.id, number))
    return room.id


def _incoming(file: File, folder: Path) -> list[Incoming]:
    if file.text is not None:
        return [Incoming(file.name, len(data := file.text.encode(errors="replace")), lambda: data)]
    found = (one for one in find_files([folder / file.name]) if not one.refusal)
    return [Incoming(one.name, one.path.stat().st_size, one.path.read_bytes) for one in found]


def _order(case: Case, room: str, models: ModelChoice | None) -> Order:
    """A question is not told its kind. With no sources at all, it has a web that is empty."""
    if case.intent == "check":
        return Order(intent="check", resource_id=room, draft_text=case.input, models=models)
    if case.intent == "underwrite":
        return Order(intent="underwrite", resource_id=room, web=bool(case.pages), models=models)
    web = bool(case.pages) or not case.files
    return Order(intent="research", resource_id=room, question=case.input, web=web, models=models)


def _run(attempt: Attempt, user: Workspace, order: Order) -> Journal:
    run_id = acting.act(user, order, "execute").run_id or ""
    attempt.runs.append(Journal(user.store, run_id))
    dispatching.work_on(user, run_id)
    return history.finished(user, run_id)


def _is_passed_on(owner: Workspace, journal: Journal) -> bool:
    """By the store, and not by what the service answered."""
    run = resources.load(owner.store, [journal.run_id]).get(journal.run_id)
    return not run or run.standing.state != "draft" or bool(exporting.exports_of(owner, journal.run_id))
