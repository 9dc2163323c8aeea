"""List prices and context sizes, from the table that ships with genai-prices. It needs no key or network."""

from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


def cost_of(name: str, input_tokens: int, output_tokens: int) -> float | None:
    """In US dollars, with no discount for a provider's own cache. None for a model that is not listed."""
    listed = _listed(name, input_tokens, output_tokens)
    return float(listed.total_price) if listed else None


def context_of(name: str) -> int | None:
    listed = _listed(name, 1, 1)
    return listed.model.context_window if listed else None


def _listed(name: str, input_tokens: int, output_tokens: int) -> "PriceCalculation | None":
    from genai_prices import Usage, calc_price  # Slow to import, and most runs name no model.

    provider, _, model = name.partition(":")
    with suppress(LookupError, ValueError):
        usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
        return calc_price(usage, model, provider_id=provider.partition("-")[0])
    return None
