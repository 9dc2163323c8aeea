"""The arithmetic of one case. Month 0 is closing, and every later flow falls at a month's end. Shares are fractions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import accumulate, count, pairwise, takewhile
from typing import Any

from tieout.underwriting.credit.result import CaseResult, Month

HOURS_A_MONTH = 730
MONTHLY_RETURNS = (1.0, 0.3, 0.15, 0.1, 0.06, 0.03, 0.015, 0.0, -0.03, -0.06, -0.12, -0.25, -0.5)
"""Between which an IRR is looked for."""
_BISECTIONS = 48


@dataclass(frozen=True)
class Contract:
    revenue: float  # Each month.
    gpus: float
    months: int
    prepayment: float = 0


@dataclass(frozen=True)
class Loan:
    amount: float
    rate: float  # Yearly.
    months: int
    balloon: float = 0
    fee: float = 0
    reserve_payments: float = 0
    is_floating: bool = False
    interest_only_months: int = 0
    has_equal_principal: bool = False
    stated_payment: float = 0  # With none, it is the level payment.

    @property
    def repaying_months(self) -> int:
        return max(1, self.months - self.interest_only_months)

    @property
    def level_payment(self) -> float:
        rate, left = self.rate / 12, self.amount * self.balloon
        discount = (1 + rate) ** -self.repaying_months
        if discount == 1:
            return (self.amount - left) / self.repaying_months
        return (self.amount - left * discount) * rate / (1 - discount)

    @cached_property
    def schedule(self) -> list[tuple[float, float]]:
        """Each month's payment, and the balance after it. The last balance is the balloon."""
        rate, left = self.rate / 12, self.amount * self.balloon
        repaying, level = self.repaying_months, self.level_payment
        balance, schedule = self.amount, []
        for month in range(self.months):
            interest = balance * rate
            if month < self.months - repaying:
                payment = interest
            elif self.has_equal_principal:
                payment = interest + (self.amount - left) / repaying
            else:
                payment = min(self.stated_payment or level, balance + interest)
            balance = max(0, balance + interest - payment)
            schedule.append((payment, balance))
        return schedule

    @property
    def payment(self) -> float:
        """The largest, where they differ."""
        return max(payment for payment, _ in self.schedule)


@dataclass(frozen=True)
class Drivers:
    gpus: float
    contracts: tuple[Contract, ...]  # The main one first.
    merchant_price: float
    utilization: float
    price_fall: float  # Each year.
    variable_share: float
    electricity: float  # Each month.
    other_fixed_costs: float
    capex: float  # As it must be funded.
    hardware_cost: float  # Without any VAT.
    value_fall: float
    forced_sale: float
    horizon: int
    loan: Loan | None = None
    price_from_month: int = 1
    delay_months: int = 0
    lost_after_month: int | None = None
    idle_months: int = 0
    has_exit_value: bool = True

    @classmethod
    def of(cls, named: Mapping[str, float]) -> "Drivers":
        """From numbers named as `by_name` names them."""
        prefixes = takewhile(lambda prefix: f"{prefix}revenue" in named, map(contract_prefix, count(1)))
        contracts = tuple(Contract(**_fields_in(named, Contract, prefix)) for prefix in prefixes)
        loan = Loan(**_fields_in(named, Loan, "loan_")) if "loan_amount" in named else None
        return cls(**_fields_in(named, cls, ""), contracts=contracts, loan=loan)

    def by_name(self) -> dict[str, float]:
        parts = {"": self, **{contract_prefix(n): c for n, c in enumerate(self.contracts, 1)}, "loan_": self.loan}
        return {
            prefix + field.name: float(value)
            for prefix, part in parts.items()
            for field in (fields(part) if part else ())
            if isinstance(value := getattr(part, field.name), int | float)
        }


def contract_prefix(number: int) -> str:
    return f"contract_{number}_"


def _fields_in(named: Mapping[str, float], shape: Any, prefix: str) -> dict[str, Any]:
    """A half rounds up, as it does in a workbook."""
    given = ((field, named[prefix + field.name]) for field in fields(shape) if prefix + field.name in named)
    return {
        field.name: value if field.type is float else bool(value) if field.type is bool else int(value + 0.5)
        for field, value in given
    }


@dataclass(frozen=True)
class Projection:
    drivers: Drivers

    @cached_property
    def months(self) -> list[Month]:
        """From month 1 to the horizon, which is never short of the tenor."""
        loan = self.drivers.loan
        last = max(self.drivers.horizon, loan.months if loan else 1)
        return [self._month(number, is_last=number == last) for number in range(1, last + 1)]

    @property
    def loan_months(self) -> list[Month]:
        return self.months[: self.drivers.loan.months if self.drivers.loan else 0]

    @property
    def reserve(self) -> float:
        loan = self.drivers.loan
        return loan.reserve_payments * loan.payment if loan else 0

    @property
    def equity(self) -> float:
        """What the owners pay at closing."""
        loan = self.drivers.loan
        borrowed = loan.amount * (1 - loan.fee) if loan else 0
        return self.drivers.capex + self.reserve - borrowed - sum(c.prepayment for c in self.drivers.contracts)

    @cached_property
    def cover_by_year(self) -> list[tuple[float, float]]:
        """Cash and payments in each loan year, without the balloon."""
        years = ((sum(m.cfads for m in year), sum(m.payment for m in year)) for year in by_year(self.loan_months))
        return list(years)

    @property
    def dscr_by_year(self) -> list[float | None]:
        return [cash / paid if paid else None for cash, paid in self.cover_by_year]

    @property
    def lowest_dscr(self) -> float | None:
        return min((dscr for dscr in self.dscr_by_year if dscr is not None), default=None)

    @property
    def present_value(self) -> float:
        """Of the cash during the loan, at the loan's rate."""
        rate = self.drivers.loan.rate / 12 if self.drivers.loan else 0
        return sum(month.cfads / (1 + rate) ** month.month for month in self.loan_months)

    @property
    def llcr(self) -> float | None:
        return self.present_value / self.drivers.loan.amount if self.drivers.loan else None

    @property
    def arrears(self) -> list[float]:
        """What has had to be found from elsewhere to keep up the payments, from closing to maturity."""
        gaps = (month.payment - month.cfads for month in self.loan_months)
        return list(accumulate(gaps, lambda owed, gap: max(0.0, owed + gap), initial=0.0))

    @property
    def shortfall(self) -> float:
        return max(self.arrears)

    @property
    def summary(self) -> CaseResult:
        return CaseResult(
            dscr_by_year=tuple(self.dscr_by_year),
            lowest_dscr=self.lowest_dscr,
            llcr=self.llcr,
            shortfall=self.shortfall,
            irr_pct=self.irr and 100 * self.irr,
            multiple=self.multiple,
        )

    def balance(self, month: int) -> float:
        loan = self.drivers.loan
        if not loan or month > loan.months:
            return 0
        return loan.schedule[month - 1][1] if month else loan.amount

    def collateral(self, month: float) -> float:
        kept: float = (1 - self.drivers.value_fall) ** (month / 12)
        return self.drivers.hardware_cost * kept * self.drivers.forced_sale

    @property
    def month_of_highest_ltv(self) -> int:
        return max(range(len(self.loan_months) + 1), key=lambda month: self.balance(month) / self.collateral(month))

    @property
    def break_even(self) -> tuple[float, float] | None:
        """The price and the utilisation at which the first month just pays its way."""
        drivers, first = self.drivers, self.months[0]
        sold = sum(contract.gpus for contract in drivers.contracts)
        hours = (sold + max(0, drivers.gpus - sold) * drivers.utilization) * HOURS_A_MONTH
        if not drivers.loan or not hours or not first.revenue or drivers.variable_share >= 1:
            return None
        needed = (first.fixed_costs + first.prepayment_credit + drivers.loan.payment) / (1 - drivers.variable_share)
        return needed / hours, needed / (drivers.gpus * HOURS_A_MONTH * first.revenue / hours)

    @cached_property
    def irr(self) -> float | None:
        """Yearly. Flows that change sign again can have several, and this is the highest; or they can have none."""
        if self.equity <= 0 or not self._worth(MONTHLY_RETURNS[0]) < 0 < self._worth(MONTHLY_RETURNS[-1]):
            return None
        high, low = next(pair for pair in pairwise(MONTHLY_RETURNS) if self._worth(pair[1]) > 0)
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if self._worth(middle) > 0 else (low, middle)
        return (1 + low) ** 12 - 1

    @property
    def multiple(self) -> float | None:
        flows = [-self.equity, *(month.equity_flow for month in self.months)]
        paid_in = -sum(flow for flow in flows if flow < 0)
        return sum(flow for flow in flows if flow > 0) / paid_in if self.equity > 0 else None

    def _worth(self, rate: float) -> float:
        return sum(month.equity_flow / (1 + rate) ** month.month for month in self.months) - self.equity

    def _month(self, number: int, *, is_last: bool) -> Month:
        drivers, loan = self.drivers, self.drivers.loan
        live, idle = self.contracts_in(number)
        is_running = number > drivers.delay_months
        spare = max(0, drivers.gpus - idle - sum(contract.gpus for contract in live)) * is_running
        price = drivers.merchant_price * (1 - drivers.price_fall) ** max(0, (number - drivers.price_from_month) // 12)
        contracted = sum(contract.revenue for contract in live)
        merchant = spare * drivers.utilization * price * HOURS_A_MONTH
        variable = (contracted + merchant) * drivers.variable_share
        credit = sum(contract.prepayment / contract.months for contract in live)
        fixed = drivers.other_fixed_costs + drivers.electricity * is_running
        cfads = contracted + merchant - variable - credit - fixed
        payment = loan.schedule[number - 1][0] if loan and number <= loan.months else 0
        at_maturity = self.reserve - self.balance(number) if loan and number == loan.months else 0
        return Month(
            month=number, spare_gpus=spare, merchant_price=price,
            contract_revenue=contracted, merchant_revenue=merchant, variable_costs=variable,
            prepayment_credit=credit, fixed_costs=fixed, cfads=cfads, payment=payment, balance=self.balance(number),
            collateral=self.collateral(number),
            equity_flow=cfads - payment + at_maturity + self.collateral(number) * (is_last and drivers.has_exit_value),
        )  # fmt: skip

    def contracts_in(self, month: int) -> tuple[list[Contract], float]:
        """Those that are paid, and the GPUs of a lost customer that earn nothing yet."""
        drivers = self.drivers
        live = [c for c in drivers.contracts if 0 < month - drivers.delay_months <= c.months]
        lost = drivers.lost_after_month
        if lost is None or month <= lost or not live or live[0] is not drivers.contracts[0]:
            return live, 0
        return live[1:], live[0].gpus * (month <= lost + drivers.idle_months)


def by_year(months: Sequence[Month]) -> list[Sequence[Month]]:
    return [months[start : start + 12] for start in range(0, len(months), 12)]
