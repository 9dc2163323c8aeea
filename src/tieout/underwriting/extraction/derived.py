"""Values that a document states in two parts, such as servers and GPUs per server."""

import math
from collections.abc import Iterator, Mapping, Sequence

from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import HINTED, LABELLED
from tieout.underwriting.extraction.statements import Statement, stated

# The field, its two parts, how they combine, and the score of the result: below that of the whole, where it is stated.
_RULES = (
    ("gpu_count", "server_count", "gpus_per_server", "*", HINTED),
    ("total_debt", "debt_current", "debt_noncurrent", "+", LABELLED + 0.87),
)


def derived(statements: Sequence[Statement], profiles: Mapping[str, Profile]) -> Iterator[Statement]:
    for field, left, right, operator, score in _RULES:
        firsts, seconds = _best(statements, left), _best(statements, right)
        for key in sorted(firsts.keys() & seconds.keys()):
            first, second = firsts[key], seconds[key]
            parts = (float(first.fact.value), float(second.fact.value))
            value = math.prod(parts) if operator == "*" else sum(parts)
            is_sold = field == "gpu_count" and profiles[key[0]].subject == "customer"
            quotes = list({quote.id: quote for quote in (*first.quotes, *second.quotes)}.values())
            details = first.fact.model_dump(include={"unit", "period", "as_of", "precision"})
            result = stated(
                "contract_gpu_count" if is_sold else field,
                value,
                profiles[key[0]],
                quotes,
                score,
                parts=parts,
                formula=f"{left} {operator} {right}",
                **details,
            )
            yield result.model_copy(update={"period": first.period})


def _best(statements: Sequence[Statement], field: str) -> dict[tuple[str, str], Statement]:
    best: dict[tuple[str, str], Statement] = {}
    for statement in sorted((s for s in statements if s.fact.field == field), key=lambda s: -s.score):
        if statement.fact.status != "implausible":
            best.setdefault((statement.fact.file, statement.fact.period or ""), statement)
    return best
