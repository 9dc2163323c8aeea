"""Which value is adopted for each field, and the ledger that results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from tieout.checking.language.cues import ChineseCue, Cues
from tieout.underwriting.extraction.conflicts import (
    agree,
    in_an_earlier_period,
    resolution,
    rivals_in_filings,
    rivals_of,
    same_period,
)
from tieout.underwriting.extraction.contracts import main_customer, outdated_count, scoped
from tieout.underwriting.extraction.derived import derived
from tieout.underwriting.extraction.fields import FieldSpec, field_specs
from tieout.underwriting.extraction.filings.choosing import chosen_values
from tieout.underwriting.extraction.filings.face import ON_THE_FACE
from tieout.underwriting.extraction.filings.scopes import with_one_scope_each
from tieout.underwriting.extraction.filings.standing import is_outdated, is_taken_from_filings
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.names import GPU_MODEL
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED
from tieout.underwriting.extraction.statements import Statement
from tieout.underwriting.packet import Conflict, Fact
from tieout.underwriting.wording import Words

_OPERATES = Cues(ChineseCue("运营[方商]"))


def settle(collection: str, statements: Sequence[Statement], profiles: Mapping[str, Profile], words: Words) -> Ledger:
    disclosed = with_one_scope_each([s for s in statements if s.disclosure])
    face = [s for s in statements if s.score >= ON_THE_FACE]
    statements = [s for s in statements if not s.disclosure]
    worked_out = derived([s for s in statements if s.score < ON_THE_FACE], profiles)
    statements = scoped([*statements, *filter(_is_a_fleet_if_a_count, worked_out)], profiles)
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
        if spec.per_contract and any(s.fact.scope and s.fact.status == "signed" for s in current):
            current = [s for s in current if s.fact.scope or not _is_an_agreement(profiles[s.fact.file])]
        if name == "operator_name":
            current = _without_the_borrower(current, by_field["borrower_entity"])
        ranked = _ranked(spec, current, profiles)
        rivals = rivals_of(spec, ranked, own, profiles) if ranked else []
        if name == "gpu_count" and ranked:
            others = {s.fact for s in ranked if _is_of_another_model(s, deal.get("gpu_model"))}
            parts = _parts_of_the_fleet(ranked[0], by_field)
            rivals = [rival for rival in rivals if rival.value not in parts and rival not in others]
        if is_taken_from_filings(name, chosen, statements, profiles):
            ranked = chosen.get(name, [])
            rivals = rivals_in_filings(spec, ranked, current) if ranked else []
        if ranked:
            deal[name] = ranked[0].fact
        if values := (ranked[0].fact, *rivals) if rivals else in_an_earlier_period(spec, own, profiles):
            conflicts.append(Conflict(field=name, values=values, resolution=resolution(values, profiles, words)))
    if outdated := outdated_count(deal, profiles):
        del deal[outdated.field]
        facts = [fact.model_copy(update={"status": "superseded"}) if fact == outdated else fact for fact in facts]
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


def _is_a_fleet_if_a_count(statement: Statement) -> bool:
    """The servers in one rack, times their GPUs, are not the fleet."""
    fact = statement.fact
    return field_specs()[fact.field].kind != "count" or field_specs()[fact.field].is_plausible(float(fact.value))


def _is_an_agreement(profile: Profile) -> bool:
    """One whose customer was not recognised is another's, where the main contract gives the term itself."""
    return (profile.form, profile.subject) == ("agreement", "customer")


def _without_the_borrower(operators: list[Statement], borrowers: Sequence[Statement]) -> list[Statement]:
    """A project company's own accounts do not make it the operator, where the terms name another."""
    theirs = {s.fact.value for s in borrowers if s.score >= LABELLED}
    others = [s for s in operators if s.fact.value not in theirs]
    is_named = any(s.score >= LABELLED or (s.score >= NAMED and _OPERATES.search(s.quotes[0].quote)) for s in others)
    return others if is_named else operators


def _is_of_another_model(count: Statement, model: Fact | None) -> bool:
    named = {found[0] for quote in count.quotes for found in GPU_MODEL.finditer(quote.quote)}
    return bool(model and named) and not any(name in str(model and model.value) for name in named)


def _parts_of_the_fleet(fleet: Statement, by_field: Mapping[str, list[Statement]]) -> set[float]:
    """What each customer takes, and what is left. A paper that counts one of these does not dispute the whole."""
    whole = float(fleet.fact.value)
    sold = {float(s.fact.value) for s in by_field.get("contract_gpu_count", []) if s.fact.status != "superseded"}
    return {part for count in (*sold, sum(sold)) if count < whole for part in (count, whole - count)}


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
            new for new in binding
            if replaces(other := profiles[new.fact.file], profile) and new.score >= HINTED
            and (other.subject, new.fact.scope or old.fact.scope) == (profile.subject, old.fact.scope)
        ]  # fmt: skip
        return profile.form != "draft" and bool(later) and not any(agree(spec, old, new) for new in later)

    if spec.kind == "name":
        return statements
    binding = [s for s in statements if profiles[s.fact.file].form in ("amendment", "agreement")]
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
        binds = statement.fact.status != "unsigned"  # A framework has a contract's authority, and commits nothing.
        standing = (
            statement.score >= HINTED,
            profile.authority,
            binds,
            profile.subject in spec.home,
            profile.subject in spec.home[:1] and not spec.periodic,
            statement.support,
        )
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
        s for s in statements if (same_period(s.period, latest) if s.period else profiles[s.fact.file].is_sales_paper)
    ]
