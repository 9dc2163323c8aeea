"""Where state lives, and the one registry of agents and tools."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL

from tieout.errors import TieoutError
from tieout.library.library import Library
from tieout.runtime.agent import Agent
from tieout.runtime.loop import Registry
from tieout.store.database import LOCAL_OWNER, Store, open_store
from tieout.tools import shared_tools

DATABASE_FILE = "tieout.db"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("tieout", appauthor=False))
    database_url: str | None = None


@dataclass(frozen=True)
class Workspace:
    """One principal's view of the product's state."""

    home: Path
    store: Store
    library: Library

    def registry(self, workflow: str | None = None) -> Registry:
        """What one workflow needs, or all of them. Each is slow to import, so only those asked for are."""
        agents, tools = dict[str, Agent[Any]](), shared_tools(self.library)
        if workflow != "review":
            from tieout.tools.web import web_tools
            from tieout.web.client import Web

            tools += web_tools(Web(self.store), self.library)
        if workflow in (None, "underwriting"):
            from tieout.underwriting import workflow as underwriting

            agents |= underwriting.AGENTS
            tools += underwriting.underwriting_tools(self.library, self.store)
        if workflow in (None, "research"):
            from tieout.researching import workflow as research

            agents |= research.AGENTS
            tools += research.research_tools(self.library, self.store)
        if workflow in (None, "review"):
            from tieout.review import workflow as review

            agents |= review.AGENTS
            tools += review.review_tools(self.library)
        return Registry(agents, {tool.name: tool for tool in tools})


@contextmanager
def open_workspace(principal: str = LOCAL_OWNER) -> Iterator[Workspace]:
    settings = Settings()
    home = settings.home.expanduser().resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds copies of confidential documents.
    except OSError as error:
        raise TieoutError(
            f"{home} cannot be created ({error.strerror}). Set TIEOUT_HOME to a folder that can."
        ) from error
    url = settings.database_url or URL.create("sqlite", database=str(home / DATABASE_FILE))
    with open_store(url, principal) as store:
        yield Workspace(home, store, Library(store))
