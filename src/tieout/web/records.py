"""Checking a DOI against the public record."""

from functools import partial
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, Field

from tieout.web.papers import PaperRecord, dois_in, same_title
from tieout.web.providers import ProviderFailed, ask, openalex
from tieout.web.transport import Transport

_LONGEST_DOI = 500  # Characters.


class _Handle(BaseModel):
    code: int = Field(alias="responseCode")


def record_of(written: str, title: str | None, transport: Transport) -> PaperRecord:
    doi = next(iter(dois_in(written)), "")
    if not doi or len(doi) > _LONGEST_DOI or ".." in doi.split("/"):  # In a URL, that would name another path.
        return PaperRecord(doi=written, status="not_found", detail="it is not a well-formed DOI")
    try:
        work = openalex.work_with(doi, transport)
    except ProviderFailed as failure:
        if failure.status == httpx2.codes.NOT_FOUND:
            return _uncatalogued(doi, transport)
        return PaperRecord(doi=doi, status="unchecked", detail=f"OpenAlex could not be asked: {failure}")
    record = partial(PaperRecord, doi=doi, title=work.title or None, published=work.publication_date)
    if title and work.title and not same_title(title, work.title):
        if not work.is_retracted:
            return record(status="mismatch", detail="OpenAlex records another title under this DOI")
        return record(status="retracted", detail="OpenAlex records it as retracted, and under another title")
    if work.is_retracted:
        return record(status="retracted", detail="OpenAlex records it as retracted")
    if title and not work.title:
        return record(status="unchecked", detail="OpenAlex records the DOI, but no title to compare")
    return record(status="confirmed", detail=f"OpenAlex records the DOI{' with this title' if title else ''}")


def _uncatalogued(doi: str, transport: Transport) -> PaperRecord:
    """OpenAlex lacks some real DOIs, such as the newest. Only the DOI system can say that one does not exist."""
    try:
        ask(transport, httpx2.URL(f"{transport.settings.doi_url}/api/handles/{quote(doi)}"), _Handle)
    except ProviderFailed as failure:
        if failure.status == httpx2.codes.NOT_FOUND:
            return PaperRecord(doi=doi, status="not_found", detail="no such DOI is registered")
        detail = f"OpenAlex has no record of it, and the DOI registry could not be asked: {failure}"
        return PaperRecord(doi=doi, status="unchecked", detail=detail)
    return PaperRecord(doi=doi, status="unchecked", detail="the DOI is registered, but OpenAlex has no record of it")
