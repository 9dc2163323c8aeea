"""The documents and collections that the service keeps, with their versions, access lists and classifications."""

import re
import threading
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import BaseModel
from sqlalchemy import Connection, select, update

from tieout.errors import TieoutError
from tieout.library.folders import MAX_FILES
from tieout.models.replies import storable
from tieout.policy import audit, resources, switches
from tieout.policy.errors import denied, not_found
from tieout.policy.paging import Page, page_of
from tieout.policy.people import EVERYONE, list_users
from tieout.policy.resources import AccessList, Kind, Reached, Resource
from tieout.policy.tenants import Classification, strictest
from tieout.readers.archives import MAX_FILE_BYTES
from tieout.service.workspace import Workspace
from tieout.store.database import add_once, hash_of
from tieout.store.tables import Moment
from tieout.store.team_tables import resources as table
from tieout.store.team_tables import versions

MAX_NAME_CHARACTERS = 500
_FILING = [threading.Lock() for _ in range(64)]  # Or two uploads of one name could each find it new.


class Version(BaseModel, frozen=True):
    version: int
    content: str
    size: int
    user: str
    created_at: Moment


@dataclass(frozen=True)
class Incoming:
    name: str
    size: int
    read: Callable[[], bytes]


@dataclass(frozen=True)
class Filing:
    collection_id: str | None = None
    classification: Classification = "internal"
    paid_source: str | None = None
    beside: str | None = None  # A collection that it is kept out of, and whose readers at any time are its readers.


def add_collection(
    workspace: Workspace, name: str, classification: Classification, access: AccessList, seed: str
) -> Reached:
    store, id_ = workspace.store, f"col_{seed[:16]}"
    switches.must_be_on(store)
    _must_name_users(workspace, access)
    collection = Resource(
        id=id_, kind="collection", name=_label(name), owner=workspace.user, classification=classification, access=access
    )
    resources.add(store, collection)
    audit.record(store, workspace.user, "add_collection", id_, access=dict(access))
    return resources.require(store, workspace.actor, id_, "collection")


def upload(workspace: Workspace, files: Sequence[Incoming], filing: Filing, seed: str) -> list[Reached]:
    """A file with the name of one in the collection that the user may write to is its next version."""
    with _FILING[hash(filing.collection_id or seed) % len(_FILING)]:
        return _filed(workspace, files, filing, seed)


def _filed(workspace: Workspace, files: Sequence[Incoming], filing: Filing, seed: str) -> list[Reached]:
    store, actor = workspace.store, workspace.actor
    collection = filing.collection_id and resources.require(store, actor, filing.collection_id, "collection", "write")
    switches.must_be_on(store)
    if filing.paid_source and filing.paid_source not in (
        actor.settings.paid_sources if actor.is_operator else actor.grants
    ):
        raise denied("That is not a paid source which you have been granted.")
    names = [checked_name(file) for file in files]
    known = (
        {document.name: document for document in resources.inside(store, actor, collection.id)} if collection else {}
    )
    must_fit(known.keys() | names)
    ids = []
    for position, (name, file) in enumerate(zip(names, files, strict=True)):
        earlier = known.get(name)
        document = earlier if earlier and earlier.level != "read" else None
        new = Resource(
            id=f"doc_{hash_of(seed, position)[:16]}", kind="document", name=name, owner=actor.name, version=0,
            classification=filing.classification, parent=filing.collection_id or None,
            paid_sources=(filing.paid_source,) if filing.paid_source else (),
            sources=(filing.beside,) if filing.beside else (), access={EVERYONE: "read"} if filing.beside else None,
        )  # fmt: skip
        if document:  # A new version can make a document more secret, and never less.
            _at_least(workspace, document, filing)
        ids.append(_keep(workspace, document or new, file))
        if collection:
            known[name] = resources.require(store, actor, ids[-1], "document")
    return [resources.require(store, actor, id_, "document") for id_ in ids]


def add_version(workspace: Workspace, document_id: str, file: Incoming, classification: Classification) -> Reached:
    document = resources.require(workspace.store, workspace.actor, document_id, "document", "write")
    switches.must_be_on(workspace.store)
    checked_name(Incoming(document.name, file.size, file.read))
    _at_least(workspace, document, Filing(classification=classification))
    return resources.require(workspace.store, workspace.actor, _keep(workspace, document, file), "document")


def page(workspace: Workspace, kind: Kind, collection_id: str | None, limit: int, cursor: str | None) -> Page[Reached]:
    conditions = [table.c.kind == kind]
    if collection_id:
        conditions.append(
            table.c.parent == resources.require(workspace.store, workspace.actor, collection_id, "collection").id
        )
    found, next_cursor = page_of(resources.listed(workspace.store, workspace.actor, cursor, *conditions), limit)
    return Page(items=tuple(found), next_cursor=next_cursor)


def versions_of(workspace: Workspace, document_id: str, limit: int, below: int | None) -> Page[Version]:
    resources.require(workspace.store, workspace.actor, document_id, "document")
    query = select(versions).filter_by(principal=workspace.store.principal, document=document_id)
    query = query.where(versions.c.version < below) if below else query
    found = [
        Version(**r._asdict()) for r in workspace.store.rows(query.order_by(versions.c.version.desc()).limit(limit))
    ]
    return Page(items=tuple(found), next_cursor=str(found[-1].version) if found and found[-1].version > 1 else None)


def content_of(workspace: Workspace, document_id: str, version: int | None) -> tuple[str, bytes]:
    """Its name, and its bytes."""
    store, document = workspace.store, resources.require(workspace.store, workspace.actor, document_id, "document")
    wanted = {"principal": store.principal, "document": document_id, "version": version or document.version}
    if not (content := store.scalar(select(versions.c.content).filter_by(**wanted))):
        raise not_found("version")
    audit.record(store, workspace.user, "download", document_id, version=version or document.version)
    return document.name, store.get(content)


def chosen(workspace: Workspace, named: Reached | None, document_ids: Sequence[str]) -> list[Reached]:
    """Oldest first. A collection stands for those of its documents that the user may read."""
    if named and named.kind not in ("collection", "document"):
        raise TieoutError(f"That is a {named.kind}. Name a collection or a document.")
    given = resources.reachable(workspace.store, workspace.actor, document_ids)
    if {document.id for document in given if document.kind == "document"} != set(document_ids):
        raise not_found("document")
    given += (
        resources.inside(workspace.store, workspace.actor, named.id)
        if named and named.kind == "collection"
        else filter(None, [named])
    )
    return sorted({d.id: d for d in given}.values(), key=lambda document: (document.created_at, document.id))


def set_access(workspace: Workspace, resource_id: str, access: AccessList | None) -> Reached:
    resources.require(workspace.store, workspace.actor, resource_id, None, "own")
    _must_name_users(workspace, access or {})
    resources.amend(workspace.store, resource_id, access=access)
    audit.record(
        workspace.store, workspace.user, "set_access", resource_id, access=None if access is None else dict(access)
    )
    return _as_it_now_is(workspace, resource_id)


def classify(workspace: Workspace, resource_id: str, classification: Classification) -> Reached:
    """To lower it can let a document out to a model, so that takes an admin."""
    store, actor = workspace.store, workspace.actor
    resources.require(store, actor, resource_id, None, "write")
    if strictest([classification, resources.load(store, [resource_id])[resource_id].classification]) != classification:
        actor.must_be("admin")
    resources.amend(store, resource_id, classification=classification)
    audit.record(store, workspace.user, "classify", resource_id, classification=classification)
    return resources.require(store, actor, resource_id, None)


def _as_it_now_is(workspace: Workspace, resource_id: str) -> Reached:
    """Even if the user has just shut themselves out of it."""
    as_operator = workspace.actor.model_copy(update={"is_operator": True})
    return resources.require(workspace.store, as_operator, resource_id, None)


def _at_least(workspace: Workspace, document: Reached, filing: Filing) -> None:
    own = resources.load(workspace.store, [document.id])[document.id].classification
    resources.amend(workspace.store, document.id, classification=strictest([own, filing.classification]))
    if filing.paid_source and filing.paid_source not in document.paid_sources:
        resources.require(workspace.store, workspace.actor, document.id, "document", "own")  # It shuts others out.
        resources.note_paid_source(workspace.store, document.id, filing.paid_source)


def _keep(workspace: Workspace, document: Resource, file: Incoming) -> str:
    """The same bytes again make no new version."""
    store = workspace.holding_for(document.id).store
    content, mine = store.put(file.read()), {"principal": store.principal, "id": document.id}

    def work(connection: Connection) -> None:
        if not document.version:
            add_once(connection, table, [resources.row_of(store, document)])
        changed = update(table).filter_by(**mine).where(table.c.content.is_distinct_from(content))
        if connection.execute(changed.values(version=table.c.version + 1, content=content)).rowcount:
            version = connection.scalar(select(table.c.version).filter_by(**mine))
            row = {"document": document.id, "version": version, "content": content, "size": file.size}
            row |= {"principal": store.principal, "user": workspace.user, "created_at": datetime.now(UTC)}
            add_once(connection, versions, [row])
            audit.append(connection, store, workspace.user, "upload", document.id, "done", version=version)

    store.transact(work)
    return document.id


def must_fit(names: Collection[str]) -> None:
    if len(names) > MAX_FILES:
        raise TieoutError(f"A collection may hold {MAX_FILES:,} documents. Begin another.")


def checked_name(file: Incoming) -> str:
    name = _label(file.name)
    if file.size > MAX_FILE_BYTES:
        raise TieoutError(f"{name} is over {MAX_FILE_BYTES >> 20} MB. Split it.", code="too_large")
    return name


def _label(written: str) -> str:
    """A name is only ever shown. It is kept from looking like a path out of anything, for whoever saves it."""
    plain = re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", storable(written)))
    name = "/".join(part for part in map(str.strip, re.split(r"[/\\]", plain)) if part.strip("."))
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise TieoutError(f"A name must have from 1 to {MAX_NAME_CHARACTERS} characters. Rename it.")
    return name


def _must_name_users(workspace: Workspace, access: AccessList) -> None:
    known = {EVERYONE, *(user.name for user in list_users(workspace.store))}
    if unknown := sorted(name for name in access if name not in known and not name.startswith("role:")):
        raise TieoutError(f"There is no user {unknown[0]}. Name a user, role:ROLE or {EVERYONE}.")
