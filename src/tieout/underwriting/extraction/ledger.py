"""The ledger: every stated value, the one adopted for each field, and the real conflicts between them."""

from pydantic import BaseModel, Field

from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Language
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.mandate import Mandate
from tieout.underwriting.packet import Conflict, Fact
from tieout.underwriting.wording import Words


class Ledger(BaseModel, frozen=True):
    collection: str
    profiles: dict[str, Profile]
    facts: tuple[Fact, ...]
    deal: dict[str, Fact]
    conflicts: tuple[Conflict, ...]
    evidence: dict[str, Evidence]
    planted: tuple[Evidence, ...] = ()  # Sentences that a model found to address the reviewer.
    language: Language = "en"  # Of the memo.
    mandate: Mandate = Field(default_factory=Mandate)
    as_read: dict[str, Fact | None] = {}  # What was adopted for each field that the analyst has corrected,
    settled: tuple[Conflict, ...] = ()  # and the conflicts that the corrections ended.

    @property
    def currency(self) -> str:
        """The one that the deal is modelled in."""
        sums = ("facility_amount", "investment_amount", "contract_value", "total_capex", "revenue")
        return next((fact.unit for name in sums if (fact := self.deal.get(name)) and fact.unit), "USD")

    def paper_of(self, fact: Fact) -> str:
        """What kind of paper states it, in English."""
        return "the analyst's correction" if fact.correction else self.profiles[fact.file].description

    @property
    def words(self) -> Words:
        return Words(self.language)

    def profile_of(self, quote: Evidence) -> Profile:
        """A web page has no more authority over the deal's papers than an e-mail has."""
        return Profile(file=quote.file, form="mail", subject="web") if quote.url else self.profiles[quote.file]

    @property
    def is_company_only(self) -> bool:
        """Whether the room holds a running company's filings, and no papers of a deal."""
        subjects = {profile.subject for profile in self.profiles.values()}
        return "filing" in subjects and not subjects & {"financing", "customer", "hardware", "site"}

    @property
    def named_facts(self) -> dict[str, Fact]:
        """Each adopted value by its field's name, and those that conflict with it as NAME_b and so on."""
        rivals = (zip("bcd", conflict.values[1:], strict=False) for conflict in self.conflicts)
        return self.deal | {f"{fact.field}_{letter}": fact for pairs in rivals for letter, fact in pairs}
