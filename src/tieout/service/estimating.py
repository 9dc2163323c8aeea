"""What a run would ask of its models, found by running it with none."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, Field
from sqlalchemy import URL

from tieout.errors import TieoutError
from tieout.models import USUAL_REPLY_TOKENS, ModelRequest, ModelRole
from tieout.models.choice import ModelChoice
from tieout.models.door import Attempt, Door, Errand
from tieout.models.faults import ModelFault
from tieout.models.prices import cost_of
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal
from tieout.runtime.nodes import Run
from tieout.runtime.plan import Plan
from tieout.runtime.state import create, new_run_id
from tieout.service.endings import raise_unless_it_has_a_result
from tieout.service.registry import registry_of
from tieout.service.workspace import Workspace
from tieout.store.database import open_store


class Spend(BaseModel, frozen=True):
    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None = Field(description="None where a price is not known.")


class Range(BaseModel, frozen=True):
    low: Spend = Field(description="If each first answer settles its matter.")
    high: Spend = Field(description="If each leads to all the further calls that it may.")


class RoleEstimate(Range, frozen=True):
    model: str


class Estimate(Range, frozen=True):
    roles: dict[ModelRole, RoleEstimate]


class _ClosedDoor(Door):
    """It notes each request, and sends none."""

    def __init__(self, choice: ModelChoice) -> None:
        super().__init__(choice, {})
        self.requests: list[ModelRequest] = []

    async def attempts(self, errand: Errand) -> AsyncIterator[Attempt]:
        self.requests.append(errand.request)
        yield Attempt("", errand.request, datetime.now(UTC), fault=ModelFault("unreachable"))


def estimate(workspace: Workspace, plan: Plan) -> Estimate:
    """It needs no key, and leaves no run behind. Cached answers are counted as if they were not."""
    if (choice := plan.models) is None:
        raise TieoutError("--dry-run estimates what a language model would cost. Name one with --model.")
    door = _ClosedDoor(choice)
    registry = replace(registry_of(workspace.store, plan.workflow), door=door)
    with (
        TemporaryDirectory(dir=workspace.home) as folder,
        open_store(URL.create("sqlite", database=str(Path(folder, "dry-run.db")))) as scratch,
    ):
        state = create(scratch, new_run_id(), plan.model_copy(update={"quick": False}), "dry run", workspace.user)
        journal = Journal(scratch, state.run_id)
        raise_unless_it_has_a_result(journal, drive(Run(journal, state.shift or "", registry)))
    by_role: defaultdict[ModelRole, list[ModelRequest]] = defaultdict(list)
    for request in door.requests:
        by_role[request.role].append(request)
    roles = {role: RoleEstimate(model=choice.roles[role], **dict(_range(by_role[role], choice))) for role in by_role}
    return Estimate(roles=roles, **dict(_range(door.requests, choice)))


def _range(requests: Sequence[ModelRequest], choice: ModelChoice) -> Range:
    followed = [request for request in requests for _ in range(1 + request.follow_ups)]
    return Range(low=_spend(requests, choice), high=_spend(followed, choice))


def _spend(requests: Sequence[ModelRequest], choice: ModelChoice) -> Spend:
    costs = [cost_of(choice.roles[request.role], request.tokens, USUAL_REPLY_TOKENS) for request in requests]
    return Spend(
        calls=len(requests),
        input_tokens=sum(request.tokens for request in requests),
        output_tokens=len(requests) * USUAL_REPLY_TOKENS,
        cost_usd=None if None in costs else round(sum(filter(None, costs)), 4),
    )
