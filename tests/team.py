"""A firm on the real application: an analyst with a data room, her colleagues, and a rival tenant."""

import io
import json
import re
import subprocess
import zlib
from contextlib import contextmanager
from dataclasses import dataclass

import httpx2
from fastapi.testclient import TestClient
from rooms import CLEAN
from sqlalchemy import select
from test_cli import COMMAND

from tieout.policy.people import operator
from tieout.server.app import create_app
from tieout.service import operating
from tieout.service.dispatching import take_up
from tieout.service.workspace import open_workspace
from tieout.store.database import Store
from tieout.store.tables import blobs, metadata

STAFF = {"ana": "analyst", "cal": "analyst", "rex": "reviewer", "ria": "reviewer", "ada": "admin"}
NOTE = "Revenue was $5 million in 2031. The canteen serves quince on Fridays."
QUESTION = "What was revenue in 2031?"


@dataclass
class Person:
    name: str
    tenant: str
    token: str
    client: httpx2.Client

    def __call__(self, method, path, body=None, *, key=None, **options):
        headers = {"Authorization": f"Bearer {self.token}"} | ({"Idempotency-Key": key} if key else {})
        return self.client.request(
            method, path if path.startswith("/") else f"/v1/{path}", json=body, headers=headers, **options
        )

    def ok(self, method, path, body=None, **options):
        answer = self(method, path, body, **options)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def refused(self, method, path, body=None, **options):
        """The error's code."""
        answer = self(method, path, body, **options)
        assert answer.status_code >= 400, answer.text
        return answer.json()["error"]["code"]

    def upload(self, files, **form):
        return self.ok("POST", "documents", files=multipart(files), data=form)["documents"]

    def room(self, files=None, access=None, **form):
        collection = self.ok("POST", "collections", {"name": "Room", "access": access or {}})["id"]
        self.upload(files or {"note.md": NOTE}, collection_id=collection, **form)
        return collection

    def run(self, intent, **body):
        """Started through the API, and driven here as the server's own process would drive it."""
        run_id = self.ok("POST", intent, body)["run_id"]
        take_up(self.tenant, run_id)
        return run_id

    def look_up(self, collection, **body):
        return self.run("research", collection_id=collection, question=QUESTION, **body)

    def memo(self, access):
        return self.run("underwrite", collection_id=self.room(CLEAN, access))

    def confirmed(self, path, **body):
        """Previewed, and then executed with the token."""
        return self.ok("POST", path, body | {"approval_token": self.ok("POST", path, body)["approval_token"]})

    def approve(self, outcome):
        return self(
            "POST", f"approvals/{outcome['approval']['id']}/approve", {"preview_hash": outcome["preview"]["hash"]}
        )

    def search(self, query, **body):
        return self.ok("POST", "search", {"query": query, **body})["hits"]


class Firm:
    """Each of `STAFF` is an attribute. `rival` is the admin of another tenant, and its only user."""

    def __init__(self, workspace, client):
        self.client, self._local = client, workspace
        for tenant in ("firm", "other"):
            operating.add_tenant(workspace, tenant)
        for name, role in STAFF.items():
            setattr(self, name, self._hire("firm", name, role))
        self.rival = self._hire("other", "ana", "admin")  # The same name must not make them the same person.

    def operator(self, tenant="firm"):
        return self._local.as_(operator(Store(self._local.store.engine, tenant), "operator"))

    def set(self, **settings):
        operating.set_tenant(self.operator(), {name: json.dumps(value) for name, value in settings.items()})

    def _hire(self, tenant, name, role):
        operating.add_user(self.operator(tenant), name, role)
        return Person(name, tenant, operating.issue_token(self.operator(tenant), name, None).secret, self.client)


def multipart(files, field="files"):
    return [
        (field, (name, io.BytesIO(data.encode() if isinstance(data, str) else data))) for name, data in files.items()
    ]


@contextmanager
def open_firm(models=None):
    with open_workspace() as workspace, TestClient(create_app(workspace, models)) as client:
        yield Firm(workspace, client)


@contextmanager
def served(log, *flags, environment=None):
    """`tieout serve` itself. It yields the process, what it printed, and a client."""
    command = [COMMAND, "serve", "--port", "0", "--json", *flags]
    with (
        log.open("a") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=environment) as server,
    ):
        try:
            printed = json.loads(server.stdout.readline() or "null")
            assert printed, log.read_text()
            with httpx2.Client(base_url=printed["url"], timeout=120) as client:
                yield server, printed, client
        finally:
            server.terminate()


def everything_stored(store):
    rows = [str(tuple(row)).encode() for table in metadata.tables.values() for row in store.rows(select(table))]
    return b"".join([*rows, *(zlib.decompress(row.data) for row in store.rows(select(blobs)))])


def events_of(person, run_id):
    """Each event's name and data, to the end of the stream."""
    text = person("GET", f"runs/{run_id}/events").text
    return [(name, json.loads(data)) for name, data in re.findall(r"event: (\w+)\ndata: (.*)", text)]
