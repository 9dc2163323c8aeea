"""What verifying has found so far."""

from dataclasses import dataclass, field


@dataclass
class Notes:
    faults: list[str] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)
    recomputed: set[object] = field(default_factory=set)


def short(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= 100 else f"{flat[:100]}…"
