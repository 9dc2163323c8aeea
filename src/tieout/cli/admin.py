"""`tieout admin`: for whoever has the database. It needs no token, and all that it changes is audited."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from tieout.cli.check import EXIT_FAULT
from tieout.cli.options import Json, pairs_in

if TYPE_CHECKING:
    from pydantic import BaseModel

    from tieout.service.workspace import Workspace

app = typer.Typer(help="Manage tenants, users, tokens, access and kill switches.", no_args_is_help=True)
tenants, users, tokens = (typer.Typer(no_args_is_help=True) for _ in range(3))
app.add_typer(tenants, name="tenant", help="Add, list and set up tenants.")
app.add_typer(users, name="user", help="Add, list and change a tenant's users.")
app.add_typer(tokens, name="token", help="Issue, list and revoke tokens.")
Tenant = Annotated[str, typer.Option("--tenant", metavar="NAME")]
Result = TypeVar("Result", bound="BaseModel")
_LOCAL = "local"


class Role(StrEnum):
    ANALYST = "analyst"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Switch(StrEnum):
    OFF = "off"
    ON = "on"
    LIST = "list"


@tenants.command("add")
def add_tenant(name: str, json: Json = False) -> None:
    """Add a tenant. It shares nothing with any other."""
    from tieout.service import operating

    _do(_LOCAL, json, lambda w: operating.add_tenant(w, name))


@tenants.command("list")
def list_tenants(json: Json = False) -> None:
    """List the tenants, with their settings."""
    from tieout.service import operating

    _do(_LOCAL, json, operating.list_tenants)


@tenants.command("set")
def set_tenant(
    values: Annotated[
        list[str], typer.Argument(metavar="KEY=VALUE...", help="Such as stage=assisted daily_cost_usd=50.")
    ],
    tenant: Tenant = _LOCAL,
    json: Json = False,
) -> None:
    """Change a tenant's settings. `tenant list` shows them all. The stages are shadow, assisted, low_risk and chosen.

    A value is JSON, plain text, or a list with commas.
    """
    from tieout.service import operating

    _do(tenant, json, lambda w: operating.set_tenant(w, pairs_in(values)))


@users.command("add")
def add_user(name: str, role: Role = Role.ANALYST, tenant: Tenant = _LOCAL, json: Json = False) -> None:
    """Add a user. Then issue them a token."""
    from tieout.service import operating

    _do(tenant, json, lambda w: operating.add_user(w, name, role.value))


@users.command("list")
def list_users(tenant: Tenant = _LOCAL, json: Json = False) -> None:
    """List a tenant's users."""
    from tieout.service import operating

    _do(tenant, json, operating.list_users)


@users.command("set")
def set_user(
    name: str,
    role: Role | None = None,
    grants: Annotated[str | None, typer.Option(metavar="A,B", help="All the paid sources that they may use.")] = None,
    active: Annotated[bool | None, typer.Option("--active/--inactive", help="An inactive user can do nothing.")] = None,
    tenant: Tenant = _LOCAL,
    json: Json = False,
) -> None:
    """Change a user's role or grants, or shut them out."""
    from tieout.service import operating

    granted = None if grants is None else [one.strip().lower() for one in grants.split(",") if one.strip()]
    _do(tenant, json, lambda w: operating.set_user(w, name, role.value if role else None, granted, active))


@tokens.command("issue")
def issue_token(
    user: str,
    days: Annotated[int, typer.Option(min=0, max=36_500, help="Until it expires. With 0, it never does.")] = 90,
    tenant: Tenant = _LOCAL,
    json: Json = False,
) -> None:
    """Issue a token. It is shown once, and only its hash is stored."""
    from tieout.service import operating

    _do(tenant, json, lambda w: operating.issue_token(w, user, days))


@tokens.command("list")
def list_tokens(tenant: Tenant = _LOCAL, json: Json = False) -> None:
    """List a tenant's tokens, by id."""
    from tieout.service import operating

    _do(tenant, json, operating.list_tokens)


@tokens.command("revoke")
def revoke_token(token_id: str, tenant: Tenant = _LOCAL, json: Json = False) -> None:
    """Revoke a token, from its next request on."""
    from tieout.service import operating

    _do(tenant, json, lambda w: operating.revoke_token(w, token_id))


@app.command()
def access(
    resource: Annotated[str, typer.Argument(help="The id of a document, a collection or a run.")],
    entries: Annotated[
        list[str] | None, typer.Argument(metavar="WHO=read|write|none...", help="WHO is a user, role:ROLE or everyone.")
    ] = None,
    tenant: Tenant = _LOCAL,
    json: Json = False,
) -> None:
    """Show a resource's access list, or change some of its entries."""
    from tieout.service import operating

    _do(tenant, json, lambda w: operating.change_access(w, resource, pairs_in(entries or ())))


@app.command()
def switch(
    position: Switch,
    tool: Annotated[str, typer.Option(metavar="NAME", help="A tool, an intent, a model, or `model` for all.")] = "*",
    tenant: Annotated[str | None, typer.Option(metavar="NAME", help="[default: every tenant]")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Shown to whoever is refused.")] = "",
    json: Json = False,
) -> None:
    """The kill switch. Runs stop before their next call, and can be resumed once it is on again."""
    from tieout.service import operating

    if position == Switch.LIST:
        _do(tenant or _LOCAL, json, operating.switches_off)
        return
    off, everywhere = position == Switch.OFF, tenant is None
    _do(tenant or _LOCAL, json, lambda w: operating.turn(w, tool, off=off, reason=reason, everywhere=everywhere))


@app.command()
def audit(
    verify: Annotated[
        bool, typer.Option("--verify", help="Check the chain, print its head, and exit 1 if broken.")
    ] = False,
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="A head that was kept, which must still be in it.")
    ] = None,
    after: Annotated[int, typer.Option(min=0, max=2**62, help="List from after this entry.")] = 0,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000)] = 200,
    tenant: Tenant = _LOCAL,
    json: Json = False,
) -> None:
    """Read or verify a tenant's audit log."""
    from tieout.service import operating

    if not (verify or head):
        _do(tenant, json, lambda w: operating.audit_page(w, limit, after))
    elif _do(tenant, json, lambda w: operating.verify_audit(w, head)).fault:
        raise typer.Exit(EXIT_FAULT)


@app.command()
def purge(tenant: Tenant = _LOCAL, json: Json = False) -> None:
    """Delete what is past the tenant's retention_days. A server does this every hour."""
    from tieout.service import deleting

    _do(tenant, json, deleting.purge)


def _do(tenant: str, json: bool, work: "Callable[[Workspace], Result]") -> Result:
    from tieout.cli import present, present_admin
    from tieout.policy.people import plain_name
    from tieout.service.workspace import open_workspace

    with open_workspace(plain_name(tenant)) as workspace:
        present.show(result := work(workspace), present_admin.lines, json=json)
    return result
