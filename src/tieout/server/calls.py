"""What routes have in common: the caller, the shapes of ids and pages, and writing once."""

import json
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import quote

from fastapi import Depends, Header, Path, Query, Request, Response, Security
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field, JsonValue, model_validator

from tieout.errors import TieoutError
from tieout.models.replies import storable
from tieout.policy.idempotency import once
from tieout.policy.paging import CURSOR
from tieout.service.gateway import ApprovalToken, TaskId
from tieout.service.workspace import Workspace

Result = TypeVar("Result", bound=BaseModel)
_MAX_DEPTH = 20
_SCHEME = HTTPBearer(auto_error=False, description="From `tieout admin token issue`.")


async def _caller(request: Request, _: Annotated[object, Security(_SCHEME)]) -> Workspace:
    if request.method != "GET" and request.url.query:  # What was put there would be ignored without a word.
        raise TieoutError("A write takes nothing in its query string. Put it in the body.", code="invalid")
    workspace: Workspace = request.scope["workspace"]  # The door has put it there.
    return workspace


Caller = Annotated[Workspace, Depends(_caller)]
PathId = Annotated[str, Path(pattern=r"^[0-9a-z_]{1,32}$")]
Limit = Annotated[int, Query(ge=1, le=200)]
Cursor = Annotated[str | None, Query(pattern=CURSOR)]
Number = Annotated[int | None, Query(ge=1, le=2**31 - 1)]
Amount = Annotated[float | None, Query(ge=0, le=10**6)]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=200,
        description="A retry with the same key gets the first result. The same key with other content is `conflict`.",
    ),
]


def storable_only(given: Any, depth: int = 0) -> Any:
    if depth > _MAX_DEPTH:
        raise ValueError("It is nested too deeply")
    if isinstance(given, str) and storable(given) != given:
        raise ValueError("Text may hold no NUL, and no half of a surrogate pair")
    for inner in (*given, *given.values()) if isinstance(given, dict) else given if isinstance(given, list) else ():
        storable_only(inner, depth + 1)
    return given


class Body(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    @model_validator(mode="before")
    @classmethod
    def _can_be_stored(cls, given: Any) -> Any:
        return storable_only(given)


class Acting(Body, frozen=True):
    action: Literal["preview", "execute", "handoff"] = Field(
        default="execute", description="To execute what needs approval, with no token, gives the preview and a token."
    )
    approval_token: ApprovalToken = None
    task_id: TaskId | None = None


def written(
    caller: Workspace,
    key: str | None,
    asked: list[Any],
    shape: type[Result],
    work: Callable[[str], Result],
    about: Callable[[Result], tuple[str, ...]],
) -> Result:
    """`asked` is the route's name and all that it was given. `about` gives the resources that a result speaks of."""
    request: JsonValue = json.loads(json.dumps(asked, default=lambda body: body.model_dump(mode="json")))
    return once(caller.store, caller.actor, key, request, shape, lambda seed: (result := work(seed), about(result)))


def attachment(name: str, data: bytes) -> Response:
    """Never as a page, whatever it holds."""
    disposition = f"attachment; filename*=UTF-8''{quote(name.rpartition('/')[2], safe='')}"
    return Response(data, media_type="application/octet-stream", headers={"Content-Disposition": disposition})


BYTES: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}
