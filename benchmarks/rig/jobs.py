"""A job for each workflow, and how a troubled run of it is compared with an unbroken one."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

from model_servers import MODEL
from rooms import FREE_EXIT, build
from test_check_with_a_model import MINUTES, PARAPHRASES
from test_model_deliberation import WITH_FEE
from test_model_extraction import OBLIQUE
from test_research_with_a_model import NOTE, QUESTION

from benchmarks.rig.models import Model, answered_in
from benchmarks.rig.sites import open_site
from tieout.models.settings import ModelSettings

JOBS = ("underwrite", "research", "check")
with patch.dict(os.environ, clear=True):  # The user's own variables may name a real model.
    UNCACHED = ModelSettings(model=MODEL, cache=False)
_PAGES = re.compile(r'"([^"]+\.html)"')


def room_in(folder, *changes, add=()):
    notes = {f"note-{n}.md": f"# Note {n}" for n in range(3)}
    return build(folder, FREE_EXIT, WITH_FEE, *OBLIQUE, *changes, add=notes | dict(add))


def command_for(job, folder):
    """Its arguments. The files that it reads are written in `folder`."""
    folder.mkdir(parents=True)
    if job == "underwrite":
        arguments = [room_in(folder)]
    elif job == "research":
        (folder / "note.md").write_text(NOTE)
        arguments = [QUESTION, folder / "note.md"]
    else:
        (folder / "minutes.md").write_text(MINUTES)
        (folder / "draft.md").write_text("\n\n".join(PARAPHRASES))
        arguments = [folder / "draft.md", "--against", folder / "minutes.md"]
    return [job, *arguments, "--model", MODEL, "--no-cache", "--json"]


def result_in(printed, home):
    """The JSON and the page that it names, less what differs between any two runs: ids, folders and timings."""
    run_id, [page] = json.loads(printed)["run_id"], _PAGES.findall(printed)
    result = json.loads(printed.replace(run_id, "RUN").replace(str(home), "HOME"))
    del result["model"]["model_seconds"]
    return result | {"page": Path(page).read_text("utf-8").replace(run_id, "RUN")}


def outline(steps):
    return Counter((step.node, step.label, step.name, step.request_hash) for step in steps)


@dataclass(frozen=True)
class Unbroken:
    result: dict
    requests: Counter
    steps: Counter

    def faults_in(self, command, site, journal, earlier=()):
        """How a run that `command` saw to its end differs. `earlier` are steps that its journal once held."""
        if command.ended().returncode:
            return [f"it ended with {command.returncode}: {command.err[-2000:]}"]
        result, steps = result_in(command.out, site.home), journal.steps()
        faults = [f"its {key} differs" for key in self.result | result if self.result.get(key) != result.get(key)]
        if (taken := outline(steps)) != self.steps:
            faults.append(f"its steps differ: {[*(taken - self.steps), *(self.steps - taken)][:3]}")
        if lost := [step for step in earlier if step not in steps]:
            faults.append(f"{len(lost)} steps were lost or rewritten")
        return faults

    def owed_after(self, steps):
        """The only requests that may be sent once the journal holds these steps."""
        return self.requests - answered_in(steps)


@cache
def unbroken(job):
    """On SQLite, with nothing in its way."""
    with open_site() as site:
        model = Model(site.stack, seconds=0)
        command = site.run(*command_for(job, site.folder / "files"), model=model)
        steps = site.journal_of(command).steps()
        if command.returncode or answered_in(steps) != model.received:
            raise RuntimeError(f"An unbroken {job} failed, or its journal is not what the model saw: {command.err}")
        return Unbroken(result_in(command.out, site.home), model.received, outline(steps))
