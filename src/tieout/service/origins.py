"""A run's copies of the user's files, and whether the files are still as they were."""

import socket
from collections.abc import Sequence
from pathlib import Path

from pydantic import JsonValue

from tieout.library.uploads import changes_since, upload
from tieout.runtime.control import Revision, revised
from tieout.runtime.journal import Journal
from tieout.runtime.plan import Origin, Plan
from tieout.service.files import resolved
from tieout.store.database import Store

STALE_DATA = "stale_data"
_MOST_NAMED = 3


def copied(store: Store, paths: Sequence[Path]) -> Origin:
    whole = [resolved(path) for path in paths]
    return Origin(upload=upload(store, whole), host=socket.gethostname(), paths=tuple(map(str, whole)))


def staleness(store: Store, plan: Plan) -> str | None:
    """What has changed, in a clause. Files that are on another machine cannot be looked at."""
    found = [c for o in _at_hand(plan) for c in changes_since(store, o.upload, [Path(path) for path in o.paths])]
    more = [f"and {len(found) - _MOST_NAMED} more"] * (len(found) > _MOST_NAMED)
    return ", ".join([*found[:_MOST_NAMED], *more]) or None


def with_current_files(journal: Journal, plan: Plan) -> Revision:
    """Each node that was given a changed upload is given the new one."""
    renewed = {old: copied(journal.store, [Path(path) for path in old.paths]) for old in _at_hand(plan)}
    uploads: dict[str, JsonValue] = {old.upload: new.upload for old, new in renewed.items() if new.upload != old.upload}
    params = {
        node.id: node.params | changed
        for node in plan.nodes
        if (changed := {k: uploads[v] for k, v in node.params.items() if isinstance(v, str) and v in uploads})
    }
    origins = tuple(renewed.get(origin, origin) for origin in plan.origins)
    return revised(journal, plan.model_copy(update={"origins": origins}), params)


def _at_hand(plan: Plan) -> list[Origin]:
    # A laptop's name can change with its network, so paths that are all here count too.
    return [o for o in plan.origins if o.host == socket.gethostname() or all(Path(p).exists() for p in o.paths)]
