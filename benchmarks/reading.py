"""Underwriting a folder of long PDFs, beside the floor: python -m benchmarks.reading FOLDER [PARTS...]

The floor is bare text extraction of the same files, in one process. The parts are `speed`, `scale` and `limits`; the
last makes its own files. Memory is the most that the command and its helpers held together. OCR is off.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pypdfium2
from files import NEW_PAGE, pdf, zipped

from benchmarks.rig.verdicts import conclude

COMMAND = Path(sys.executable).with_name("tieout")
CAP_BYTES = 2 * 2**30


class Timed(NamedTuple):
    seconds: float
    gigabytes: float
    printed: str

    @property
    def reasons(self):
        return [source["reason"] for source in json.loads(self.printed)["sources"] if source["status"] == "unreadable"]


def floor_of(paths):
    started, pages = time.perf_counter(), 0
    for path in paths:
        for page in pypdfium2.PdfDocument(path):
            page.get_textpage().get_text_range()
            pages += 1
    return time.perf_counter() - started, pages


def timed(home, *arguments, is_capped=False):
    environment, most = os.environ | {"TIEOUT_HOME": str(home), "TIEOUT_OCR": "off"}, 0
    cap = ["prlimit", f"--data={CAP_BYTES}", "timeout", "600"] * is_capped
    with tempfile.TemporaryFile("w+") as out:
        started = time.perf_counter()
        command = psutil.Popen([*cap, COMMAND, *arguments], env=environment, stdout=out, stderr=subprocess.DEVNULL)
        while command.poll() is None:
            with suppress(psutil.Error):
                most = max(most, sum(one.memory_info().rss for one in (command, *command.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                command.wait(0.2)
        seconds = time.perf_counter() - started
        out.seek(0)
        return Timed(seconds, most / 2**30, out.read())


def room_of(folder, paths):
    folder.mkdir()
    for path in paths:
        shutil.copy(path, folder)
    return folder


def speed(paths, scratch):
    added = sorted(paths, key=lambda path: path.stat().st_size)[len(paths) // 2]
    (floor, pages), room = floor_of(paths), room_of(scratch / "all", paths)
    print(f"{len(paths)} files, {pages:,} pages; the floor is {floor:.1f} s")
    cold, again = (timed(scratch / "home", "underwrite", room, "--json") for _ in range(2))
    (room / "added.pdf").write_bytes(added.read_bytes() + b"\n")
    more = timed(scratch / "home", "underwrite", room, "--json")
    for name, run, most in (("Cold", cold, 2), ("Again", again, 0.5), ("With one file added", more, 0.5)):
        yield f"{name}: {run.seconds:.1f} s, {run.seconds / floor:.2f} times the floor", run.seconds <= most * floor
    yield f"Memory: {cold.gigabytes:.2f} GB; {len(cold.reasons)} files unread", cold.gigabytes < 2 and not cold.reasons
    helping = min(timed(scratch / "home", "--help").seconds for _ in range(3))
    yield f"--help: {helping:.2f} s", helping < 0.3


def scale(paths, scratch):
    pages, some = {path: len(pypdfium2.PdfDocument(path)) for path in paths}, []
    for path in paths:
        some += [path] * (sum(map(pages.get, some)) + pages[path] <= sum(pages.values()) / 10)
    few, many = (
        timed(scratch / f"home-{name}", "underwrite", room_of(scratch / name, chosen), "--json").seconds
        for name, chosen in (("few", some), ("many", paths))
    )
    ratio = sum(pages.values()) / sum(map(pages.get, some))
    yield f"{ratio:.1f} times the pages: {many / few:.1f} times the time", many / few <= 12


def limits(_paths, scratch):
    def pages(count):
        page, whole = pypdfium2.PdfDocument(pdf("The hall has 12 MW of power. " * 90)), pypdfium2.PdfDocument.new()
        whole.import_pages(page, [0] * count)
        whole.save(path := scratch / "pages.pdf")
        return path.read_bytes()

    rooms = {
        "A 2,000-page PDF": ({"a.pdf": pages(2000)}, None),
        "1,000 files": ({f"{n}.pdf": pdf(f"Invoice {n}.", NEW_PAGE, f"Total: ${n},500") for n in range(1000)}, None),
        "10,001 pages": ({"a.pdf": pages(10_001)}, "pages; split it"),
        "3 million cells": ({"a.csv": b"1,2,3,4,5,6\n" * 500_000}, "cells"),
        "A zip of 1 GB of zeros": ({"a.zip": zipped({f"{n}.txt": bytes(2**27) for n in range(8)})}, "would unpack"),
    }
    for number, (name, (files, refusal)) in enumerate(rooms.items()):
        (room := scratch / f"limit-{number}").mkdir()
        for file, data in (files | {"note.txt": b"The facility amount is $40 million."}).items():
            (room / file).write_bytes(data)
        run = timed(scratch / f"limit-home-{number}", "underwrite", room, "--json", is_capped=True)
        is_right = [refusal in reason for reason in run.reasons] == [True] if refusal else not run.reasons
        yield f"{name}: {'refused' if run.reasons else 'read'}, {run.seconds:.1f} s, {run.gigabytes:.2f} GB", is_right


def main(folder, *parts):
    with tempfile.TemporaryDirectory() as scratch:
        chosen = [part for part in (speed, scale, limits) if not parts or part.__name__ in parts]
        conclude([], *(line for part in chosen for line in part(sorted(Path(folder).glob("*.pdf")), Path(scratch))))


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
