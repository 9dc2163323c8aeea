"""The tool that settles the ledger, and those through which other agents read it."""

from functools import lru_cache

from pydantic import BaseModel, Field

from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.runtime.actions import Failure
from tieout.store.database import Store
from tieout.tools.documents import open_collection
from tieout.underwriting.extraction.corrections import corrected
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.profiling import profile_all
from tieout.underwriting.extraction.settling import settle
from tieout.underwriting.extraction.tools import Statements, check_fields
from tieout.underwriting.mandate import Mandate
from tieout.underwriting.packet import Fact
from tieout.underwriting.wording import Words

UNKNOWN_LEDGER = {"not_found": "No ledger has that id."}


class Adoption(Statements, frozen=True):
    profiles: dict[str, Profile] | None = Field(default=None, description="By default, as the rules take each file.")
    planted: tuple[Evidence, ...] = ()
    mandate: Mandate


class StoredLedger(BaseModel, frozen=True):
    id: str
    ledger: Ledger


class FieldQuery(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    fields: tuple[str, ...]


class FieldAnswers(BaseModel, frozen=True):
    deal: dict[str, Fact]
    disputed: tuple[str, ...]


def adopt_facts(library: Library, store: Store, request: Adoption) -> StoredLedger:
    """Adopt one value for each field by authority, list the conflicts, and store the result as a ledger."""
    profiles = request.profiles or open_collection(library, request.collection).view(profile_all)
    is_chinese = 2 * sum(profile.in_chinese for profile in profiles.values()) > len(profiles)
    words = Words(request.mandate.language or ("zh" if is_chinese else "en"))
    ledger = settle(request.collection, request.statements, profiles, words)
    ledger = corrected(ledger.model_copy(update={"planted": request.planted, "mandate": request.mandate}))
    return StoredLedger(id=store.put(ledger.model_dump_json().encode()), ledger=ledger)


def query_schema(store: Store, request: FieldQuery) -> FieldAnswers:
    """Give the adopted value of each field that the room states, and say which are in conflict."""
    check_fields(request.fields)
    ledger = open_ledger(store, request.ledger)
    deal = {field: fact for field, fact in ledger.deal.items() if field in request.fields}
    return FieldAnswers(deal=deal, disputed=tuple(c.field for c in ledger.conflicts if c.field in deal))


@lru_cache(8)  # Each expert's tools open the same one, many times.
def open_ledger(store: Store, ledger_id: str) -> Ledger:
    try:
        return Ledger.model_validate_json(store.get(ledger_id))
    except KeyError:
        raise Failure("not_found", f"no ledger has the id {ledger_id}") from None
