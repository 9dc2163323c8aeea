"""Real `tieout` processes, on a database that can be watched while they run."""

import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

from services import PATIENCE_SECONDS, fresh_database, wait_until
from sqlalchemy import func, select

from tieout.runtime.journal import Journal
from tieout.service.workspace import DATABASE_FILE, open_workspace
from tieout.store.database import open_store
from tieout.store.tables import steps

_THE_USERS_OWN = ("TIEOUT_", "OTEL_", "TEMPORAL_", "OPENAI_")
_RUN_LINE = re.compile(r"^ *run ([0-9a-f]+)", re.M)
# A shell's background job ignores SIGINT, and its children would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Command(subprocess.Popen):
    """`out` and `err` grow as it writes."""

    def __init__(self, arguments, environment):
        command = [Path(sys.executable).with_name("tieout"), *map(str, arguments)]
        self.started_at, self.out, self.err = time.time(), "", ""
        super().__init__(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8")
        streams = {"out": self.stdout, "err": self.stderr}
        self._readers = [threading.Thread(target=self._read, args=item, daemon=True) for item in streams.items()]
        for reader in self._readers:
            reader.start()

    def _read(self, name, stream):
        with stream:
            for line in stream:
                setattr(self, name, getattr(self, name) + line)

    def ended(self):
        self.wait(PATIENCE_SECONDS)
        for reader in self._readers:
            reader.join()
        return self

    def signalled(self, number):
        self.send_signal(number)
        return self.ended()

    def wait_until(self, condition, what):
        def holds():
            has_ended = self.poll() is not None
            if not (value := condition()) and has_ended:
                raise RuntimeError(f"The command ended with {self.returncode} before {what}: {self.ended().err}")
            return value

        return wait_until(holds, what, every=0.005)


class Site:
    """One installation: a laptop, or a client with its workers."""

    def __init__(self, folder, variables, stack):
        self.folder, self.home, self.stack = folder, folder / "home", stack
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(_THE_USERS_OWN)}
        self.environment = inherited | {"TIEOUT_HOME": str(self.home), "NO_PROXY": "*", **variables}

    def start(self, *arguments, model=None, **variables):
        command = Command(arguments, self.environment | (model.environment if model else {}) | variables)
        self.stack.callback(command.signalled, signal.SIGKILL)
        return command

    def run(self, *arguments, **options):
        return self.start(*arguments, **options).ended()

    def workers(self, *models, slots=12):
        """One for each model server. Each has a home of its own, and only workers have a key."""
        homes = (tempfile.mkdtemp(prefix="worker-", dir=self.folder) for _ in models)
        started = [self.start("worker", "--slots", slots, model=model, TIEOUT_HOME=next(homes)) for model in models]
        for worker in started:
            worker.wait_until(lambda worker=worker: worker.out, "it was listening")
        return started

    def workspace(self):
        """For a client in this process."""
        with patch.dict(os.environ, self.environment, clear=True):
            return self.stack.enter_context(open_workspace())

    @cached_property
    def store(self):
        self.home.mkdir(exist_ok=True)
        url = self.environment.get("TIEOUT_DATABASE_URL", f"sqlite:///{self.home / DATABASE_FILE}")
        return self.stack.enter_context(open_store(url))

    def journal_of(self, command):
        """Once the command has said which run it drives."""
        return Journal(self.store, command.wait_until(lambda: _RUN_LINE.search(command.err), "its run began")[1])

    def wait_for_steps(self, command, count):
        """Returns the journal of its run."""
        journal = self.journal_of(command)
        taken = select(func.count()).select_from(steps).filter_by(run=journal.run_id)
        command.wait_until(lambda: self.store.scalar(taken) >= count, f"step {count}")
        return journal


@contextmanager
def open_site(postgres=None, temporal=None):
    """On SQLite, or a new database of the server `postgres`. With `temporal`, its runs go to a new task queue."""
    with ExitStack() as stack:
        folder, variables = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tieout-site-"))), {}
        if postgres:
            variables["TIEOUT_DATABASE_URL"] = stack.enter_context(fresh_database(postgres))
        if temporal:
            variables |= {"TIEOUT_TEMPORAL_ADDRESS": temporal, "TIEOUT_TASK_QUEUE": secrets.token_hex(6)}
        yield Site(folder.resolve(), variables, stack)
