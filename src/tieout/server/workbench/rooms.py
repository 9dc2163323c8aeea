"""Pages for data rooms: dropping files in, sharing them, and starting work on them."""

from typing import Annotated, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from tieout.errors import TieoutError
from tieout.evidence.report import Language
from tieout.policy import people, resources
from tieout.policy.resources import AccessList
from tieout.policy.tenants import Classification
from tieout.researching.plans import MAX_QUESTION_CHARACTERS
from tieout.review.drafts import MAX_DRAFT_CHARACTERS
from tieout.server.calls import Cursor, PathId, attachment
from tieout.server.workbench.visits import Submitted, Visit, Visitor
from tieout.service import documents, operating, revising, rooms
from tieout.service.gateway import Id
from tieout.service.orders import Order
from tieout.underwriting.packet import Role

router = APIRouter()
_ROOMS_A_PAGE = 100
_SHARINGS: dict[str, AccessList] = {"me": {}, "reviewers": {"role:reviewer": "read"}, "everyone": {"everyone": "read"}}


@router.get("/rooms")
def list_rooms(visit: Visitor, cursor: Cursor = None) -> Response:
    return visit.page("rooms", rooms=documents.page(visit.workspace, "collection", None, _ROOMS_A_PAGE, cursor))


@router.post("/rooms")
def open_room(visit: Submitted) -> Response:
    access = _SHARINGS[visit.value("readers", Literal["me", "reviewers", "everyone"], "me")]
    level: Classification = visit.value("classification", Classification, "internal")
    room = rooms.open_room(visit.workspace, visit.text("name"), level, access, visit.files(), visit.seed)
    return visit.go(f"/rooms/{room.id}")


@router.get("/rooms/{room_id}")
def show_room(visit: Visitor, room_id: PathId) -> Response:
    store, actor = visit.workspace.store, visit.workspace.actor
    return visit.page(
        "room",
        room=resources.require(store, actor, room_id, "collection"),
        documents=sorted(resources.inside(store, actor, room_id), key=lambda document: document.name),
        runs=revising.runs_on(visit.workspace, room_id),
        colleagues=[user.name for user in people.list_users(store) if user.is_active and user.name != actor.name],
    )


@router.post("/rooms/{room_id}/files")
def add_files(visit: Submitted, room_id: PathId) -> Response:
    rooms.add_to(visit.workspace, room_id, visit.files(), visit.seed)
    return visit.go(f"/rooms/{room_id}")


@router.post("/rooms/{room_id}/access")
def share_room(visit: Submitted, room_id: PathId) -> Response:
    operating.change_access(visit.workspace, room_id, {visit.text("who"): visit.text("level")})
    return visit.go(f"/rooms/{room_id}")


@router.get("/documents/{document_id}")
def download_document(visit: Visitor, document_id: PathId) -> Response:
    return attachment(*documents.content_of(visit.workspace, document_id, None))


@router.post("/rooms/{room_id}/underwrite")
def underwrite(visit: Submitted, room_id: PathId) -> Response:
    mandate: dict[str, object] = {
        "role": visit.value("role", Role, "debt-senior"),
        "language": visit.value("language", Language | None),
    }
    return _start(visit, intent="underwrite", resource_id=room_id, mandate=mandate)


@router.post("/questions")
def ask(visit: Submitted) -> Response:
    """Of a room, of the sources of a run that it follows up, or of the web alone."""
    question: str = visit.value("question", Annotated[str, Field(max_length=MAX_QUESTION_CHARACTERS)], "")
    about: str | None = visit.value("about", Id | None)
    return _start(visit, intent="research", resource_id=about, document_ids=visit.texts("document"), question=question)


@router.post("/rooms/{room_id}/check")
def check(visit: Submitted, room_id: PathId) -> Response:
    text: str = visit.value("draft_text", Annotated[str, Field(max_length=MAX_DRAFT_CHARACTERS)], "")
    if bool(files := visit.files("draft")) == bool(text):
        raise TieoutError("Choose the draft's file, or paste its text, and not both.")
    draft = rooms.draft_beside(visit.workspace, room_id, files[0], visit.seed) if files else None
    return _start(visit, intent="check", resource_id=room_id, draft_id=draft and draft.id, draft_text=text or None)


def _start(visit: Visit, **details: object) -> Response:
    return visit.act(Order.model_validate(details | {"web": bool(visit.text("web")), "models": visit.models()}))
