"""What `tieout admin` gives, as terminal text."""

import json
from collections.abc import Iterator

from pydantic import BaseModel

from tieout.cli.present import Line
from tieout.policy.audit import Entry, Verdict
from tieout.policy.paging import Page
from tieout.policy.people import Token, User
from tieout.policy.resources import Reached
from tieout.policy.switches import ALL
from tieout.policy.tenants import Tenant
from tieout.service.deleting import Purged
from tieout.service.operating import Switches


def lines(result: BaseModel) -> Iterator[Line]:
    match result:
        case Page(items=items, next_cursor=more):
            yield from (line for item in items for line in lines(item)) if items else ["There are none."]
            yield from [f"For more, add --after {more}"] if more else []
        case Tenant(name=name, settings=settings):
            yield name, "bold"
            yield from (f"  {key}={json.dumps(value)}" for key, value in settings.model_dump(mode="json").items())
        case User(name=name, role=role, grants=grants):
            granted = f", granted {', '.join(grants)}" * bool(grants)
            yield f"{name}  {role}{granted}{', inactive' * (not result.is_active)}"
        case Token():
            until = f"until {result.expires_at.astimezone():%Y-%m-%d}" if result.expires_at else "with no end"
            yield f"{result.id}  {result.user}  {'revoked' if result.revoked_at else until}"
            yield from [f"It is shown only now: {result.secret}"] if result.secret else []
        case Reached():
            yield f"{result.kind} {result.id}  {result.name}  {result.classification}, owned by {result.owner}", "bold"
            yield from (f"  {who}: {level}" for who, level in (result.access or {}).items())
            yield from [f"  It has the list of {result.parent}."] if result.access is None and result.parent else []
        case Switches(off=off):
            for one in off:
                what, where = (
                    "Everything" if one.tool == ALL else one.tool,
                    "every tenant" if one.tenant == ALL else one.tenant,
                )
                yield f"{what} is off in {where}{f': {one.reason}' * bool(one.reason)}", "yellow"
            yield from [] if off else ["Nothing is switched off."]
        case Entry():
            details = " ".join(
                f"{key}={json.dumps(value)}" for key, value in result.details.items() if value is not None
            )
            deed = f"{result.action} {result.resource or '-'}: {result.outcome}"
            yield f"{result.number:6}  {result.at[:19]}Z  {result.user}  {deed}  {details}".rstrip()
        case Verdict(fault=fault):
            yield (
                (fault, "bold red")
                if fault
                else f"All {result.entries} entries hold. Keep this head elsewhere: {result.head}"
            )
        case Purged():
            yield f"Deleted {result.deleted} runs, documents, collections and exports of {result.tenant}."
