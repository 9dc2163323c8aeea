"""Web settings as a user gives them: by argument or environment variable."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tieout.errors import TieoutError
from tieout.web.hosts import plain_host

ProviderName = Literal["brave", "searxng", "ddgs"]


def _listed(given: object) -> object:
    return [item.strip().lower() for item in given.split(",") if item.strip()] if isinstance(given, str) else given


def _host(written: str) -> str:
    if not (host := plain_host(written)):
        raise ValueError("Each host should be a name or an address, with no scheme, port, path or wildcard")
    return host


def _base_url(written: str) -> str:
    return str(HttpUrl(written)).rstrip("/")


def _fit_for_a_header(key: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[!-~]+", key.get_secret_value()):
        raise ValueError("A key should hold no space, line break or character outside ASCII")
    return key


_BaseUrl = Annotated[str, AfterValidator(_base_url)]
_Key = Annotated[SecretStr, AfterValidator(_fit_for_a_header)]


class WebSettings(BaseSettings):
    """Each setting that is left out is read from its variable: `web_pause` from `TIEOUT_WEB_PAUSE`, and so on."""

    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True, frozen=True)

    search_providers: Annotated[tuple[ProviderName, ...], NoDecode, BeforeValidator(_listed)] = Field(
        default=(), description="The providers to try, in order. By default, those that are set up and then ddgs."
    )
    searxng_url: _BaseUrl | None = Field(default=None, description="A SearXNG instance that has JSON turned on.")
    brave_api_key: _Key | None = Field(default=None, description="A key for the Brave Search API.")
    brave_url: _BaseUrl = Field(default="https://api.search.brave.com", description="Where Brave is asked.")
    openalex_api_key: _Key | None = Field(default=None, description="Raises OpenAlex's daily allowance.")
    openalex_url: _BaseUrl = Field(default="https://api.openalex.org", description="Where papers are looked up.")
    doi_url: _BaseUrl = Field(default="https://doi.org", description="Asked about a DOI that OpenAlex lacks.")
    allowed_hosts: Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], NoDecode, BeforeValidator(_listed)] = (
        Field(default=(), description="Hosts that may be fetched although their address is not public.")
    )
    web_pause: float = Field(default=1, ge=0, le=600, description="Seconds between requests to one host or provider.")
    web_timeout: float = Field(default=30, gt=0, le=3600, description="Seconds for one download, with its redirects.")
    web_max_bytes: int = Field(default=30_000_000, gt=0, description="The largest page, once it is decompressed.")
    web_max_redirects: int = Field(default=5, ge=0, le=20, description="Redirects followed for one page.")
    web_contact: str | None = Field(
        default=None, pattern=r"^[!-~][ -~]*$", description="An e-mail address for the User-Agent. Some sites ask it."
    )

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name, reason = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
            raise TieoutError(
                f"The setting {name} (TIEOUT_{name.upper()}) cannot be used. {reason}. Correct it."
            ) from None  # The cause repeats the value, which may be a key.
        for provider in self.search_providers:
            if variable := self._missing_for(provider):
                raise TieoutError(f"TIEOUT_SEARCH_PROVIDERS names {provider}, which needs {variable}. Set it.")

    @property
    def providers(self) -> tuple[ProviderName, ...]:
        """The general search providers, in the order in which they are tried."""
        usual: tuple[ProviderName, ...] = ("brave", "searxng", "ddgs")
        return tuple(name for name in dict.fromkeys(self.search_providers or usual) if not self._missing_for(name))

    def _missing_for(self, provider: ProviderName) -> str | None:
        if provider == "brave" and not self.brave_api_key:
            return "TIEOUT_BRAVE_API_KEY"
        return "TIEOUT_SEARXNG_URL" if provider == "searxng" and not self.searxng_url else None
