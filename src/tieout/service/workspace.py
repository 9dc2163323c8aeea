"""Where state lives, and who is using it."""

import getpass
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs
from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL

from tieout.errors import TieoutError
from tieout.models.replies import storable
from tieout.policy.people import Actor, authenticate, operator
from tieout.store.database import LOCAL_OWNER, Store, open_store

if TYPE_CHECKING:
    from tieout.runtime.cluster.client import Cluster
    from tieout.web.client import Web

WebOf = Callable[[Store], "Web"]
DATABASE_FILE = "tieout.db"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # As in a container whose user has only a number.
        return LOCAL_OWNER


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("tieout", appauthor=False))
    database_url: str | None = None
    user: str = Field(default_factory=_login_name)
    token: SecretStr | None = None
    passwords: SecretStr | None = None  # One to a line.
    temporal_address: str | None = None
    task_queue: str = "tieout"


@dataclass(frozen=True)
class Workspace:
    """One person's view of their tenant's state."""

    home: Path
    store: Store
    actor: Actor
    settings: Settings
    web: WebOf | None = None  # In place of the real one.
    passwords: Sequence[str] = field(default=(), repr=False)  # For locked PDFs. They are never stored.

    @property
    def user(self) -> str:
        return self.actor.name

    def holding_for(self, holder: str) -> "Workspace":
        """What is stored through it is kept for as long as that run or document is."""
        return replace(self, store=replace(self.store, holder=holder))

    def as_(self, actor: Actor) -> "Workspace":
        return replace(self, store=replace(self.store, principal=actor.tenant), actor=actor)

    @property
    def cluster(self) -> "Cluster | None":
        """None if runs are to be driven in this process."""
        if not self.settings.temporal_address:
            return None
        if self.store.engine.dialect.name != "postgresql":
            raise TieoutError(
                "Workers need PostgreSQL. Set TIEOUT_DATABASE_URL to it, or unset TIEOUT_TEMPORAL_ADDRESS."
            )
        try:
            from tieout.runtime.cluster.client import Cluster
        except ImportError as error:
            raise TieoutError("Temporal needs the extra `cluster`. Install it: pip install '.[cluster]'") from error
        return Cluster(self.settings.temporal_address, self.settings.task_queue)


def actor_in(store: Store, settings: Settings) -> Actor:
    if settings.token:
        return authenticate(store, settings.token.get_secret_value().strip())
    return operator(store, storable(settings.user)[:200])


@contextmanager
def open_workspace(
    tenant: str | None = None, settings: Settings | None = None, *, passwords: str | Iterable[str] | None = None
) -> Iterator[Workspace]:
    """As the operator of `tenant`, if one is named. Else as the user of `TIEOUT_TOKEN`, or the local owner."""
    settings = settings or Settings()
    home = settings.home.expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds copies of confidential documents.
    except OSError as error:
        raise TieoutError(
            f"{home} cannot be created ({error.strerror}). Set TIEOUT_HOME to a folder that can."
        ) from error
    url = settings.database_url or URL.create("sqlite", database=str(home / DATABASE_FILE))
    with open_store(url, tenant or LOCAL_OWNER) as store:
        actor = actor_in(store, settings.model_copy(update={"token": None}) if tenant else settings)
        given = (passwords,) if isinstance(passwords, str) else tuple(passwords or ())
        known = (*given, *(settings.passwords.get_secret_value().splitlines() if settings.passwords else ()))
        yield Workspace(home, replace(store, principal=actor.tenant), actor, settings, passwords=known)
