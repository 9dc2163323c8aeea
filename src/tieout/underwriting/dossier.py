"""The room as a check or the credit model sees it: its terms, its clauses, and the firm's settings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise

from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.evidence.units import ISO_CODES
from tieout.library.library import Collection
from tieout.underwriting.clause_search import blocks_to_read
from tieout.underwriting.clauses import Clause, Passage, Stance, clause, passages_in
from tieout.underwriting.exchange import StatedRate, stated_rates
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.packet import Fact, Role, Severity
from tieout.underwriting.settings import Dated, Gpu, Settings
from tieout.underwriting.terms import NoExchangeRate, Term
from tieout.underwriting.wording import Words

_FILES_CITED = 4
_EXCHANGE_RATE = clause("exchange_rate")


@dataclass
class Dossier:
    ledger: Ledger
    collection: Collection
    leads: Sequence[Evidence] = ()  # Search hits, which are read wherever they stand.
    quoted: dict[str, Evidence] = field(default_factory=dict)
    found: dict[object, list[Passage]] = field(default_factory=dict)  # By clause. It does not depend on the facts.

    @property
    def role(self) -> Role:
        return self.ledger.mandate.role

    @property
    def settings(self) -> Settings:
        return self.ledger.mandate.settings

    @property
    def words(self) -> Words:
        return self.ledger.words

    def fact(self, name: str) -> Fact | None:
        return self.ledger.deal.get(name)

    @property
    def our_names(self) -> list[str]:
        """The operator's and the borrower's."""
        return [str(fact.value) for name in ("operator_name", "borrower_entity") if (fact := self.fact(name))]

    def as_read(self, fact: Fact) -> Fact:
        """What the room gave in its place, if it is the analyst's. That paper's other words still apply."""
        return (self.ledger.as_read.get(fact.field) or fact) if fact.correction else fact

    def term(self, name: str) -> Term | None:
        return self.term_of(fact) if (fact := self.fact(name)) else None

    def term_of(self, fact: Fact, name: str | None = None) -> Term:
        """In the deal's currency, if there is a rate. If not, a sum that mixes it with another will say so."""
        term = Term.of(fact, name)
        return self.converted(term) or term

    def signed(self, name: str) -> Term | None:
        fact = self.fact(name)
        return self.term_of(fact) if fact and fact.is_firm else None

    def stated(self, name: str, *forms: str) -> list[Fact]:
        """Every usable value of a field, or those in documents of the given forms."""
        facts = [f for f in self.ledger.facts if f.field == name and f.status not in ("superseded", "implausible")]
        if forms:
            return [fact for fact in facts if not fact.correction and self.ledger.profiles[fact.file].form in forms]
        if name not in self.ledger.as_read:
            return facts
        replaced = self.ledger.as_read[name]
        return [fact for fact in facts if fact.correction or (replaced and fact.scope not in (None, replaced.scope))]

    def rivals(self, name: str) -> list[Fact]:
        """The values that conflict with the adopted one."""
        conflicts = (c for c in self.ledger.conflicts if c.values[0] == self.fact(name))
        return [fact for conflict in conflicts for fact in conflict.values[1:]]

    def quote_of(self, fact: Fact) -> str:
        return " ".join(self.ledger.evidence[item].quote for item in fact.evidence)

    def amount_asked(self) -> Fact | None:
        """Beside a valuation, committed equity is the round. Without one it is the sponsor's own money."""
        if self.role == "debt-senior":
            asked = self.fact("facility_amount")
        else:
            asked = self.fact("investment_amount") or (
                self.fact("pre_money_valuation") and self.fact("equity_committed")
            )
        return None if asked and asked.status == "reported" else asked  # What filings report was raised before.

    def gpu(self) -> Gpu | None:
        model = self.fact("gpu_model")
        names = {name.upper(): gpu for name, gpu in self.settings.gpus.items()}
        return names.get(str(model.value).upper()) if model else None

    def reference(self, gpu: Gpu, name: str, value: float, unit: str | None = None, source: str | None = None) -> Term:
        """A figure from the GPU table. One without a source is an estimate, and counts as an assumption."""
        source = source or gpu.source
        note = self.words(
            "reference figure as of {month}, {source}",
            month=self.words.month(gpu.as_of),
            source=self.words(source) if source else self.words("an estimate"),
        )
        return Term.given(name, value, "reference" if source else "assumed", unit, note)

    def dated(self, name: str, value: float, entry: Dated, unit: str | None = None) -> Term:
        note = self.words("the firm's rate as of {day}", day=self.words.day(entry.as_of))
        return Term.given(name, value, "reference", unit, self.words.clauses(note, entry.source))

    def converted(self, term: Term, to: str | None = None) -> Term | None:
        """In the deal's currency, or None if neither the settings nor the room gives a rate."""
        to = to or self.ledger.currency
        if term.unit not in ISO_CODES or term.unit == to:
            return term
        start, result = term.unit, replace(term, unit=None, currency=None)
        routes = [(start, to), *((start, via, to) for via in ISO_CODES if via not in (start, to))]
        for rates in (self._firms_rates, self._rooms_rates | self._firms_rates):
            for steps in (list(pairwise(route)) for route in routes):
                if all(step in rates or step[::-1] in rates for step in steps):
                    for step in steps:
                        result = result * rates[step] if step in rates else result / rates[step[::-1]]
                    return result.named(f"{term.formula}_in_{to.lower()}", to)
        return None

    @cached_property
    def _firms_rates(self) -> dict[tuple[str, str], Term]:
        """What one unit of each pair's first currency is worth in its second."""
        rates = self.settings.exchange_rates.items()
        quoted = {(code, "USD") if rate.usd else ("USD", code): rate for code, rate in rates}
        return {pair: self.dated(_per(*pair), rate.usd or rate.per_usd or 1, rate) for pair, rate in quoted.items()}

    @cached_property
    def _rooms_rates(self) -> dict[tuple[str, str], Term]:
        return {
            pair: Term.quoted(_per(*pair), rate.worth, None, (self.cite(rate.passage).id,))
            for pair, rate in self.stated_rates.items()
        }

    @cached_property
    def stated_rates(self) -> dict[tuple[str, str], StatedRate]:
        """For each pair that the settings do not cover, the room's rate with most authority."""
        covered = {"USD", *self.settings.exchange_rates}
        rates = [rate for rate in stated_rates(self.find(_EXCHANGE_RATE)) if not {rate.one, rate.other} <= covered]
        return {(rate.one, rate.other): rate for rate in reversed(rates)}

    def in_deal_currency(self, term: Term) -> Term:
        if converted := self.converted(term):
            return converted
        raise NoExchangeRate(str(term.unit), self.ledger.currency)

    def graded(self, scale_name: str, term: Term) -> tuple[Severity | None, Term]:
        """The worst severity that a value reaches, if any, and the policy's limit."""
        return self.settings.scales[scale_name].reached_by(term.value), self.bar(scale_name, term.unit)

    def bar(self, scale_name: str, unit: str | None = None) -> Term:
        return Term.given(f"{scale_name}_limit", self.settings.scales[scale_name].bar, "policy", unit)

    def limit(self, name: str, unit: str | None = None) -> Term:
        return Term.given(name, self.settings.limits[name], "policy", unit)

    def assumed(self, name: str, unit: str | None = None) -> Term:
        note = self.words("a default, as the room does not say")
        return Term.given(f"assumed_{name}", self.settings.defaults[name], "assumed", unit, note)

    def find(self, clause: Clause, stance: Stance | None = "asserted") -> list[Passage]:
        """The clause's passages, those with most authority first."""
        key = clause.cues.cues, clause.home
        if key not in self.found:
            self.found[key] = sorted(self._passages(clause), key=lambda passage: -passage.profile.authority)
        return [passage for passage in self.found[key] if stance in (None, passage.stance)]

    def cite(self, passage: Passage | Evidence) -> Evidence:
        evidence = passage.evidence if isinstance(passage, Passage) else passage
        self.quoted[evidence.id] = evidence
        return evidence

    def cite_each_file(self, passages: Iterable[Passage]) -> list[Evidence]:
        """The first passage of each file, for the first few files."""
        first: dict[str, Passage] = {}
        for passage in passages:
            first.setdefault(passage.document.file, passage)
        return [self.cite(passage) for passage in list(first.values())[:_FILES_CITED]]

    def figure_in(self, passage: Passage, name: str, kind: str, *units: str) -> Term | None:
        """The passage's first figure of a kind, and of one of the units if any are named."""
        figure = next((f for f in passage.figures if f.kind == kind and (not units or f.unit in units)), None)
        return Term.quoted(name, abs(figure.value), figure.unit, (self.cite(passage).id,)) if figure else None

    def _passages(self, clause: Clause) -> Iterable[Passage]:
        at_home = blocks_to_read(self.collection, self.ledger.profiles, clause)
        leads = {(lead.file, lead.block) for lead in self.leads if not clause.only_home}
        for document in (document for document in self.collection.documents if document.blocks):
            profile = self.ledger.profiles[document.file]
            if document.file in at_home:
                read = partial(_passages_of, clause, document, profile, at_home[document.file])
                yield from self.collection.once((clause, profile), read)
            elif not profile.is_contract:
                # A contract that names an event, as a default or a warranty, does not say that it has happened.
                yield from _passages_of(clause, document, profile, sorted(n for f, n in leads if f == document.file))


def _passages_of(clause: Clause, document: Document, profile: Profile, numbers: Iterable[int]) -> list[Passage]:
    return [passage for number in numbers for passage in passages_in(clause, document, profile, number)]


def _per(one: str, other: str) -> str:
    return f"{other}_per_{one}".lower()
