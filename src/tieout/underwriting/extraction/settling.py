"""Which value is adopted for each field, and which others really conflict with it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from tieout.evidence.periods import Period
from tieout.underwriting.extraction.contracts import main_customer, scoped
from tieout.underwriting.extraction.derived import derived
from tieout.underwriting.extraction.fields import FieldSpec, field_specs
from tieout.underwriting.extraction.filings.choosing import chosen_values, disputes
from tieout.underwriting.extraction.filings.face import ON_THE_FACE
from tieout.underwriting.extraction.filings.scopes import with_one_scope_each
from tieout.underwriting.extraction.filings.standing import is_outdated, is_taken_from_filings
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED
from tieout.underwriting.extraction.statements import Statement
from tieout.underwriting.packet import Conflict, Fact
from tieout.underwriting.wording import Words

_ROUNDING = 0.005  # Sums that differ by less are the same sum.
_ROUGHLY = 0.05  # How far "about" stretches.


def settle(collection: str, statements: Sequence[Statement], profiles: Mapping[str, Profile], words: Words) -> Ledger:
    disclosed = with_one_scope_each([s for s in statements if s.disclosure])
    face = [s for s in statements if s.score >= ON_THE_FACE]
    statements = [s for s in statements if not s.disclosure]
    statements = scoped([*statements, *derived([s for s in statements if s.score < ON_THE_FACE], profiles)], profiles)
    customer = main_customer(statements)
    chosen = chosen_values(disclosed, face)
    by_field: defaultdict[str, list[Statement]] = defaultdict(list)
    for statement in statements:
        by_field[statement.fact.field].append(statement)
    facts: list[Fact] = []
    deal: dict[str, Fact] = {}
    conflicts = []
    for name, spec in field_specs().items():
        own = _amended(spec, _with_fallback(spec, by_field, customer), profiles)
        facts += (statement.fact for statement in (*own, *disclosed) if statement.fact.field == name)
        current = [s for s in own if s.fact.scope in (None, customer) and not is_outdated(s, face)]
        ranked = _ranked(spec, current, profiles)
        rivals = _rivals(spec, ranked, own, profiles) if ranked else []
        if is_taken_from_filings(name, chosen, statements, profiles):
            ranked = chosen.get(name, [])
            rivals = _disputing(spec, ranked, current) if ranked else []
        if ranked:
            deal[name] = ranked[0].fact
        if rivals:
            values = (ranked[0].fact, *rivals)
            conflicts.append(Conflict(field=name, values=values, resolution=_resolution(values, profiles, words)))
    cited = {item for fact in facts for item in fact.evidence}
    evidence = {quote.id: quote for s in (*statements, *disclosed) for quote in s.quotes if quote.id in cited}
    return Ledger(
        collection=collection,
        profiles=dict(profiles),
        facts=tuple(facts),
        deal=deal,
        conflicts=tuple(conflicts),
        evidence=evidence,
        language=words.language,
    )


def _with_fallback(spec: FieldSpec, by_field: Mapping[str, list[Statement]], customer: str | None) -> list[Statement]:
    own = by_field.get(spec.name, [])
    if own or not spec.fallback:
        return own
    others = [s for s in by_field.get(spec.fallback, []) if s.fact.scope in (None, customer)]
    return [s.changed(field=spec.name) for s in others]


def _amended(spec: FieldSpec, statements: list[Statement], profiles: Mapping[str, Profile]) -> list[Statement]:
    """Mark what a later signed amendment has replaced, or a loan's executed agreement in its term sheet."""

    def replaces(new: Profile, old: Profile) -> bool:
        if (old.form, old.subject, new.form) == ("terms", "financing", "agreement"):
            return new.dated is not None and new.dated >= (old.dated or date.min)
        is_later = old.form != "amendment" or (new.dated or date.min) > (old.dated or date.min)
        return new.form == "amendment" and new is not old and is_later

    def is_replaced(old: Statement) -> bool:
        profile = profiles[old.fact.file]
        later = [
            new for new in statements
            if replaces(other := profiles[new.fact.file], profile) and new.score >= HINTED
            and (other.subject, new.fact.scope or old.fact.scope) == (profile.subject, old.fact.scope)
        ]  # fmt: skip
        return profile.form != "draft" and bool(later) and not any(agree(spec, old, new) for new in later)

    if spec.kind == "name":
        return statements
    return [s.changed(status="superseded") if is_replaced(s) else s for s in statements]


def _ranked(spec: FieldSpec, statements: list[Statement], profiles: Mapping[str, Profile]) -> list[Statement]:
    """The values that could be adopted, the best first: by authority, and among equals the later."""
    usable = [s for s in statements if s.fact.status not in ("superseded", "implausible")]
    if spec.periodic:
        usable = _of_latest_period(usable, profiles)

    def rank(statement: Statement) -> tuple[object, ...]:
        profile = profiles[statement.fact.file]
        if spec.kind == "name":
            return (
                statement.score > HINTED,
                statement.support,
                profile.subject in spec.home,
                not str(statement.fact.value).isupper(),
                profile.authority,
                statement.score,
            )
        # A loose match in a strong document does not beat a clear one in a weaker document.
        standing = (statement.score >= HINTED, profile.authority, profile.subject in spec.home, statement.support)
        return (
            *standing,
            statement.score >= (LABELLED if spec.periodic else NAMED),
            profile.dated or date.min,
            not statement.approximate,
            round(statement.score, 2),
            statement.repeats,
        )

    return sorted(usable, key=rank, reverse=True)


def _of_latest_period(statements: list[Statement], profiles: Mapping[str, Profile]) -> list[Statement]:
    """The latest period that the accounts cover: the quarter, where a quarter and a longer span end on one day."""
    reported = [s for s in statements if not profiles[s.fact.file].is_sales_paper] or statements
    clearest = LABELLED if any(s.score >= LABELLED for s in reported) else 0
    periods = [s.period for s in reported if s.period and s.score >= clearest]
    if not periods:
        return statements
    latest = max(periods, key=lambda p: (p.year, p.end or date.min, -(p.months or 13)))
    return [
        s for s in statements if (_same_period(s.period, latest) if s.period else profiles[s.fact.file].is_sales_paper)
    ]


def _same_period(one: Period, other: Period) -> bool:
    if one.end and other.end:
        return one.end == other.end and (one.months == other.months or None in (one.months, other.months))
    return one.year == other.year and (one.months or 12) == (other.months or 12)


def agree(spec: FieldSpec, one: Statement, other: Statement) -> bool:
    """Whether two values are the same once rounding is allowed for."""
    first, second = one.fact, other.fact
    if spec.kind == "name":
        return first.value == second.value
    precision = max(first.precision, second.precision)
    if spec.kind == "date":
        return abs(date.fromisoformat(str(first.value)) - date.fromisoformat(str(second.value))).days < precision
    gap, size = abs(float(first.value) - float(second.value)), abs(float(first.value))
    if spec.exact:
        return gap == 0
    if one.approximate or other.approximate:
        return gap <= max(precision, _ROUGHLY * size)
    return gap <= max(min(precision / 2, _ROUGHLY * size), _ROUNDING * size * (spec.kind == "money" and size > 1000))


def _rivals(
    spec: FieldSpec, ranked: list[Statement], everything: list[Statement], profiles: Mapping[str, Profile]
) -> list[Fact]:
    """Each other document's best value, where that document gives none that agrees with the adopted one."""
    adopted = ranked[0]
    if not spec.weight or spec.first_full_year or (spec.kind == "name" and spec.name != "gpu_model"):
        return []
    accepted = [adopted, *(s for s in everything if s.fact.status == "superseded")]
    agreeing = {s.fact.file for s in ranked if any(agree(spec, known, s) for known in accepted)}
    rivals: dict[str, Fact] = {}
    for statement in ranked:
        profile = profiles[statement.fact.file]
        is_clear = statement.score >= (HINTED if profile.subject in spec.home else NAMED)
        is_comparable = statement.fact.unit == adopted.fact.unit and _is_same_measure(
            spec, adopted, statement, profiles
        )
        is_clear = is_clear and not (
            spec.kind == "name" and profile.form == "mail"
        )  # Mail names other fleets in passing.
        if is_clear and is_comparable and statement.fact.file not in agreeing and statement.fact.status != "unsigned":
            rivals.setdefault(statement.fact.file, statement.fact)
    return list(rivals.values())


def _is_same_measure(spec: FieldSpec, adopted: Statement, other: Statement, profiles: Mapping[str, Profile]) -> bool:
    """Filings give a result for many periods and parts, so only the same line for the same period can dispute one."""
    if profiles[other.fact.file].subject == "filing":
        return spec.periodic and other.score >= LABELLED and round(other.score - adopted.score, 2) == 0
    return profiles[adopted.fact.file].subject != "filing" or not spec.periodic or other.period is not None


def _disputing(spec: FieldSpec, ranked: list[Statement], claims: list[Statement]) -> list[Fact]:
    """The first value of each document that has none in agreement with the one adopted from the filings."""
    adopted = ranked[0]
    alike = [s for s in ranked if disputes(adopted, s)]
    alike += (s for s in claims if s.period and adopted.period and _same_period(s.period, adopted.period))
    agreeing = {s.fact.file for s in (*ranked, *alike) if agree(spec, adopted, s)}
    rivals = (s.fact for s in reversed(alike) if s.fact.unit == adopted.fact.unit and s.fact.file not in agreeing)
    return list({fact.file: fact for fact in rivals}.values())


def _resolution(values: Sequence[Fact], profiles: Mapping[str, Profile], words: Words) -> str:
    adopted, rival = (profiles[fact.file] for fact in values[:2])
    if adopted.authority > rival.authority:
        text = "The value in {adopted} is adopted, as it has more authority than {rival}."
        return words(text, adopted=words(adopted.description), rival=words(rival.description))
    if adopted.dated and rival.dated and adopted.dated > rival.dated:
        return words("The documents have equal authority, so the later one was adopted.")
    text = "Neither document outranks the other. Adopted from {adopted}, which states it more directly."
    return words(text, adopted=words(adopted.description))
