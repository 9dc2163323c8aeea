"""A browser's sign-in. It has a secret of its own, so that no cookie holds a token, and it ends when its token does."""

import hmac
import secrets
from datetime import UTC, datetime, timedelta

from sqlalchemy import bindparam, delete, select

from tieout.errors import TieoutError
from tieout.policy import audit
from tieout.policy.people import Actor, authenticate, digest_of, holder_of
from tieout.store.database import Store
from tieout.store.tables import with_zone
from tieout.store.team_tables import sessions

LASTS = timedelta(hours=12)
_BY_HASH = select(sessions).filter_by(hash=bindparam("digest"))


def begin(store: Store, token: str) -> str:
    """Its secret."""
    actor, secret, now = authenticate(store, token), secrets.token_urlsafe(32), datetime.now(UTC)
    theirs = Store(store.engine, actor.tenant)
    theirs.write(delete(sessions).where(sessions.c.expires_at < now))
    theirs.add_once(sessions, hash=digest_of(secret), token_hash=digest_of(token), expires_at=now + LASTS)
    audit.record(theirs, actor.name, "sign_in", None)
    return secret


def actor_of(store: Store, secret: str) -> Actor:
    for row in store.rows(_BY_HASH, digest=digest_of(secret)):
        if with_zone(row.expires_at) > datetime.now(UTC):
            return holder_of(store, row.token_hash)
    raise TieoutError(
        "You are signed out. Sign in again in another tab, and then try again here.", code="unauthenticated"
    )


def end(store: Store, secret: str) -> None:
    store.write(delete(sessions).filter_by(hash=digest_of(secret)))


def form_token(secret: str) -> str:
    """What a form must carry, to show that it came from a page of this session."""
    return hmac.digest(secret.encode(errors="replace"), b"form", "sha256").hex()
