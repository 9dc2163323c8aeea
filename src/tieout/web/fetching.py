"""What a fetch gives: a stored snapshot, or the reason why there is none."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, Field

FetchFault = Literal[
    "bad_url", "refused", "robots", "dead", "unreachable", "too_large", "timeout", "redirects", "unsupported"
]


class Snapshot(BaseModel, frozen=True):
    url: str = Field(description="As it was asked for.")
    final_url: str = Field(description="After redirects. This is whose page it is.")
    title: str = Field(description="The page's own, or else the last part of its URL.")
    published: date | None = Field(description="Only if the page states it.")
    fetched_at: datetime
    content: str = Field(description="The hash of its bytes in the store. Text is stored as UTF-8.")
    suffix: str = Field(description="What `read_file` should read it as.")
    canonical: str | None = Field(default=None, description="The page's own claim, which may name any site.")
    doi: str | None = Field(default=None, description="The page's own, not one that it cites.")
    cached: bool = False


class FetchError(Exception):
    """`message` is a plain clause fit for a report, and holds nothing that a server wrote."""

    def __init__(self, code: FetchFault, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message
