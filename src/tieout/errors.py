"""The errors that reach a user."""


class TieoutError(Exception):
    """Bad usage or input. The message is one line and says what to do."""


class RunStopped(TieoutError):
    """A run ended before its result. Its journal is kept, and `tieout trace` shows how far it got."""
