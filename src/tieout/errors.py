"""The errors that reach a user."""

from typing import Any


class TieoutError(Exception):
    """Bad usage or input. The message is one line and says what to do. Some have a `code` for programs to act on."""

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class RunStopped(TieoutError):
    """A run ended early, and can be resumed. If rules could finish its work, `result` is what it had by then."""

    def __init__(self, message: str, run_id: str = "", result: Any = None, *, code: str | None = None) -> None:
        super().__init__(message, code=code)
        self.run_id, self.result = run_id, result
