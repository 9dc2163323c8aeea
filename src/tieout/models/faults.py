"""The ways in which a call to a model fails."""

from typing import Final, Literal

Fault = Literal[
    "too_long", "bad_reply", "empty_reply", "refused", "rejected", "rate_limited", "no_quota", "server_error",
    "timeout", "unreachable", "model_error", "wrong_key", "unknown_model", "over_budget", "halted",
    "policy_denied",
]  # fmt: skip
FATAL: frozenset[Fault] = frozenset(["wrong_key", "unknown_model", "policy_denied"])
"""Mistakes in the settings, and the policy's refusals. They end the run. Any other fault leaves the rules' result."""
TOO_LONG: Final = "too_long"
"""The request overflowed the context, or its reply was cut off. Asking for less may succeed."""
WITHHELD: frozenset[Fault] = frozenset(["over_budget", "halted"])
"""The call was not sent, since the run may send no more. Rules go on in its place, and a resumed run asks it."""

# These reach the memo, so they hold nothing that a model or a server wrote.
_MESSAGES: dict[Fault, str] = {
    "too_long": "the request or its reply was too long for the model",
    "bad_reply": "the model's reply was not in the form asked for",
    "empty_reply": "the model's reply was empty",
    "refused": "the model declined to answer",
    "rejected": "the model's server rejected the request",
    "rate_limited": "the model's rate limit was reached",
    "no_quota": "the account's quota or credit with the provider is used up",
    "server_error": "the model's server failed",
    "timeout": "the model did not answer in time",
    "unreachable": "the model's server could not be reached",
    "model_error": "the call to the model failed",
    "over_budget": "the budget was spent",
    "halted": "the model gave one empty reply after another, and was not asked again",
    "policy_denied": "{detail}",
    "wrong_key": "The server of {model} did not accept the key. Set the provider's API key variable to a valid one.",
    "unknown_model": "The server of {model} has no model of that name. Check the name, and the server's URL.",
}


class ModelFault(Exception):
    """One attempt failed. `detail` is for a repair, and only the policy's reaches a reader."""

    def __init__(self, code: Fault, detail: str = "", *, model: str = "", retry_after: float | None = None) -> None:
        self.code, self.detail, self.retry_after = code, detail, retry_after
        self.message = _MESSAGES[code].format(model=model, detail=detail)
        super().__init__(self.message)
