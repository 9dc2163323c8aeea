"""The server under a steady load, while it underwrites: python -m benchmarks.server_load [SECONDS] [RATE]

Requests go out on a fixed schedule, and each is timed from when it was due, so a stall counts against all that it
delays. Half are searches of the example room, by five users. All the while, it is uploaded anew and underwritten.
"""

import asyncio
import json
import random
import sys
import threading
import time
from collections import Counter, defaultdict
from pathlib import Path

from team import STAFF, Firm, events_of, served

from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude
from tieout.service.stats import Spread

TARGET_MS = 250
_ROOM = Path(__file__).parent.parent / "examples" / "larkspur"
_WORDS = ["revenue", "lien", "power", "termination", "warranty", "price", "delivery", "interest", "customer", "uptime"]
_READS = {  # With the share of all requests, in percent.
    "documents/{document}": 14,
    "documents?collection_id={room}": 10,
    "documents/{document}/content": 5,
    "runs": 10,
    "runs/{run}": 10,
    "runs/{run}/result": 1,
}


class Connections:
    """A bare HTTP/1.1 client, since a full one would take more of the processor than the server does."""

    def __init__(self, port):
        self._port, self._idle = port, []

    async def send(self, path, token, body):
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self._port)
        data = json.dumps(body).encode() if body else b""
        head = f"{'POST' if body else 'GET'} /v1/{path} HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer {token}\r\n"
        writer.write(f"{head}Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n".encode() + data)
        answer = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
        await reader.readexactly(int(answer.partition("content-length:")[2].split()[0]))
        self._idle.append((reader, writer))
        asyncio.get_running_loop().call_later(2, self._close_if_idle, reader, writer)  # Before the server does.
        return int(answer.split()[1])

    def _close_if_idle(self, *connection):
        if connection in self._idle[:-1]:
            self._idle.remove(connection)
            connection[1].close()


async def under_load(port, requests, rate):
    """The statuses, and each kind's milliseconds."""
    connections, statuses, times = Connections(port), Counter(), defaultdict(list)

    async def timed(due, kind, *request):
        try:
            statuses[await connections.send(*request)] += 1
        except (OSError, asyncio.IncompleteReadError) as error:
            statuses[type(error).__name__] += 1
        times[kind].append(1_000 * (time.monotonic() - due))

    started = time.monotonic()
    async with asyncio.TaskGroup() as sending:
        for number, request in enumerate(requests):
            await asyncio.sleep((due := started + number / rate) - time.monotonic())
            sending.create_task(timed(due, *request))
    return statuses, times


def underwritten(person):
    files = {str(path.relative_to(_ROOM)): path.read_bytes() for path in _ROOM.rglob("*") if path.is_file()}
    room = person.room(files, {"everyone": "read"})
    run = person.ok("POST", "underwrite", {"collection_id": room})["run_id"]
    return room, run, events_of(person, run)[-1][1]["status"]


def measured(seconds, rate):
    """The statuses, each kind's milliseconds, and how the runs meanwhile ended."""
    with open_site() as site, served(site.folder / "log", environment=site.environment) as (_, printed, client):
        firm, chance = Firm(site.workspace(), client), random.Random(1)
        room, run, _ = underwritten(firm.ana)
        documents = [document["id"] for document in firm.ana.ok("GET", "documents")["items"]]
        requests = []
        for kind in chance.choices([*_READS, "search"], [*_READS.values(), 50], k=seconds * rate):
            query = {"query": " ".join(chance.sample(_WORDS, 3)), "collection_id": room} if kind == "search" else None
            path = kind.format(room=room, run=run, document=chance.choice(documents))
            requests.append((kind, path, getattr(firm, chance.choice(list(STAFF))).token, query))
        endings, is_over = [], threading.Event()

        def keep_underwriting():
            while not is_over.is_set():
                endings.append(underwritten(firm.cal)[2])

        (busy := threading.Thread(target=keep_underwriting)).start()
        try:
            return *asyncio.run(under_load(int(printed["url"].rpartition(":")[2]), requests, rate)), endings
        finally:
            is_over.set()
            busy.join()


def main(seconds=60, rate=200):
    statuses, times, endings = measured(seconds, rate)
    for kind, own in times.items():
        print(f"{kind}: {len(own)} requests, P50 {Spread.of(own).p50:.0f} ms, P95 {Spread.of(own).p95:.0f} ms")
    spread = Spread.of(every := [ms for own in times.values() for ms in own])
    figure = f"{rate} a second for {seconds} s: "
    figure += f"P50 {spread.p50:.0f} ms, P95 {spread.p95:.0f} ms, slowest {max(every):.0f} ms"
    conclude(
        [f"{count} answers of {status}" for status, count in statuses.items() if status != 200]
        + [f"a run ended {status}" for status in endings if status != "completed"],
        (f"{figure}, beside {len(endings)} underwritings (target: P95 under {TARGET_MS} ms)", spread.p95 < TARGET_MS),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
