"""The refusals that programs tell apart by their codes."""

from tieout.errors import TieoutError


def denied(message: str) -> TieoutError:
    return TieoutError(message, code="policy_denied")


def not_found(what: str) -> TieoutError:
    """The same words whether it is forbidden or does not exist."""
    return TieoutError(f"There is no such {what}, or you have no access to it. Check its id.", code="not_found")


def conflict(message: str) -> TieoutError:
    return TieoutError(message, code="conflict")


def stale(message: str) -> TieoutError:
    return TieoutError(message, code="stale_data")
