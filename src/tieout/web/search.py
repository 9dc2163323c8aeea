"""A search of the web: what is asked, what is found, and how each provider fared."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from tieout.web.hosts import host_of, plain_host


def _domain(written: str) -> str:
    """People and models also write a domain as a URL or a wildcard."""
    bare = written.strip()
    if not (domain := host_of(bare) or plain_host(bare.lstrip("*.").rstrip("/"))):
        raise ValueError(f"{written!r} is not a domain. Write it as example.com.")
    return domain


_Domains = tuple[Annotated[str, AfterValidator(_domain)], ...]


class WebQuery(BaseModel, frozen=True, extra="forbid", str_strip_whitespace=True):
    query: str = Field(min_length=1, max_length=400, description="The words to search for.")
    top: int = Field(default=8, ge=1, le=30, description="The most hits to return.")
    domains: _Domains = Field(default=(), description="Only these domains and the hosts under them, such as sec.gov.")
    exclude_domains: _Domains = Field(default=(), description="None of these domains, nor the hosts under them.")
    after: date | None = Field(default=None, description="Published on or after this day. Undated hits are kept.")
    before: date | None = Field(default=None, description="Published on or before this day. Undated hits are kept.")
    source_type: Literal["any", "official", "paper", "press"] = Field(
        default="any", description="`official` is governments, regulators, exchanges and standards bodies."
    )

    @model_validator(mode="after")
    def _spans_a_day(self) -> Self:
        if self.after and self.before and self.after > self.before:
            raise ValueError("`after` is later than `before`. Swap them.")
        return self


class WebHit(BaseModel, frozen=True):
    url: str
    title: str
    snippet: str = Field(description="The provider's words, which are a lead and never evidence.")
    published: date | None = None
    doi: str | None = None
    provider: str


class Attempt(BaseModel, frozen=True):
    provider: str
    outcome: Literal["found", "empty", "failed"]
    detail: str = Field(default="", description="A plain clause that holds nothing a server wrote.")


class Searched(BaseModel, frozen=True):
    hits: tuple[WebHit, ...]
    attempts: tuple[Attempt, ...]

    @property
    def failed(self) -> bool:
        """No provider answered, so the lack of hits says nothing about the web."""
        return all(attempt.outcome == "failed" for attempt in self.attempts)
