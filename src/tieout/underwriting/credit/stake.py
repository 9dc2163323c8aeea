"""The return on a stake in the company, which is not the fleet's return."""

from dataclasses import dataclass

from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.terms import Term


@dataclass(frozen=True)
class Stake:
    """At exit the company earns what it does now and what the fleet then adds. Only the fleet builds up cash."""

    room: Dossier
    fleet: Appraisal | None
    investment: Term
    valuation: Term

    @classmethod
    def of(cls, room: Dossier, fleet: Appraisal | None) -> "Stake | None":
        asked, valuation = room.amount_asked(), room.term("pre_money_valuation")
        is_stake = room.role == "equity" and asked and valuation
        return cls(room, fleet, room.term_of(asked), valuation) if is_stake and asked and valuation else None

    @property
    def years(self) -> Term:
        return self.room.assumed("holding_years", "years")

    @property
    def ownership(self) -> Term:
        return self.investment.percent_of(self.valuation + self.investment, "ownership")

    @property
    def multiple_needed(self) -> Term:
        return ((self.room.bar("equity_irr_pct", "%") / 100 + 1) ** self.years).named("multiple_needed", "x")

    @property
    def exit_multiple(self) -> Term | None:
        """The firm's, or else the room's. There is no default."""
        stated = self.room.fact("exit_multiple")
        if "exit_multiple" in self.room.settings.defaults and not (stated and stated.correction):
            return Term.given("exit_multiple", self.room.settings.defaults["exit_multiple"], "policy", "x")
        return self.room.term("exit_multiple")

    @property
    def exit_multiple_needed(self) -> Term | None:
        if not (at_exit := self._at_exit("base")) or at_exit[0].value <= 0:
            return None
        equity = self.investment * self.multiple_needed / self._diluted_share
        return ((equity + at_exit[1]) / at_exit[0]).named("exit_multiple_needed", "x")

    def multiple(self, case: str) -> Term | None:
        times, at_exit = self.exit_multiple, self._at_exit(case)
        if not times or not at_exit:
            return None
        proceeds = (at_exit[0] * times - at_exit[1]).at_least(0) * self._diluted_share
        return (proceeds / self.investment).named(f"{case}_multiple", "x")

    def irr(self, case: str) -> Term | None:
        multiple = self.multiple(case)
        return multiple and ((multiple ** (Term(1, "1") / self.years) - 1) * 100).named(f"{case}_irr", "%")

    @property
    def _diluted_share(self) -> Term:
        return self.ownership / 100 * (1 - self.room.assumed("dilution_pct", "%") / 100)

    def _at_exit(self, case: str) -> tuple[Term, Term] | None:
        """Yearly EBITDA, and net debt."""
        room, currency = self.room, self.room.ledger.currency
        reported, debt, cash = room.fact("ebitda"), room.term("total_debt"), room.term("cash")
        if not reported or not debt or not cash:
            return None
        ebitda, net_debt = room.term_of(reported) * 12 / (reported.months or 12), debt - cash - self.investment
        if self.fleet:
            projection = self.fleet.cases[case]
            held = projection.months[: round(12 * self.years.value)]
            earned = sum(month.cfads + month.prepayment_credit for month in held[-12:])
            kept = sum(month.cfads - month.payment for month in held) + projection.reserve - projection.equity
            owed = projection.balance(min(len(held), len(projection.loan_months)))
            ebitda += self.fleet.modelled(f"{case}_fleet_ebitda_at_exit", earned)
            net_debt += self.fleet.modelled(f"{case}_fleet_net_debt_at_exit", owed - kept)
        return ebitda.named(f"{case}_exit_ebitda", currency), net_debt.named(f"{case}_exit_net_debt", currency)
