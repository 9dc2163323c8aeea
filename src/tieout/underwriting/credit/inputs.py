"""The credit model's inputs: the room's where it states them, and otherwise defaults, marked as assumed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from tieout.checking.language.cues import folded
from tieout.underwriting.clauses import clause
from tieout.underwriting.credit import fleet
from tieout.underwriting.credit.loan_terms import interest_rate, is_floating
from tieout.underwriting.credit.projection import HOURS_A_MONTH, Drivers, contract_prefix
from tieout.underwriting.cues import phrase
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.terms import Term, as_term

_POWER_INCLUDED, _EQUAL_PRINCIPAL = clause("power_included"), clause("equal_principal")
_LATER_PRICE = phrase("later_price")
_STAND_IN_RANGE = (0.6, 1.1)  # Of the contract's price, where that has to stand in for the market's.
_RUNNING_COSTS = (0.02, 0.4)  # Of a year's revenue. Any other sum is one line of the costs, or all of them with power.
_STATED_PAYMENT = (0.8, 1.25)  # Of the level payment. Any other sum is for another period.
_LARGEST_SITE = 2  # Times the fleet's load. A larger site serves other fleets too, and they pay their share.


@dataclass
class Inputs:
    """`supposing` puts other values in place of defaults. Management's case takes its hopes as they are."""

    room: Dossier
    supposing: Mapping[str, float] = field(default_factory=dict)
    is_managements: bool = False
    terms: dict[str, Term] = field(default_factory=dict)  # All that `drivers` used.
    driving: dict[str, Term] = field(default_factory=dict)  # The drivers, with their formulas.
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)  # Of those that are assumed.
    unknown: list[str] = field(default_factory=list)

    def drivers(self) -> Drivers | None:
        """None without a fleet, its cost, or any price."""
        room = self.room
        count, capex, load = room.term("gpu_count"), room.fact("total_capex"), self._load()
        orders = fleet.orders(room, hopefully=self.is_managements)
        price, from_month = self._merchant_price(orders)
        if not count or not capex or not load or not (orders or price):
            return None
        papers = room.ledger.profiles.values()
        if not orders and any(paper.subject == "customer" and paper.status == "signed" for paper in papers):
            return None  # A contract that was not understood is not one that pays nothing.
        self._use(gpu_count=count, total_capex=room.term_of(capex), it_load=load)
        cost = room.in_deal_currency(fleet.net_of_vat(room, capex))
        self._contracts(orders)
        monthly_revenue = sum(room.in_deal_currency(order.revenue).value for order in orders)
        variable, upkeep = self._running_costs(cost, monthly_revenue)
        electricity, rent = self._site_costs(load)
        self._use(monthly_fixed_costs=(electricity + rent + upkeep).named("monthly_fixed_costs", cost.unit))
        self._drive(
            gpus=count,
            merchant_price=self._use(merchant_price=price) if price else self._missing("merchant_price"),
            price_from_month=from_month,
            utilization=self._utilization() / 100,
            price_fall=self._price_fall() / 100,
            variable_share=variable,
            electricity=electricity,
            other_fixed_costs=rent + upkeep,
            capex=room.in_deal_currency(room.term_of(capex)),
            hardware_cost=cost,
            value_fall=(self._default("value_fall_pct", "%") / 100).at_most(0.99),
            forced_sale=self._default("forced_sale_pct", "%") / 100,
            horizon=self._default("horizon_months", "months"),
        )
        self._loan()
        return self._driven()

    def _drive(self, prefix: str = "", /, **terms: Term | float) -> None:
        self.driving |= {prefix + name: as_term(term) for name, term in terms.items()}

    def _driven(self) -> Drivers:
        return Drivers.of({name: term.value for name, term in self.driving.items()})

    def _load(self) -> Term | None:
        """A fleet of no known load is taken to draw all the power that is contracted."""
        contracted = self.room.term("contracted_power_mw")
        return fleet.it_load_kw(self.room) or (contracted and (contracted * 1000).named("it_load", "kW"))

    def _use(self, **terms: Term) -> Term:
        self.terms |= terms
        return next(iter(terms.values()))

    def _missing(self, name: str) -> Term:
        self.unknown.append(name)
        return Term.given(f"unknown_{name}", 0, "assumed", None, self.room.words("not found, and left out"))

    def _supposed(self, name: str, term: Term, ends: tuple[float, float] | None) -> Term:
        if ends:
            self.ranges[name] = min(*ends, term.value), max(*ends, term.value)
        return self._use(**{name: replace(term, value=self.supposing.get(name, term.value))})

    def _default(self, name: str, unit: str | None = None) -> Term:
        return self._supposed(name, self.room.assumed(name, unit), self.room.settings.ranges.get(name))

    def _given(self, name: str, unit: str | None = None) -> Term:
        stated = self.room.term(name)
        return self._use(**{name: stated}) if stated else self._default(name, unit)

    def _utilization(self) -> Term:
        """The plan's, as far as the record or the default bears it out."""
        room, name = self.room, "merchant_utilization_pct"
        plan, record = room.fact("utilization_pct"), room.term("actual_utilization_pct")
        if plan and float(plan.value) < 100:
            most = record.value if record else room.settings.defaults[name]
            if self.is_managements or plan.correction or float(plan.value) <= most:
                return self._use(**{name: Term.of(plan)})
        if record and record.value <= (float(plan.value) if plan else room.settings.defaults[name]):
            return self._use(**{name: record})
        return self._default(name, "%")

    def _price_fall(self) -> Term:
        fact = self.room.fact("price_fall_pct")
        is_cautious = fact and (fact.correction or float(fact.value) >= self.room.settings.defaults["price_fall_pct"])
        return (self._given if is_cautious or self.is_managements else self._default)("price_fall_pct", "%")

    def _merchant_price(self, orders: list[fleet.Order]) -> tuple[Term | None, Term | int]:
        """The room's, unless it is above the reference midpoint; and the month from which it falls."""
        room, gpu = self.room, self.room.gpu()
        midpoint = None
        if gpu and gpu.is_confirmed:
            midpoint = room.converted(room.reference(gpu, "reference_price", sum(gpu.price) / 2, gpu.currency))
        fact = room.fact("merchant_price_per_gpu_hour") or (None if orders else room.fact("price_per_gpu_hour"))
        stated = fact and room.in_deal_currency(fleet.net_of_vat(room, fact, "merchant_price"))
        if (
            fact
            and stated
            and (not midpoint or stated.value <= midpoint.value or self.is_managements or fact.correction)
        ):
            is_later = orders and _LATER_PRICE.search(folded(room.quote_of(fact)))
            return stated, orders[0].months + 1 if is_later else 1
        if gpu and midpoint:
            low, high = (end * midpoint.value * 2 / sum(gpu.price) for end in gpu.price)
            return self._supposed("merchant_price", midpoint, (low, high)), 1
        if not orders:
            return None, 1
        value = room.in_deal_currency(orders[0].revenue).value / orders[0].gpus.value / HOURS_A_MONTH
        note = room.words("the contract's price, as there is no reference price")
        stand_in = Term.given("assumed_merchant_price", value, "assumed", room.ledger.currency, note)
        return self._supposed("merchant_price", stand_in, (value * _STAND_IN_RANGE[0], value * _STAND_IN_RANGE[1])), 1

    def _contracts(self, orders: list[fleet.Order]) -> None:
        for number, order in enumerate(orders):
            revenue, suffix = self.room.in_deal_currency(order.revenue), f"_{number + 1}" * bool(number)
            used = {
                "contract_gpu_count": order.gpus,
                "monthly_contract_revenue": revenue,
                "contract_term_months": order.months,
            }
            self._use(**{name + suffix: term for name, term in used.items()})
            advance = None if number else fleet.prepayment(self.room, net=True)
            paid = self._use(prepayment=self.room.in_deal_currency(advance)) if advance else 0
            months = order.months.at_least(1)
            self._drive(contract_prefix(number + 1), revenue=revenue, gpus=order.gpus, months=months, prepayment=paid)

    def _running_costs(self, cost: Term, monthly_revenue: float) -> tuple[Term | float, Term]:
        """The share of revenue that they take, and what they take each month besides."""
        fact = self.room.fact("yearly_running_costs")
        stated = fact and self.room.in_deal_currency(self.room.term_of(fact))
        low, high = (share * 12 * monthly_revenue for share in _RUNNING_COSTS)
        if fact and stated and (fact.correction or low <= stated.value <= high):
            return 0, self._use(yearly_running_costs=stated) / 12
        return self._given("variable_cost_pct", "%") / 100, cost * self._given("upkeep_pct", "%") / 1200

    def _site_costs(self, load: Term) -> tuple[Term, Term]:
        """A month's electricity, and its rent."""
        room, contracted = self.room, self.room.term("contracted_power_mw")
        is_ours = contracted and contracted.value * 1000 < _LARGEST_SITE * load.value
        billed = self._use(contracted_power_mw=contracted) * 1000 if contracted and is_ours else load
        rent = billed * self._site_price("colocation_rate_per_kw_month")
        if not room.fact("power_price_per_kwh") and room.find(_POWER_INCLUDED):
            return Term(0, "0"), rent
        hours = load * self._default("average_load_pct", "%") / 100 * self._given("pue") * HOURS_A_MONTH
        return hours * self._site_price("power_price_per_kwh"), rent

    def _site_price(self, name: str) -> Term:
        """The defaults are in dollars, and for sites that bill in dollars."""
        if fact := self.room.fact(name):
            return self._use(**{name: self.room.in_deal_currency(fleet.net_of_vat(self.room, fact))})
        return self._default(name, "USD") if self.room.ledger.currency == "USD" else self._missing(name)

    def _loan(self) -> None:
        room = self.room
        amount, rate, tenor = room.term("facility_amount"), interest_rate(room), room.term("tenor_months")
        if not rate and "base_rate" in self.supposing and (spread := room.term("spread_bps")):
            rate = spread / 100 + self.supposing["base_rate"]
        if not amount or not rate or not tenor:
            return
        self._use(facility_amount=amount, interest_rate_pct=rate, tenor_months=tenor)
        balloon, grace = (
            self._use(**{name: term}) if (term := room.term(name)) else None
            for name in ("balloon_pct", "interest_only_months")
        )
        self._drive(
            "loan_",
            amount=amount,
            rate=rate / 100,
            months=tenor.at_least(1),
            balloon=balloon / 100 if balloon else 0,
            fee=self._given("arrangement_fee_pct", "%") / 100,
            reserve_payments=self._given("reserve_months", "months"),
            is_floating=int(is_floating(room)),
            interest_only_months=grace or 0,
            has_equal_principal=int(bool(room.find(_EQUAL_PRINCIPAL))),
        )
        stated, loan = room.term("monthly_payment"), self._driven().loan
        is_as_read = not {"facility_amount", "interest_rate_pct", "tenor_months"} & {*room.ledger.as_read}
        if stated and loan and is_as_read and _STATED_PAYMENT[0] < stated.value / loan.payment < _STATED_PAYMENT[1]:
            self._drive("loan_", stated_payment=self._use(monthly_payment=stated))
