"""The errors that reach a user."""

from typing import Any


class TieoutError(Exception):
    """Bad usage or input. The message is one line and says what to do."""


class RunStopped(TieoutError):
    """A run ended early, and can be resumed. If it was the budget that ended it, `result` is what it had by then."""

    def __init__(self, message: str, run_id: str = "", result: Any = None) -> None:
        super().__init__(message)
        self.run_id, self.result = run_id, result
