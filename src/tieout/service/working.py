"""Being one of the workers."""

import asyncio
from collections.abc import Callable
from importlib import import_module

from tieout.errors import TieoutError
from tieout.service.registry import registry_for, registry_of
from tieout.service.workspace import Workspace


def work(workspace: Workspace, slots: int, on_ready: Callable[[], None]) -> None:
    if not (cluster := workspace.cluster):
        raise TieoutError("A worker needs TIEOUT_TEMPORAL_ADDRESS, and TIEOUT_DATABASE_URL on PostgreSQL. Set both.")
    from tieout.runtime.cluster.worker import serve

    # Seconds of imports, which would otherwise fall on the first run and hold up every node beside it.
    registry_of(workspace.store)
    import_module("tieout.models.providers")
    asyncio.run(serve(cluster, workspace.store, registry_for, slots, on_ready))
