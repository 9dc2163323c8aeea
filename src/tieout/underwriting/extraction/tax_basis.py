"""One sum in yuan, given once with VAT and once without."""

import math

from tieout.checking.language.cues import folded
from tieout.underwriting.cues import phrase
from tieout.underwriting.extraction.statements import Statement

_WITHOUT_VAT = phrase("without_vat")
_RATES = (0.06, 0.13)  # On services, and on goods.
_ROUNDING = 0.004


def differ_by_vat(one: Statement, other: Statement) -> bool:
    """The smaller must say that it leaves the tax out, since a real difference can be of the same size."""
    net, gross = sorted((one, other), key=lambda statement: float(statement.fact.value))
    return (
        net.fact.unit == "CNY"
        and any(_WITHOUT_VAT.search(folded(quote.quote)) for quote in net.quotes)
        and any(
            math.isclose(float(net.fact.value) * (1 + rate), float(gross.fact.value), rel_tol=_ROUNDING)
            for rate in _RATES
        )
    )
