"""How long a citation in a long PDF takes to open in Chromium: python -m benchmarks.citation FILE.pdf

The file is underwritten through `tieout serve`. The server is then restarted, so that the first click finds nothing in
memory. Each time runs from the click until the page's picture has been decoded.
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

import pypdfium2
from browsing import chromium, signed_in
from team import Person, events_of, served

from benchmarks.rig.verdicts import conclude

TARGET_MS, CLICKS = 500, 30
_TIMED_CLICK = """async mark => {
  const [pane, started] = [document.getElementById("pane"), performance.now()];
  await new Promise(done => { new MutationObserver(done).observe(pane, {childList: true}); mark.click() });
  await pane.querySelector(".leaf img").decode();
  return [performance.now() - started, pane.querySelectorAll("rect.quote").length];
}"""


def main(path):
    with tempfile.TemporaryDirectory() as home, chromium() as browser:
        environment, log = os.environ | {"TIEOUT_HOME": home}, Path(home, "log")
        with served(log, environment=environment) as (_, server, client):
            admin = Person("", "local", server["token"], client)
            run = admin.ok("POST", "underwrite", {"collection_id": admin.room({path.name: path.read_bytes()})})[
                "run_id"
            ]
            events_of(admin, run)
        with served(log, environment=environment) as (_, server, _):
            page = signed_in(browser, server["url"], admin.token, complaints := [])
            page.goto(f"/runs/{run}")
            marks = {mark.inner_text(): mark for mark in page.locator(".reading a.mark:not(.sum)").all()}
            times, boxes = zip(*(mark.evaluate(_TIMED_CLICK) for mark in list(marks.values())[:CLICKS]), strict=True)
    figure = (
        f"{len(times)} citations in {len(pypdfium2.PdfDocument(path))} pages, {sum(map(bool, boxes))} highlighted: "
    )
    figure += f"first {times[0]:.0f} ms, median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms"
    conclude(complaints, (f"{figure} (target: under {TARGET_MS} ms)", max(times) < TARGET_MS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
