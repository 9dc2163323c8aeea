"""Generated from the tables of routes and tools, so that a new one is tried without anyone remembering to."""

import re
from dataclasses import dataclass
from typing import get_args

import pytest
from pydantic import BaseModel
from sqlalchemy import func, select
from team import QUESTION, Person, multipart, open_firm

from tieout.policy.risk import LEAST_RISK
from tieout.runtime.actions import Failure
from tieout.runtime.journal import Journal
from tieout.server.app import create_app
from tieout.server.door import PUBLIC
from tieout.service import gateway, operating
from tieout.service.exporting import export_tool
from tieout.service.guard import Guard
from tieout.service.registry import contracts, registry_for, registry_of
from tieout.store.tables import metadata

SPEC = create_app(None, None).openapi()
ROUTES = {
    operation["operationId"]: (method.upper(), path, operation)
    for path, methods in SPEC["paths"].items()
    for method, operation in methods.items()
    if path not in PUBLIC
}
# A valid value for each field that some route requires. A route that needs another fails until it is added here.
SAMPLES = {
    "name": "A name",
    "query": "quince",
    "question": QUESTION,
    "draft_text": "Revenue was $5 million in 2031.",
    "access": {"everyone": "write"},
    "classification": "restricted",
    "node": "plan",
    "values": {"question": "What was net income in 2031?"},
    "rating": 1,
    "off": False,
    "task_id": "t",
    "intent": "export",
    "idempotency_key": "k",
    "preview_hash": "0" * 64,
}
NEVER_WRITTEN_BY_A_REFUSAL = [table for name, table in metadata.tables.items() if name != "audit"]


@dataclass
class World:
    firm: object
    ids: dict

    def request(self, name, ids=None, **changes):
        """The route's method, path and body, aimed at Ana's things. And whether it names any of them."""
        ids, (method, pattern, operation) = ids or self.ids, ROUTES[name]
        path = re.sub(r"{(\w+)}", lambda found: ids[found[1]], pattern)
        params = {
            p["name"]: ids[p["name"]]
            for p in operation.get("parameters", ())
            if p["in"] == "query" and p["name"] in ids
        }
        options, named = {"params": params}, path != pattern or bool(params)
        for media, content in operation.get("requestBody", {}).get("content", {}).items():
            schema = SPEC["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
            targets = [field for field in ("collection_id", "resource_id") if field in schema["properties"]]
            wanted = [*schema.get("required", ()), *(f for f in ("draft_text", "rating") if f in schema["properties"])]
            uploads = [field for field in wanted if field in ("file", "files")]
            values = SAMPLES | ids | {"action": "execute"} | changes
            body = {field: values[field] for field in (*wanted, *targets, *changes) if field not in uploads}
            named = named or bool(targets)
            is_json = media == "application/json"
            options |= (
                {"body": body} if is_json else {"data": body, "files": multipart({"note.md": "New."}, uploads[0])}
            )
        return (method, path, options), named

    def send(self, person, name, ids=None, **changes):
        (method, path, options), _ = self.request(name, ids, **changes)
        return person(method, path, **options)

    def rows(self):
        store = self.firm.operator().store
        return {table.name: store.rows(select(table)) for table in NEVER_WRITTEN_BY_A_REFUSAL}


@pytest.fixture
def world():
    with open_firm() as firm:
        ana = firm.ana
        collection = ana.room()
        run = ana.look_up(collection)
        ids = {
            "collection_id": collection,
            "document_id": ana.ok("GET", "documents")["items"][0]["id"],
            "run_id": run,
            "resource_id": run,
            "export_id": ana.confirmed(f"runs/{run}/exports")["export_id"],
            "approval_id": ana.ok("POST", f"runs/{run}/release", {})["approval"]["id"],
        }
        yield World(firm, ids)


def test_only_health_and_the_description_need_no_token(world):
    revoked = operating.issue_token(world.firm.operator(), "ana", None)
    operating.revoke_token(world.firm.operator(), revoked.id)
    before = world.rows()
    for token in ("-", revoked.secret, world.firm.ana.token[:-1]):
        stranger = Person("", "", token, world.firm.client)
        assert {name: world.send(stranger, name).status_code for name in ROUTES} == dict.fromkeys(ROUTES, 401)
    assert [world.firm.client.get(path).status_code for path in (*PUBLIC, "/v1/me", "/v1/new")] == [200, 200, 401, 401]
    assert world.rows() == before


@pytest.mark.parametrize("who", ["rival", "cal", "rex", "ada"])
def test_no_route_gives_an_outsider_anything_of_anas_and_forbidden_looks_like_absent(world, who):
    outsider, before = getattr(world.firm, who), world.rows()
    absent = {name: re.sub(r"[0-9a-f]{12}$", "0" * 12, id_) for name, id_ in world.ids.items()}
    aimed = [name for name in ROUTES if world.request(name)[1]]
    for name in aimed:
        forbidden, missing = world.send(outsider, name), world.send(outsider, name, absent)
        assert (name, forbidden.status_code) == (name, 404)
        assert forbidden.text.replace(world.ids["run_id"], absent["run_id"]) == missing.text
    assert world.rows() == before
    listings = [outsider("GET", path) for method, path, _ in ROUTES.values() if method == "GET" and "{" not in path]
    others = [world.send(outsider, name) for name in ROUTES if name not in aimed]
    for answer in (*listings, *others, outsider("POST", "search", {"query": "quince"})):
        is_their_audit = answer.request.url.path == "/v1/audit"  # It has the ids that were asked for, and no more.
        secrets = ["quince", "note.md", QUESTION, *(() if is_their_audit else world.ids.values())]
        assert (answer.status_code in (200, 403), [s for s in secrets if s in answer.text]) == (True, [])


def test_the_same_requests_are_not_refused_to_ana(world):
    """Or the tests above would pass on requests that nobody can make."""
    answers = {name: world.send(world.firm.ana, name) for name in ROUTES if name != "classify"}
    assert {
        name: a.text for name, a in answers.items() if a.status_code in (401, 404, 422) or a.status_code >= 500
    } == {}
    assert answers["download_document"].is_success


def test_every_write_takes_an_idempotency_key():
    writes = {name: operation for name, (method, _, operation) in ROUTES.items() if method != "GET"}
    keyless = [n for n, op in writes.items() if "Idempotency-Key" not in [p["name"] for p in op.get("parameters", ())]]
    assert keyless == ["search", "execute_or_preview"]  # The one writes nothing, and the other has it in its body.


@pytest.mark.parametrize("stage", ["low_risk", "assisted", "shadow"])
def test_every_l3_and_l4_action_asks_for_approval_and_does_nothing_without_it(world, stage):
    world.firm.set(stage=stage, automatic=["export", "submit"])
    risky = {intent for intent, risk in LEAST_RISK.items() if risk >= "L3"}
    by_route = {op["x-intent"]: name for name, (*_, op) in ROUTES.items() if op.get("x-intent") in risky}
    assert set(by_route) == risky <= set(get_args(get_args(gateway.Intent)[0]))
    before = world.rows()
    for intent, name in by_route.items():
        by_gateway = world.send(world.firm.ana, "execute_or_preview", intent=intent, idempotency_key=intent)
        for outcome in (world.send(world.firm.ana, name).json(), by_gateway.json()):
            assert (outcome["status"], outcome["approval_status"]) == ("awaiting_approval", "pending")
            assert outcome["risk"] >= LEAST_RISK[intent]
    assert [name for name, rows in world.rows().items() if rows != before[name]] == ["approvals", "writes"]


def test_every_route_that_gives_an_outcome_declares_its_intent():
    acting = {name for name, (*_, op) in ROUTES.items() if "/Outcome" in str(op["responses"]["200"])}
    assert {name for name in acting if "x-intent" not in ROUTES[name][2]} == {"approve"}


class Nothing(BaseModel):
    pass


@pytest.mark.parametrize("loss", ["her access", "her account", "the switch"])
def test_every_tool_checks_again_for_itself(world, loss):
    firm, operator = world.firm, world.firm.operator()
    collection = firm.cal.room(access={"ana": "read"})
    journal = Journal(operator.store, firm.ana.look_up(collection))
    plan = journal.state.plan.model_copy(update={"workflow": None})  # So that the registry has every workflow's tools.
    tools = registry_for(journal.store, plan).tools
    assert {*tools, "report_export"} == {tool.name for tool in contracts(operator.store).tools}
    if loss == "her access":
        firm.cal.ok("PUT", f"resources/{collection}/access", {"access": {}})
    elif loss == "her account":
        operating.set_user(operator, "ana", None, None, active=False)
    else:
        operating.turn(operator, "*", off=True)
    for tool in tools.values():
        with pytest.raises(Failure, match="policy_denied"):
            tool.function(Nothing())


def test_no_run_is_given_a_tool_above_l2_and_none_could_use_one(world):
    store = Journal(world.firm.operator().store, world.ids["run_id"]).store
    assert max(tool.risk for tool in registry_of(store).tools.values()) == "L2"
    exports = select(func.count()).select_from(metadata.tables["resources"]).filter_by(kind="export")
    with pytest.raises(Failure, match="report_export is L3"):
        Guard(store, "research").around(export_tool(store), ()).function(Nothing())
    assert store.scalar(exports) == 1
