"""Documents, collections, runs and exports as things that have an owner, an access list and a classification."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Row, Text, bindparam, cast, select, update

from tieout.policy.errors import denied, not_found
from tieout.policy.paging import newest_first
from tieout.policy.people import EVERYONE, Actor, Role, list_users
from tieout.policy.tenants import NAME, Classification, settings_of, strictest
from tieout.store.database import Store
from tieout.store.tables import Moment
from tieout.store.team_tables import resources

Kind = Literal["document", "collection", "run", "export"]
Level = Literal["read", "write", "own"]
Grantee = Annotated[str, Field(pattern=f"^({NAME}|role:(analyst|reviewer|admin))$")]
AccessList = Annotated[dict[Grantee, Literal["read", "write"]], Field(max_length=1_000)]
_ROWS_KEPT = 50_000
_RANKS: dict[Level | None, int] = {None: 0, "read": 1, "write": 2, "own": 3}
# Each request reads these rows afresh, so the statements are built once, and a row that is unchanged is parsed once.
_JSON = ("access", "sources", "paid_sources", "standing")
_ROWS = select(*(cast(column, Text).label(column.name) if column.name in _JSON else column for column in resources.c))
_OWN = _ROWS.where(resources.c.principal == bindparam("tenant"))
_BY_ID = _OWN.where(resources.c.id.in_(bindparam("ids", expanding=True)))
_INSIDE = _OWN.where(resources.c.parent == bindparam("collection"), resources.c.kind == "document").union_all(
    _OWN.where(resources.c.id == bindparam("collection"))
)


class Standing(BaseModel, frozen=True):
    """How far a run's report has got."""

    state: Literal["draft", "submitted", "final"] = "draft"
    signed_by: tuple[str, ...] = ()
    self_approved: bool = False
    at: Moment | None = None
    run_version: int = Field(default=0, description="A run that has changed since is a draft again.")
    is_stale: bool = Field(default=False, exclude=True)  # Its sources have changed. It is found out for each copy.

    def of(self, run_version: int) -> "Standing":
        return self if run_version == self.run_version else DRAFT


DRAFT = Standing()


class Resource(BaseModel, frozen=True):
    id: str
    kind: Kind
    name: str
    owner: str
    classification: Classification
    created_at: Moment = Field(default_factory=lambda: datetime.now(UTC))
    parent: str | None = Field(default=None, description="Its collection, or an export's run.")
    access: AccessList | None = Field(default=None, description="With no list of its own, it has its parent's.")
    sources: tuple[str, ...] = Field(default=(), description="What it was made from. A reader needs all of these too.")
    paid_sources: tuple[str, ...] = ()
    version: int = 1
    content: str | None = Field(default=None, description="The SHA-256 of its latest bytes.")
    via: Literal["operator", "token", "server"] = "server"
    handler: str | None = Field(default=None, description="Who has taken the run over.")
    standing: Standing = DRAFT


class Reached(Resource, frozen=True):
    """As one person finds it. Its classification and paid sources take in those of all that it comes from."""

    level: Level


def add(store: Store, resource: Resource) -> None:
    store.add_once(resources, **row_of(store, resource))


def row_of(store: Store, resource: Resource) -> dict[str, Any]:
    return resource.model_dump(mode="json") | {"created_at": resource.created_at, "principal": store.principal}


def amend(store: Store, resource_id: str, **changes: object) -> None:
    store.write(update(resources).filter_by(principal=store.principal, id=resource_id).values(changes))


def note_paid_source(store: Store, resource_id: str, source: str) -> None:
    def work(connection: Connection) -> None:
        mine = update(resources).filter_by(principal=store.principal, id=resource_id)
        connection.execute(mine.values(version=resources.c.version))  # It locks the row, in either database.
        known = connection.scalar(select(resources.c.paid_sources).filter_by(principal=store.principal, id=resource_id))
        connection.execute(mine.values(paid_sources=sorted({*(known or ()), source})))

    store.transact(work)


def load(store: Store, ids: Collection[str]) -> dict[str, Resource]:
    """Whoever may see them."""
    rows = store.rows(_BY_ID, tenant=store.principal, ids=list(ids)) if ids else ()
    return {resource.id: resource for resource in map(_parsed, rows)}


def list_in_force(store: Store, resource: Resource) -> dict[str, str]:
    """Its own access list, or else what it has from its collection, to begin a list of its own with."""
    parent = (
        load(store, [resource.parent]).get(resource.parent) if resource.access is None and resource.parent else None
    )
    return {parent.owner: "write", **(parent.access or {})} if parent else {**(resource.access or {})}


def every(store: Store, *conditions: ColumnElement[bool]) -> list[Resource]:
    return list(map(_parsed, store.rows(_OWN.where(*conditions), tenant=store.principal)))


def inside(store: Store, actor: Actor, collection_id: str) -> list[Reached]:
    """The documents of a collection that the actor may read."""
    rows = store.rows(_INSIDE, tenant=store.principal, collection=collection_id)
    return [found for found in within_reach(store, actor, map(_parsed, rows)) if found.id != collection_id]


def forget() -> None:
    """After a deletion."""
    _parsed.cache_clear()


def reachable(store: Store, actor: Actor, ids: Collection[str]) -> list[Reached]:
    return within_reach(store, actor, load(store, ids).values())


def require(store: Store, actor: Actor, resource_id: str, kind: Kind | None, level: Level = "read") -> Reached:
    found = reachable(store, actor, [resource_id])
    if not found or kind not in (None, found[0].kind):
        raise not_found(kind or "resource")
    must_reach(found[0], level)
    return found[0]


def must_reach(resource: Reached, level: Level) -> None:
    if _RANKS[resource.level] < _RANKS[level]:
        raise denied(f"Only {'its owner' if level == 'own' else 'those who may write to it'} can do that.")


def readers_of(store: Store, ids: Collection[str], *roles: Role) -> list[str]:
    """The users, of those roles if any are given, who may read them all."""
    settings, users = (
        settings_of(store),
        (u for u in list_users(store) if u.is_active and u.role in (roles or [u.role])),
    )
    actors = (Actor(**dict(user), tenant=store.principal, settings=settings) for user in users)
    return [actor.name for actor in actors if len(reachable(store, actor, ids)) == len(ids)]


def listed(store: Store, actor: Actor, cursor: str | None, *conditions: ColumnElement[bool]) -> Iterator[Reached]:
    """Newest first."""
    for rows in newest_first(store, resources, _ROWS.where(*conditions), cursor):
        yield from within_reach(store, actor, map(_parsed, rows))


def within_reach(store: Store, actor: Actor, candidates: Iterable[Resource]) -> list[Reached]:
    known = {resource.id: resource for resource in candidates}
    asked, latest = list(known), dict(known)
    while latest := load(store, {r for one in latest.values() for r in (one.parent, *one.sources) if r} - known.keys()):
        known |= latest
    reach = _Reach(actor, known)
    return [Reached(**vars(known[id_]) | found) for id_ in asked if (found := reach.of(id_))["level"]]


@lru_cache(_ROWS_KEPT)
def _parsed(row: Row[*tuple[Any, ...]]) -> Resource:
    return Resource(
        **{name: json.loads(value or "null") if name in _JSON else value for name, value in row._asdict().items()}
    )


class _Reach:
    def __init__(self, actor: Actor, known: Mapping[str, Resource]) -> None:
        self._actor, self._known, self._found = actor, known, dict[str, dict[str, Any]]()
        self._names = (actor.name, f"role:{actor.role}", EVERYONE)

    def of(self, resource_id: str) -> dict[str, Any]:
        if resource_id not in self._known:  # It is being deleted, and so is all that was made from it.
            return {"level": None, "classification": "public", "paid_sources": ()}
        if resource_id not in self._found:
            self._found[resource_id] = self._worked_out(self._known[resource_id])
        return self._found[resource_id]

    def _worked_out(self, resource: Resource) -> dict[str, Any]:
        parents, sources = [self.of(resource.parent)] if resource.parent else [], list(map(self.of, resource.sources))
        paid = {*resource.paid_sources, *(name for source in sources for name in source["paid_sources"])}
        level: Level | None
        if self._actor.is_operator:
            level = "own"
        elif not paid.issubset(self._actor.grants) or not all(source["level"] for source in sources):
            level = None
        elif self._owns(resource, parents[0]["level"] if parents else "own"):
            level = "own"
        elif self._actor.name == resource.handler:
            level = "write"
        elif resource.access is None:
            level = parents[0]["level"] if parents else None
        else:
            level = max(map(resource.access.get, self._names), key=_RANKS.__getitem__)
        inherited = (other["classification"] for other in (*parents, *sources))
        classification = strictest([resource.classification, *inherited])
        return {"level": level, "classification": classification, "paid_sources": tuple(sorted(paid))}

    def _owns(self, resource: Resource, in_parent: Level | None) -> bool:
        """A document is its collection's owner's, and its uploader's only while they may write to the collection."""
        if resource.kind != "document" or not resource.parent:
            return self._actor.name == resource.owner
        return in_parent == "own" or (in_parent == "write" and self._actor.name == resource.owner)
