"""Freeze a worker, and wake it once its nodes have moved: python -m benchmarks.woken_worker

It wakes to the replies that it was waiting for, while the run is still going on. The other worker is kept waiting for
its own, so any row that changes meanwhile is the woken one's doing.
"""

import signal
from dataclasses import dataclass

from services import postgres_url, temporal_address
from sqlalchemy import select

from benchmarks.rig.jobs import command_for, unbroken
from benchmarks.rig.models import Model
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude
from tieout.store.tables import metadata
from tieout.underwriting.experts import EXPERTS


@dataclass(frozen=True)
class Waking:
    rows_changed: int
    calls_sent: int
    faults: list[str]


def wake_a_worker(postgres, temporal):
    with open_site(postgres, temporal) as site:
        first, second = Model(site.stack), Model(site.stack)
        first.hold("expert")
        second.hold("expert")
        [frozen] = site.workers(first)
        client = site.start(*command_for("underwrite", site.folder / "files"))
        client.wait_until(lambda: first.held == len(EXPERTS), "every expert had asked")
        frozen.send_signal(signal.SIGSTOP)
        first.release()
        site.workers(second)
        client.wait_until(lambda: second.held == len(EXPERTS), "every expert had moved")
        rows, sent = every_row(site.store), first.received
        frozen.send_signal(signal.SIGCONT)
        frozen.signalled(signal.SIGTERM)  # It sees its nodes to their ends before it goes.
        changed = rows ^ every_row(site.store)
        second.release()
        faults = unbroken("underwrite").faults_in(client, site, site.journal_of(client))
        return Waking(len(changed), (first.received - sent).total(), faults)


def every_row(store):
    return {f"{table.name} {tuple(row)}" for table in metadata.sorted_tables for row in store.rows(select(table))}


def main():
    with postgres_url() as postgres, temporal_address() as temporal:
        waking = wake_a_worker(postgres, temporal)
    figure = f"once woken, it changed {waking.rows_changed} rows and sent {waking.calls_sent} calls (target: none)"
    conclude(waking.faults, (figure, not (waking.rows_changed or waking.calls_sent)))


if __name__ == "__main__":
    main()
