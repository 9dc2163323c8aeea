"""Values that a document states in parts, such as servers and GPUs per server."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from tieout.checking.formulas import evaluate
from tieout.evidence.numbers import tidy
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED, NAMED, NEARBY
from tieout.underwriting.extraction.statements import Statement, stated

Parts = dict[str, Statement]


@dataclass(frozen=True)
class _Rule:
    field: str
    formula: str  # Worked from left to right.
    score: float  # Below that of the whole, where it is stated.
    precision: float | None = None  # By default, that of the first part.
    any_parts: bool = False  # Whether it is a sum of those of its parts that are stated.


_MONTHS_IN_A_QUARTER = 3
_LOANS = "short_term_loans + long_term_debt_due"
_OTHER_DEBT = "finance_leases + bonds"
# For each field, the first rule whose parts a document states is used.
_RULES = (
    _Rule("gpu_count", "server_count * gpus_per_server", HINTED),
    _Rule("price_per_gpu_hour", "rent_per_server_hour / gpus_per_server", NAMED, 0.01),
    _Rule("price_per_gpu_hour", "rent_per_gpu_month / hours_per_month", NAMED, 0.01),
    _Rule("price_per_gpu_hour", "rent_per_gpu_month / 730", NAMED, 0.01),
    _Rule("price_per_gpu_hour", "rent_per_server_month / gpus_per_server / hours_per_month", NAMED, 0.01),
    _Rule("price_per_gpu_hour", "rent_per_server_month / gpus_per_server / 730", NAMED, 0.01),
    _Rule("price_per_gpu_hour", "rent_per_server_year / gpus_per_server / 8760", NAMED, 0.01),
    _Rule("contract_term_months", "contract_value / rent_per_server_month / server_count", NEARBY, 1),
    _Rule("colocation_rate_per_kw_month", "rent_per_rack_month / rack_limit_kw", HINTED, 1),
    _Rule("contracted_power_mw", "supply_kva * power_factor / 1000", HINTED, 0.001),
    _Rule("contracted_power_mw", "rack_count * rack_limit_kw / 1000", HINTED - 0.01, 0.001),
    _Rule("interest_rate_pct", "spread_bps / 100 + base_rate_pct", HINTED, 0.01),
    _Rule("balloon_pct", "balloon_amount / facility_amount * 100", NAMED, 0.1),
    _Rule("cash", "monetary_funds - restricted_funds", LABELLED + 0.5),
    _Rule("cash", "monetary_funds", LABELLED + 0.4),
    _Rule("debt_current", _LOANS, LABELLED + 0.5, any_parts=True),
    _Rule("total_debt", "debt_current + debt_noncurrent", LABELLED + 0.87),
    _Rule("total_debt", f"{_LOANS} + long_term_loans + {_OTHER_DEBT}", LABELLED + 0.5, any_parts=True),
    _Rule("total_debt", f"bank_loans + {_OTHER_DEBT}", LABELLED + 0.5, any_parts=True),
)


def derived(statements: Sequence[Statement], profiles: Mapping[str, Profile]) -> list[Statement]:
    results = list(_results(statements, profiles))
    # Doubt of one period's sum extends to the file's others, or last year's would be taken for the latest.
    doubted = {_kind(result) for result, is_doubtful in results if is_doubtful}
    return [result for result, _ in results if _kind(result) not in doubted]


def _kind(result: Statement) -> tuple[str, str, str | None]:
    return result.fact.file, result.fact.field, result.fact.scope


def _results(statements: Sequence[Statement], profiles: Mapping[str, Profile]) -> Iterator[tuple[Statement, bool]]:
    for (file, *_), parts in sorted(_best(statements).items()):
        profile = profiles[file]
        if profile.in_chinese:  # Its papers count servers, and often leave their size to the quote.
            parts = _server_size(statements) | parts
        done = set()
        for rule in _RULES:
            if rule.field not in done and (formula := _formula(rule, parts)):
                done.add(rule.field)
                result = _result(rule, formula, parts, profile)
                yield result, _is_doubtful(rule, float(result.fact.value), parts)


def _is_doubtful(rule: _Rule, value: float, parts: Parts) -> bool:
    whole = parts.get(rule.field)
    if rule.any_parts:  # A sum of some lines of debt may have left others out.
        return "other_borrowings" in parts or bool(whole and float(whole.fact.value) > value + whole.fact.precision)
    if rule.field == "cash":  # The notes may say that less than the balance is free.
        return bool(whole and whole.score >= NAMED and float(whole.fact.value) < value - whole.fact.precision)
    # A term that is worked back from the price only fills a gap, and a ramp or a discount would make it uneven.
    return rule.field == "contract_term_months" and (whole is not None or value % _MONTHS_IN_A_QUARTER != 0)


def _formula(rule: _Rule, parts: Parts) -> str:
    names = _names(rule.formula)
    found = [name for name in names if name in parts]
    if not rule.any_parts:
        return rule.formula if found == names else ""
    # Leases and bonds are the whole debt only where no bank's loans stand on one undivided line.
    omits_bank_loans = "bank_loans" in parts and rule.field == "total_debt" and set(found) <= set(_names(_OTHER_DEBT))
    return "" if omits_bank_loans else " + ".join(found)


def _names(formula: str) -> list[str]:
    return [word for word in formula.split() if word.isidentifier()]


def _result(rule: _Rule, formula: str, parts: Parts, profile: Profile) -> Statement:
    used = [parts[name] for name in _names(formula)]
    values = {part.fact.field: float(part.fact.value) for part in used}
    first, spec = used[0], field_specs()[rule.field]
    details = first.fact.model_dump(include={"unit", "period", "as_of", "precision", "scope"})
    if rule.precision:
        details["precision"] = rule.precision
    if spec.kind in ("power", "percent", "duration"):
        details["unit"] = spec.unit or "%"
    value = tidy(evaluate(formula, values))
    if profile.in_chinese and not spec.range[0] <= value <= spec.range[1]:
        details["status"] = "implausible"
    is_count = rule.field == "gpu_count"
    score = NAMED if is_count and profile.in_chinese else rule.score
    result = stated(
        "contract_gpu_count" if is_count and profile.subject == "customer" else rule.field,
        value,
        profile,
        list({quote.id: quote for part in used for quote in part.quotes}.values()),
        min(score, first.score) if profile.in_chinese else score,
        parts=tuple(values.values()),
        formula=formula,
        **details,
    )
    return result.model_copy(update={"period": first.period, "approximate": profile.in_chinese and first.approximate})


def _period(statement: Statement) -> str:
    """A balance for a year stands on that year's last day."""
    period = statement.fact.period or ""
    return period.removesuffix("-12-31") if field_specs()[statement.fact.field].balance else period


def _server_size(statements: Sequence[Statement]) -> Parts:
    """The GPUs in a server, if the whole room gives one number for them."""
    sizes = [s for s in statements if s.fact.field == "gpus_per_server" and s.fact.status != "implausible"]
    if len({size.fact.value for size in sizes}) != 1:
        return {}
    return {"gpus_per_server": max(sizes, key=lambda size: size.fact.authority)}


def _best(statements: Sequence[Statement]) -> dict[tuple[str, str, str], Parts]:
    """The best statement of each field, for each file, period and order."""
    best: defaultdict[tuple[str, str, str], Parts] = defaultdict(dict)
    for statement in sorted(statements, key=lambda s: -s.score):
        if (fact := statement.fact).status != "implausible":
            best[fact.file, _period(statement), fact.scope or ""].setdefault(fact.field, statement)
    return best
