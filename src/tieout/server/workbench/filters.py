"""How the pages write times, costs and the service's messages."""

import re
from datetime import UTC, datetime

from markupsafe import Markup

_FOR_THE_TERMINAL = re.compile(r"\s*(?:(?<=[.)] )|^)[^.]*?(?:: tieout | --[a-z]).*?(?:\.(?= [A-Z])|$)")


def moment(at: datetime) -> Markup:
    """The script puts it in the reader's own zone."""
    return Markup('<time datetime="{}">{:%Y-%m-%d %H:%M} UTC</time>').format(at.isoformat(), at.astimezone(UTC))


def cost(dollars: float | None) -> str:
    return "?" if dollars is None else "–" if not dollars else f"${dollars:.{4 if dollars < 0.1 else 2}f}"


def seconds(length: float) -> str:
    return f"{length:.1f} s" if length < 120 else f"{length / 60:.0f} min"


def without_commands(message: str) -> str:
    """The service's messages end in what to type. A page has buttons for that."""
    return _FOR_THE_TERMINAL.sub("", message).strip() or message


ALL = {"moment": moment, "cost": cost, "seconds": seconds, "without_commands": without_commands}
