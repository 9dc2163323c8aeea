"""One deal through the credit model: its cases, the loan that they allow, and how far that rests on assumptions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from math import floor, log10

from tieout.evidence.claims import Calculation
from tieout.underwriting.credit.inputs import Inputs
from tieout.underwriting.credit.leverage import loan_to_cost_scale
from tieout.underwriting.credit.projection import Drivers, Projection
from tieout.underwriting.credit.result import Credit, Sensitivity
from tieout.underwriting.credit.stresses import stressed
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.terms import Term

_SINGLE_STRESSES = ("merchant_price", "utilization", "power_price", "interest")
_SCALES = {"base": "dscr", "contracted_only": "contracted_only_dscr", "combined_downside": "downside_dscr"}
_BASE_RATES_PCT = [quarter / 4 for quarter in range(61)]
_HOPED_FOR = (
    "gpu_count", "total_capex", "pue", "power_price_per_kwh", "colocation_rate_per_kw_month", "price_per_gpu_hour",
    "contract_value", "contract_gpu_count", "contract_term_months", "interest_rate_pct",
)  # fmt: skip


@dataclass(frozen=True)
class Appraisal:
    room: Dossier
    inputs: Inputs
    drivers: Drivers

    @classmethod
    def of(
        cls, room: Dossier, supposing: Mapping[str, float] = {}, *, is_managements: bool = False
    ) -> "Appraisal | None":
        """None for a room with no fleet to model. Raises `Incomputable` if its figures do not combine."""
        inputs = Inputs(room, supposing, is_managements)
        drivers = None if room.ledger.is_company_only else inputs.drivers()
        return cls(room, inputs, drivers) if drivers else None

    @cached_property
    def cases(self) -> dict[str, Projection]:
        return {name: Projection(case) for name, case in stressed(self.drivers, self.room.settings.stresses).items()}

    @property
    def base(self) -> Projection:
        return self.cases["base"]

    @cached_property
    def management(self) -> "Appraisal":
        """The same arithmetic on the figures of management's model and deck, with its unsigned orders counted."""
        room, deal = self.room, dict(self.room.ledger.deal)
        for name in _HOPED_FOR:
            papers = room.stated(name, "model", "deck")
            if hoped := next((rival for rival in room.rivals(name) if rival in papers), None):
                deal[name] = hoped
        hopeful = replace(room, ledger=room.ledger.model_copy(update={"deal": deal}))
        return Appraisal.of(hopeful, is_managements=True) or self

    def modelled(self, name: str, value: float, unit: str | None = None) -> Term:
        """A result, for a claim. It is money unless another unit is named."""
        note = self.room.words("from the credit model")
        return Term.given(name, value, "modelled", self.room.ledger.currency if unit is None else unit or None, note)

    def loan_of(self, name: str, size: float) -> Term:
        """Rounded down to three digits, so that a loan of the size shown still passes."""
        step = 10 ** (floor(log10(size)) - 2)
        return self.modelled(name, size // step * step)

    def dscr(self, case: str = "base") -> Term | None:
        """That of the weakest loan year."""
        projection, prefix = self.cases[case], f"{case}_" * (case != "base")
        if projection.lowest_dscr is None:
            return None
        year = self.weakest_year(case)
        cash, paid = projection.cover_by_year[year - 1]
        cover = self.modelled(f"{prefix}cfads_in_year_{year}", cash) / self.modelled(
            f"{prefix}payments_in_year_{year}", paid
        )
        return cover.named(f"{prefix}lowest_dscr", "x")

    def weakest_year(self, case: str = "base") -> int:
        return self.cases[case].dscr_by_year.index(self.cases[case].lowest_dscr) + 1

    @property
    def llcr(self) -> Term | None:
        loan = self.inputs.terms.get("facility_amount")
        return loan and (self.modelled("present_value_of_cfads", self.base.present_value) / loan).named("llcr", "x")

    @property
    def highest_ltv(self) -> Term | None:
        month = self.base.month_of_highest_ltv
        balance = self.modelled(f"balance_in_month_{month}", self.base.balance(month))
        collateral = self.modelled(f"collateral_in_month_{month}", self.base.collateral(month))
        return balance.percent_of(collateral, "highest_ltv") if self.drivers.loan else None

    def shortfall(self, case: str) -> Term:
        return self.modelled(f"{case}_shortfall", self.cases[case].shortfall)

    @property
    def support_needed(self) -> Term | None:
        """What losing the main customer leaves unpaid beyond the reserve."""
        if "customer_lost" not in self.cases or self.inputs.unknown:
            return None
        rest = self.shortfall("customer_lost") - self.modelled("reserve", self.base.reserve)
        return rest.named("support_needed", self.room.ledger.currency) if rest.value > 0 else None

    @cached_property
    def tests(self) -> dict[str, tuple[float, float]]:
        """Each test of cover that the loan must pass, with its value and its bar."""
        settings = self.room.settings
        bars = {case: settings.scales[scale].bar for case, scale in _SCALES.items()}
        bars |= {case: settings.limits["stressed_dscr"] for case in _SINGLE_STRESSES if case in self.cases}
        values = {case: self.cases[case].lowest_dscr for case in bars} | {"llcr": self.base.llcr}
        bars["llcr"] = settings.scales["llcr"].bar
        return {name: (value, bars[name]) for name, value in values.items() if value is not None}

    @cached_property
    def largest_loans(self) -> dict[str, float]:
        """Payments are in proportion to the loan, so cover is in inverse proportion."""
        if not (loan := self.drivers.loan):
            return {}
        sizes = {name: max(0, loan.amount * value / bar) for name, (value, bar) in self.tests.items()}
        sizes["loan_to_cost"] = self.drivers.capex * loan_to_cost_scale(self.room)[0].bar / 100
        if loan.balloon:
            share = self.room.settings.limits["largest_balloon_pct"] / 100
            sizes["balloon"] = self.base.collateral(loan.months) * share / loan.balloon
        return sizes

    @cached_property
    def largest_within_the_contract(self) -> float | None:
        """For a loan that outlasts the main contract: the largest that passes, if it is repaid in full by then."""
        loan, contracts = self.drivers.loan, self.drivers.contracts
        if not loan or not contracts or contracts[0].months >= loan.months:
            return None
        shorter = replace(loan, months=contracts[0].months, balloon=0, stated_payment=0)
        return min(replace(self, drivers=replace(self.drivers, loan=shorter)).largest_loans.values())

    @cached_property
    def highest_base_rate(self) -> float | None:
        """For a loan priced only as a margin: the highest base rate, in quarter points, at which it passes."""
        cases = ((rate, self._supposing({"base_rate": rate})) for rate in _BASE_RATES_PCT)
        passing = takewhile(lambda case: case[1].drivers.loan and case[1]._passes, cases)
        return max((rate for rate, _ in passing), default=None)

    @cached_property
    def sensitivities(self) -> tuple[Sensitivity, ...]:
        found = []
        for name, (low, high) in self.inputs.ranges.items():
            ends = [self._supposing({name: end}) for end in (low, high)]
            term = self.inputs.terms[name]
            found.append(
                Sensitivity(
                    name=name, value=term.value, unit=term.unit, range=(low, high),
                    results=(ends[0]._measure, ends[1]._measure),
                    is_decisive=any(end._passes != self._passes for end in ends),
                )
            )  # fmt: skip
        return tuple(found)

    @cached_property
    def at_best(self) -> "Appraisal":
        """With every assumption at the kinder end of its range. A fault that is still there does not depend on them."""
        ends = {s.name: s.range[(s.results[1] or 0) > (s.results[0] or 0)] for s in self.sensitivities}
        return self._supposing(ends)

    def result(self) -> Credit:
        base, loan, ltv, break_even = self.base, self.drivers.loan, self.highest_ltv, self.base.break_even
        cases, driving = {**self.cases, "management": self.management.base}, self.inputs.driving
        terms = [*self.inputs.terms.values(), *driving.values()]
        return Credit(
            currency=self.room.ledger.currency,
            inputs=tuple(dict.fromkeys(operand for term in terms for operand in term.operands)),
            workings=tuple(dict.fromkeys(step for term in terms for step in term.calculations)),
            drivers=tuple(Calculation(name=name, formula=t.formula, value=t.value) for name, t in driving.items()),
            stresses=self.room.settings.stresses,
            unknown=tuple(self.inputs.unknown),
            months=tuple(base.months),
            cases={name: case.summary for name, case in cases.items()},
            equity=base.equity,
            reserve=base.reserve,
            loan_to_cost_pct=loan and 100 * loan.amount / self.drivers.capex,
            highest_ltv_pct=ltv and ltv.value,
            break_even_price=break_even and break_even[0],
            break_even_utilization_pct=break_even and 100 * break_even[1],
            largest_loans=self.largest_loans,
            largest_loan=min(self.largest_loans.values(), default=None),
            largest_loan_within_contract=self.largest_within_the_contract,
            sensitivities=self.sensitivities,
        )

    @property
    def _measure(self) -> float | None:
        return self.base.lowest_dscr if self.drivers.loan else self.base.irr and 100 * self.base.irr

    @property
    def _passes(self) -> bool:
        if self.drivers.loan:
            return all(value >= bar for value, bar in self.tests.values())
        return (self._measure or 0) >= self.room.settings.scales["equity_irr_pct"].bar

    def _supposing(self, values: Mapping[str, float]) -> "Appraisal":
        return Appraisal.of(self.room, values) or self
