"""A run's copies of the user's files, and whether the files are still as they were."""

import socket
from collections.abc import Sequence
from pathlib import Path

from pydantic import JsonValue

from tieout.library.uploads import Uploaded, changes_since, files_in, upload, upload_of
from tieout.policy.resources import Resource, load
from tieout.runtime.control import Revision, revised
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Origin, Plan
from tieout.service.files import resolved
from tieout.service.workspace import Workspace
from tieout.store.database import Store

STALE_DATA = "stale_data"
_MOST_NAMED = 3


def copied(workspace: Workspace, paths: Sequence[Path]) -> Origin:
    whole = [resolved(path) for path in paths]
    return Origin(
        upload=upload(workspace.store, whole, workspace.passwords),
        host=socket.gethostname(),
        paths=tuple(map(str, whole)),
    )


def staleness(store: Store, plan: Plan) -> str | None:
    """What has changed, in a clause. Files that are on another machine cannot be looked at."""
    found = [change for origin in _at_hand(plan) for change in _changes(store, origin)]
    more = [f"and {len(found) - _MOST_NAMED} more"] * (len(found) > _MOST_NAMED)
    return ", ".join([*found[:_MOST_NAMED], *more]) or None


def with_current_files(journal: Journal, plan: Plan) -> Revision:
    """Each node that was given a changed upload is given the new one."""
    renewed = {old: _renewed(journal.store, old) for old in _at_hand(plan)}
    uploads: dict[str, JsonValue] = {old.upload: new.upload for old, new in renewed.items() if new.upload != old.upload}
    params = {
        node.id: node.params | changed
        for node in plan.nodes
        if (changed := {k: uploads[v] for k, v in node.params.items() if isinstance(v, str) and v in uploads})
    }
    origins = tuple(renewed.get(origin, origin) for origin in plan.origins)
    return revised(journal, plan.model_copy(update={"origins": origins}), params)


def kept(store: Store, documents: Sequence[Resource]) -> Origin:
    return Origin(upload=upload_of(store, as_files(documents)))


def as_files(documents: Sequence[Resource]) -> list[Uploaded]:
    """At their latest versions. Of two with one name, the later is put in a folder named for its id."""
    files: dict[str, Uploaded] = {}
    for document in documents:
        name = document.name if document.name not in files else f"{document.id}/{document.name}"
        files[name] = Uploaded(name=name, content=document.content, document=document.id)
    return [files[name] for name in sorted(files)]


def _changes(store: Store, origin: Origin) -> list[str]:
    if origin.host:
        return changes_since(store, origin.upload, [Path(path) for path in origin.paths])
    then = files_in(store, origin.upload)
    return [f"{old.name} has a new version" for old, new in zip(then, _latest(store, then), strict=True) if old != new]


def _renewed(store: Store, origin: Origin) -> Origin:
    if origin.host:
        again = upload(store, [Path(path) for path in origin.paths], earlier=files_in(store, origin.upload))
        return origin.model_copy(update={"upload": again, "host": socket.gethostname()})
    return Origin(upload=upload_of(store, _latest(store, files_in(store, origin.upload))))


def _latest(store: Store, files: Sequence[Uploaded]) -> list[Uploaded]:
    now = load(store, [file.document for file in files if file.document])
    return [f.model_copy(update={"content": now[f.document].content}) if f.document in now else f for f in files]


def _at_hand(plan: Plan) -> list[Origin]:
    # A laptop's name can change with its network, so paths that are all here count too.
    return [o for o in plan.origins if o.host == socket.gethostname() or all(Path(p).exists() for p in o.paths)]
