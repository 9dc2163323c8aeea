"""What an admin does: people, tokens, settings and kill switches. Each change is in the audit log."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import islice

from pydantic import BaseModel, TypeAdapter, ValidationError

from tieout.errors import TieoutError
from tieout.models.choice import ModelChoice
from tieout.models.replies import storable
from tieout.policy import audit, people, resources, switches, tenants
from tieout.policy.audit import Entry, Verdict
from tieout.policy.paging import Page
from tieout.policy.people import Role, Token, User, plain_name
from tieout.policy.resources import AccessList, Reached
from tieout.policy.risk import LEAST_RISK
from tieout.policy.switches import Switch
from tieout.policy.tenants import Tenant
from tieout.runtime.driver import to_its_end
from tieout.runtime.thresholds import Limits, Rules, from_environment
from tieout.service import documents
from tieout.service.workspace import Workspace
from tieout.store.database import LOCAL_OWNER, Store
from tieout.web.settings import WebSettings

_FIRST_TOKEN_DAYS = 30


class Switches(BaseModel, frozen=True):
    off: tuple[Switch, ...]


def add_tenant(workspace: Workspace, name: str) -> Tenant:
    store = Store(workspace.store.engine, plain_name(name))
    tenants.add_tenant(store)
    audit.record(store, workspace.user, "add_tenant", None)
    return Tenant(name=store.principal, settings=tenants.settings_of(store))


def list_tenants(workspace: Workspace) -> Page[Tenant]:
    return Page(items=tuple(tenants.list_tenants(workspace.store)))


def set_tenant(workspace: Workspace, written: Mapping[str, str]) -> Tenant:
    changes = {name: _setting(name, storable(value)) for name, value in written.items()}
    settings = tenants.set_settings(workspace.store, changes)
    audit.record(
        workspace.store, workspace.user, "set_tenant", None, **settings.model_dump(mode="json", include=set(changes))
    )
    return Tenant(name=workspace.store.principal, settings=settings)


def add_user(workspace: Workspace, name: str, role: Role) -> User:
    user = people.add_user(workspace.store, plain_name(name), role)
    audit.record(workspace.store, workspace.user, "add_user", user.name, role=role)
    return user


def list_users(workspace: Workspace) -> Page[User]:
    return Page(items=tuple(people.list_users(workspace.store)))


def set_user(
    workspace: Workspace, name: str, role: Role | None, grants: Collection[str] | None, active: bool | None
) -> User:
    user = people.change_user(workspace.store, plain_name(name), role, grants, active)
    audit.record(
        workspace.store, workspace.user, "set_user", user.name, **user.model_dump(mode="json", exclude={"name"})
    )
    return user


def issue_token(workspace: Workspace, name: str, days: float | None) -> Token:
    token = people.issue_token(workspace.store, plain_name(name), days)
    audit.record(workspace.store, workspace.user, "issue_token", token.user, token=token.id)
    return token


def list_tokens(workspace: Workspace) -> Page[Token]:
    return Page(items=tuple(people.list_tokens(workspace.store)))


def revoke_token(workspace: Workspace, token_id: str) -> Token:
    token = people.revoke_token(workspace.store, storable(token_id.strip()))
    audit.record(workspace.store, workspace.user, "revoke_token", token.user, token=token.id)
    return token


def change_access(workspace: Workspace, resource_id: str, entries: Mapping[str, str]) -> Reached:
    resource = resources.require(workspace.store, workspace.actor, storable(resource_id.strip()), None)
    if not entries:
        return resource
    merged = resources.list_in_force(workspace.store, resource) | {
        k.lower(): v.strip().lower() for k, v in entries.items()
    }
    try:
        access = TypeAdapter(AccessList).validate_python(
            {who: level for who, level in merged.items() if level != "none"}
        )
    except ValidationError as error:
        raise TieoutError(
            "Write each as WHO=read, write or none, where WHO is a user, role:ROLE or everyone."
        ) from error
    return documents.set_access(workspace, resource.id, access)


def ready_to_serve(workspace: Workspace, models: ModelChoice | None) -> None:
    """Each mistake in the settings is found now, and not by the first run."""
    from tieout.service.underwriting import settings_in

    settings_in(None)
    from_environment(Limits())
    from_environment(Rules())
    WebSettings()
    if cluster := workspace.cluster:
        to_its_end(cluster.connect())
    elif models:
        from tieout.models.providers import connect

        connect(models, workspace.store)


def first_sign_in(workspace: Workspace) -> Token | None:
    """If no tenant has a user yet, the one who starts the server becomes the local tenant's admin."""
    store = workspace.store
    if any(people.list_users(Store(store.engine, tenant.name)) for tenant in tenants.list_tenants(store)):
        return None
    name = workspace.user.lower() if re.fullmatch(tenants.NAME, workspace.user.lower()) else LOCAL_OWNER
    return issue_token(workspace, add_user(workspace, name, "admin").name, _FIRST_TOKEN_DAYS)


def switches_off(workspace: Workspace) -> Switches:
    workspace.actor.must_be("admin")
    return Switches(
        off=tuple((switches.everywhere if workspace.actor.is_operator else switches.in_force)(workspace.store))
    )


def turn(workspace: Workspace, tool: str, *, off: bool, reason: str = "", everywhere: bool = False) -> Switches:
    """Only the operator's command can reach `everywhere`."""
    workspace.actor.must_be("admin")
    if off:
        _must_be_a_tool(workspace, tool)
    tenant = switches.ALL if everywhere else workspace.store.principal
    switches.turn(workspace.store, tenant, storable(tool), off=off, reason=storable(reason))
    audit.record(
        workspace.store, workspace.user, "switch_off" if off else "switch_on", storable(tool)[:200], tenant=tenant
    )
    return switches_off(workspace)


def audit_page(workspace: Workspace, limit: int, after: int) -> Page[Entry]:
    workspace.actor.must_be("admin")
    found = list(islice(audit.entries(workspace.store, after), limit + 1))
    return Page(items=tuple(found[:limit]), next_cursor=str(found[limit - 1].number) if len(found) > limit else None)


def verify_audit(workspace: Workspace, kept_head: str | None) -> Verdict:
    return audit.verify(workspace.store, kept_head and kept_head.strip().lower())


def _setting(name: str, written: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.loads(written)
    if isinstance(getattr(tenants.TenantSettings(), name, None), tuple):
        return [item.strip() for item in written.split(",") if item.strip()]
    return None if written.strip().lower() in ("", "none") else written.strip().lower().replace("-", "_")


def _must_be_a_tool(workspace: Workspace, name: str) -> None:
    """A misspelt switch would stop nothing, while its admin believed that it had."""
    if name in (switches.ALL, switches.MODELS, *LEAST_RISK) or re.fullmatch(r"[\w-]+:[!-~]{1,150}", name):
        return
    from tieout.service.registry import contracts

    if name not in {tool.name for tool in contracts(workspace.store).tools}:
        raise TieoutError(
            "That is not a tool. Name one that `tieout tools` lists, an intent, a model, or `model` for all."
        )
