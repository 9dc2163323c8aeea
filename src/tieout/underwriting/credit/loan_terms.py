"""The loan's rate, which a term sheet may give only as a margin."""

import re

from tieout.checking.language.cues import folded
from tieout.underwriting.clauses import clause
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.terms import Term

_FIXED = clause("fixed_rate")
_BASE_RATE = re.compile(
    r"(?<![a-z])(?:sofr|sonia|euribor|bbs[wy]|sora|corra|[nsch]t?ibor|lpr|prime|bkbm|tona)(?![a-z])"
)


def base_rate_name(room: Dossier) -> str | None:
    spread = room.as_read(fact) if (fact := room.fact("spread_bps")) else None
    document = next((d for d in room.collection.documents if spread and d.file == spread.file), None)
    texts = [room.quote_of(spread), *(block.text for block in document.blocks)] if spread and document else []
    return next((found[0].upper() for text in texts if (found := _BASE_RATE.search(folded(text)))), None)


def interest_rate(room: Dossier) -> Term | None:
    """All-in. A margin is never taken for the rate."""
    rate, spread = room.term("interest_rate_pct"), room.term("spread_bps")
    if rate or not spread or not (name := base_rate_name(room)) or not (base := room.settings.base_rates.get(name)):
        return rate
    return (room.dated(name.lower(), base.pct, base, "%") + spread / 100).named("interest_rate_pct", "%")


def is_floating(room: Dossier) -> bool:
    return bool(room.fact("spread_bps")) and not room.find(_FIXED)
