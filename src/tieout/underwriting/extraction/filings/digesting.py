"""All that the rules read from each filing, read once: a later run, or a re-reading, finds it kept."""

from pydantic import BaseModel

from tieout.checking.mentions import mentions_in_document
from tieout.evidence.document import Document
from tieout.library.library import Collection
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.reading import filing_statements
from tieout.underwriting.extraction.filings.standing import is_read_as_a_filing
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.profiling import profile_all
from tieout.underwriting.extraction.statements import Statement, room_currency


class Filed(BaseModel, frozen=True):
    statements: tuple[Statement, ...]
    values: tuple[float, ...]  # Of every figure in it.


class _Setting(BaseModel, frozen=True):
    profile: Profile
    currency: str


def filings_in(collection: Collection) -> dict[str, Filed]:
    def read() -> dict[str, Filed]:
        profiles = collection.view(profile_all)
        currency = room_currency(list(profiles.values()))
        filings = [d for d in collection.documents if d.blocks and is_read_as_a_filing(profiles[d.file], profiles)]
        jobs = [(d, _Setting(profile=profiles[d.file], currency=currency).model_dump_json()) for d in filings]
        digests = collection.digests.of(_filed, jobs)
        return {d.file: Filed.model_validate_json(digest) for d, digest in zip(filings, digests, strict=True)}

    return collection.once(filings_in, read)


def _filed(document: Document, given: str) -> bytes:
    setting, mentions = _Setting.model_validate_json(given), mentions_in_document(document)
    statements = filing_statements(Filing(document, setting.profile, mentions, setting.currency))
    values = sorted({mention.figure.value for mention in mentions})
    return Filed(statements=tuple(statements), values=tuple(values)).model_dump_json().encode()
