"""Doing a write once, however often and however many at a time ask for it with one key."""

import secrets
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from pydantic import BaseModel, JsonValue
from sqlalchemy import delete, select, update

from tieout.policy.approvals import APPROVAL
from tieout.policy.errors import conflict, not_found
from tieout.policy.people import Actor, digest_of
from tieout.policy.resources import reachable
from tieout.store.database import Store, hash_of
from tieout.store.team_tables import writes

Result = TypeVar("Result", bound=BaseModel)
Work = Callable[[str], tuple[Result, tuple[str, ...]]]
"""From a seed for the ids of what it makes, to its result and the resources and approvals that this speaks of."""
KEPT_FOR = timedelta(days=30)
_ABANDONED_AFTER = timedelta(minutes=10)
_PATIENCE_SECONDS, _POLL_SECONDS = 60, 0.05


def once(
    store: Store, actor: Actor, key: str | None, asked: JsonValue, shape: type[Result], work: Work[Result]
) -> Result:
    """A key is one user's own. A refusal is not kept, so the same key may be tried again once its cause is mended."""
    seed = secrets.token_hex(16)
    if key is None:
        return work(seed)[0]
    mine = {"principal": store.principal, "user": actor.name, "key": digest_of(key)}
    digest, deadline = hash_of(asked), time.monotonic() + _PATIENCE_SECONDS
    claim = secrets.token_hex(8)
    while True:
        if not (rows := store.rows(select(writes).filter_by(**mine))):
            store.add_once(writes, **mine, request=digest, seed=seed, claim=claim, claimed_at=datetime.now(UTC))
            continue
        [row] = rows
        if row.request != digest:
            raise conflict("That idempotency key was used for another request. Give each request a key of its own.")
        if row.subjects is not None:
            spoken_of = {subject for subject in row.subjects if not subject.startswith(APPROVAL)}
            if row.result is None or len(reachable(store, actor, spoken_of)) < len(spoken_of):
                raise not_found("resource")
            return shape.model_validate(row.result)
        if row.claim == claim:
            break
        # If its process died, the work is taken up with the same seed, and so finds whatever that had made.
        abandoned = update(writes).filter_by(**mine).where(writes.c.claimed_at < datetime.now(UTC) - _ABANDONED_AFTER)
        if not store.write(abandoned.values(claim=claim, claimed_at=datetime.now(UTC))):
            if time.monotonic() > deadline:
                raise conflict("The first request with that idempotency key is still being worked on. Try again later.")
            time.sleep(_POLL_SECONDS)
    try:
        result, subjects = work(row.seed)
    except BaseException:
        store.write(delete(writes).filter_by(**mine, claim=claim))
        raise
    store.write(update(writes).filter_by(**mine).values(result=result.model_dump(mode="json"), subjects=subjects))
    return result
