"""What each document states for each field: the ranker's best candidates, as facts with their quotes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from pydantic import BaseModel

from tieout.checking.language.cues import folded
from tieout.evidence import units
from tieout.evidence.document import Document
from tieout.evidence.numbers import tidy
from tieout.evidence.periods import Period
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentence_at
from tieout.underwriting.extraction.amendments import is_an_amendments_heading
from tieout.underwriting.extraction.fields import FieldSpec
from tieout.underwriting.extraction.forecasts import first_full_years
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import NAMED, Candidate
from tieout.underwriting.packet import Fact

_MOST_PER_DOCUMENT = 12


class Disclosure(BaseModel, frozen=True):
    """When a filing said something of one of its many facilities, contracts and sites, or of their total."""

    issued: date | None
    agreed: date | None = None  # When the facility was raised.
    is_news: bool = False  # Whether a release announces it, and so dates it roughly.
    revises: bool = False  # Whether its words tell of a change, such as an amendment.


class Statement(BaseModel, frozen=True):
    """A fact before the ledger has weighed it."""

    fact: Fact
    score: float
    quotes: tuple[Evidence, ...]
    period: Period | None = None
    approximate: bool = False
    repeats: int = 1  # How often its document gives the same value.
    support: int = 0  # How many other files the cross-check found it in.
    disclosure: Disclosure | None = None

    def changed(self, **changes: object) -> "Statement":
        """A copy in which the fact has these values."""
        return self.model_copy(update={"fact": self.fact.model_copy(update=changes)})


def stated(
    field: str, value: float | str, profile: Profile, quotes: Sequence[Evidence], score: float, **details: object
) -> Statement:
    fact = Fact.model_validate(
        {
            "field": field,
            "value": int(value) if isinstance(value, float) and value.is_integer() else value,
            "status": profile.status,
            "evidence": [quote.id for quote in quotes],
            "file": profile.file,
            "authority": profile.authority,
            "as_of": profile.dated and profile.dated.isoformat(),
            **details,
        }
    )
    return Statement(fact=fact, score=score, quotes=tuple(quotes))


def statements_in(
    spec: FieldSpec, document: Document, profile: Profile, found: list[Candidate], currency: str
) -> list[Statement]:
    """The document's values for the field, the best first. `currency` is the room's."""
    if spec.first_full_year:
        found = first_full_years(found)
    groups: defaultdict[object, list[Candidate]] = defaultdict(list)
    for candidate in sorted(found, key=lambda candidate: -candidate.score):
        groups[candidate.value, candidate.mention.figure.period if spec.periodic else None].append(candidate)
    results = [statement_of(spec, profile, group[0], len(group), currency) for group in groups.values()]
    if profile.form == "amendment":
        results = [s for s in results if is_an_amendments_heading(s.quotes[0].section)] or results
    results.sort(key=lambda s: (-(s.period.year if s.period else 0), -round(s.score, 2), -s.repeats))
    if profile.subject == "filing" and not spec.periodic and results[1:] and results[1].score >= results[0].score // 1:
        return []  # A filing speaks of many sites and fleets, and nothing says which one is meant.
    if not results and profile.subject in spec.home:
        results += _zero(spec, document, profile)
    return results[:_MOST_PER_DOCUMENT]


def statement_of(spec: FieldSpec, profile: Profile, candidate: Candidate, repeats: int, currency: str) -> Statement:
    figure = candidate.mention.figure
    period = figure.period if spec.periodic else None
    if period and spec.balance:
        period = Period(period.year, period.end)
    details = period_details(spec, period) | {
        "unit": unit_of(spec, figure.unit, profile.currency or currency),
        "precision": tidy(candidate.precision),
    }
    if not candidate.plausible:
        details["status"] = "implausible"
    value = figure.stated if spec.kind == "date" else candidate.value
    statement = stated(spec.name, value, profile, [candidate.mention.evidence()], candidate.score, **details)
    return statement.model_copy(update={"period": period, "approximate": figure.approximate, "repeats": repeats})


def period_details(spec: FieldSpec, period: Period | None) -> dict[str, object]:
    if not period:
        return {}
    months = None if spec.balance else period.months or 12
    return {"period": str(period), "months": months, "as_of": period.end and period.end.isoformat()}


def unit_of(spec: FieldSpec, written: str | None, usual: str) -> str | None:
    if spec.kind != "money":
        return spec.unit or ("%" if spec.kind == "percent" else None)
    if written == units.DOLLAR:
        return usual if usual in units.DOLLARS else "USD"
    return written or usual


def _zero(spec: FieldSpec, document: Document, profile: Profile) -> Iterator[Statement]:
    for number, block in enumerate(document.blocks if spec.none.cues else ()):
        if not block.hidden and (found := spec.none.search(folded(block.text))):
            quote = cut(document, number, *sentence_at(block.text, found.start()))
            yield stated(spec.name, 0, profile, [quote], NAMED, unit=unit_of(spec, None, ""))
            return


def room_currency(profiles: Sequence[Profile]) -> str:
    """What a bare "$" or an unmarked amount is taken to be in, where its own document does not say."""
    named = Counter(profile.currency for profile in profiles if profile.currency)
    return named.most_common(1)[0][0] if named else "USD"
