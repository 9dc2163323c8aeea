"""Users, their roles, and the tokens by which they are known."""

import hashlib
import re
import secrets
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import bindparam, select, update

from tieout.errors import TieoutError
from tieout.policy.errors import denied
from tieout.policy.tenants import NAME, TenantSettings, add_tenant, settings_of
from tieout.store.database import Store
from tieout.store.tables import Moment, with_zone
from tieout.store.team_tables import tenants, tokens, users

Role = Literal["analyst", "reviewer", "admin"]
REVIEWERS: tuple[Role, ...] = ("reviewer", "admin")
EVERYONE = "everyone"
_PREFIX = "tieout_"  # So that a scanner for leaked secrets can be taught to find it.
_BEARER = (
    select(users, tenants.c.settings, tokens.c.expires_at)
    .join_from(tokens, users, (tokens.c.principal == users.c.principal) & (tokens.c.user == users.c.name))
    .join(tenants, tenants.c.name == users.c.principal)
    .where(tokens.c.hash == bindparam("digest"), tokens.c.revoked_at.is_(None), users.c.is_active)
)


class User(BaseModel, frozen=True):
    name: str
    role: Role
    grants: tuple[str, ...] = Field(default=(), description="The paid sources that are open to them.")
    is_active: bool = True


class Actor(User, frozen=True):
    tenant: str
    settings: TenantSettings
    is_operator: bool = Field(default=False, description="Has no token, but has the database, so nothing is hidden.")

    def must_be(self, *roles: Role) -> None:
        if self.role not in roles:
            raise denied(f"This needs the role {' or '.join(roles)}, and yours is {self.role}.")


class Token(BaseModel, frozen=True):
    id: str
    user: str
    created_at: Moment
    expires_at: Moment | None
    revoked_at: Moment | None = None
    secret: str | None = Field(default=None, description="Shown once, when it is issued. Only its hash is stored.")


def plain_name(written: str) -> str:
    if not re.fullmatch(NAME, name := written.strip().lower()) or name == EVERYONE:
        raise TieoutError(f"{written!r} cannot be a name. Use up to 100 letters, digits and . _ @ + -, and no space.")
    return name


def operator(store: Store, name: str) -> Actor:
    return Actor(name=name, role="admin", tenant=store.principal, settings=settings_of(store), is_operator=True)


def authenticate(store: Store, secret: str) -> Actor:
    """Of any tenant."""
    return holder_of(store, digest_of(secret))


def holder_of(store: Store, token_hash: str) -> Actor:
    for row in store.rows(_BEARER, digest=token_hash):
        if row.expires_at is None or with_zone(row.expires_at) > datetime.now(UTC):
            return Actor(**row._asdict(), tenant=row.principal)
    raise TieoutError("The token is unknown, expired or revoked. Ask an admin for a new one.", code="unauthenticated")


def as_user(store: Store, name: str) -> Actor:
    """With the rights that they have now, for work that is done on their behalf."""
    if not (user := next((user for user in list_users(store, name) if user.is_active), None)):
        raise denied(f"{name} is no longer a user, so nothing is done on their behalf.")
    return Actor(**dict(user), tenant=store.principal, settings=settings_of(store))


def list_users(store: Store, name: str | None = None) -> list[User]:
    query = select(users).filter_by(principal=store.principal, **({"name": name} if name else {}))
    return [User(**row._asdict()) for row in store.rows(query.order_by(users.c.name))]


def is_alone(store: Store) -> bool:
    return sum(user.is_active for user in list_users(store)) <= 1


def add_user(store: Store, name: str, role: Role) -> User:
    settings_of(store)
    if list_users(store, name):
        raise TieoutError(f"{name} is a user already. Change them with: tieout admin user set {name}", code="conflict")
    add_tenant(store)
    store.add_once(users, **User(name=name, role=role).model_dump(mode="json"))
    return user_named(store, name)


def change_user(
    store: Store, name: str, role: Role | None, grants: Collection[str] | None, active: bool | None
) -> User:
    """A user is never deleted, so that a newcomer of the same name cannot come into their documents."""
    user_named(store, name)
    if unknown := sorted(set(grants or ()) - settings_of(store).paid_sources.keys()):
        raise TieoutError(
            f"{unknown[0]!r} is not one of the tenant's paid_sources. Set it with: tieout admin tenant set"
        )
    given = {"role": role, "grants": None if grants is None else sorted(grants), "is_active": active}
    if changes := {key: value for key, value in given.items() if value is not None}:
        store.write(update(users).filter_by(principal=store.principal, name=name).values(changes))
    return user_named(store, name)


def user_named(store: Store, name: str) -> User:
    if not (found := list_users(store, name)):
        raise TieoutError(f"The tenant {store.principal} has no user {name!r}. List them with: tieout admin user list")
    return found[0]


def issue_token(store: Store, name: str, days: float | None) -> Token:
    if not user_named(store, name).is_active:
        raise TieoutError(f"{name} is not active. First: tieout admin user set {name} --active")
    secret, now = f"{_PREFIX}{secrets.token_urlsafe(32)}", datetime.now(UTC)
    token = Token(
        id=secrets.token_hex(6), user=name, created_at=now, expires_at=now + timedelta(days=days) if days else None
    )
    store.add_once(tokens, hash=digest_of(secret), **token.model_dump(exclude={"secret"}))
    return token.model_copy(update={"secret": secret})


def list_tokens(store: Store) -> list[Token]:
    query = select(tokens).filter_by(principal=store.principal).order_by(tokens.c.created_at)
    return [Token(**row._asdict()) for row in store.rows(query)]


def revoke_token(store: Store, token_id: str) -> Token:
    mine = update(tokens).filter_by(principal=store.principal, id=token_id, revoked_at=None)
    store.write(mine.values(revoked_at=datetime.now(UTC)))
    if not (token := next((token for token in list_tokens(store) if token.id == token_id), None)):
        raise TieoutError("There is no token with that id. List them with: tieout admin token list")
    return token


def digest_of(secret: str) -> str:
    """A secret here has 256 random bits, so it needs no salt or slow hash."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
