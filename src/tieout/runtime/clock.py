"""The event loop on which nodes run."""

import asyncio

from tieout.store.database import seconds_waited


class PatientLoop(asyncio.SelectorEventLoop):
    """Its clock stands still while it waits for the database, so that an outage there times out no call in flight."""

    def time(self) -> float:
        return super().time() - seconds_waited()
