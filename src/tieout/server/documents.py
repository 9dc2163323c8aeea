"""Routes for collections and documents: keeping, sharing, searching and deleting them."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field

from tieout.policy import resources
from tieout.policy.paging import Page
from tieout.policy.resources import AccessList, Reached
from tieout.policy.tenants import Classification, Name
from tieout.retrieval.index import MAX_QUERY_CHARACTERS
from tieout.server.calls import BYTES, Acting, Body, Caller, Cursor, Key, Limit, Number, PathId, attachment, written
from tieout.service import acting, documents, shelves
from tieout.service.documents import MAX_NAME_CHARACTERS, Filing, Incoming, Version
from tieout.service.gateway import Id
from tieout.service.orders import Order, Outcome

router = APIRouter(prefix="/v1", tags=["documents"])
_MULTIPART = Form(media_type="multipart/form-data")
DocumentIds = Annotated[tuple[Id, ...], Field(max_length=1_000)]


class NewCollection(Body, frozen=True):
    name: str = Field(min_length=1, max_length=MAX_NAME_CHARACTERS)
    classification: Classification = Field(default="internal", description="The least that its documents have.")
    access: AccessList = Field(default={}, description="By user's name, `role:ROLE` or `everyone`.")


class Uploading(BaseModel, extra="forbid"):  # A misspelt classification must not pass for none.
    files: list[UploadFile] = Field(description="A file's name may have folders in it. It is only a label.")
    collection_id: Id | None = None
    classification: Classification = "internal"
    paid_source: Name | None = None


class NewVersion(BaseModel, extra="forbid"):
    file: UploadFile
    classification: Classification = Field(default="public", description="It can only raise the document's.")


class Sharing(Body, frozen=True):
    access: AccessList | None = Field(description="It replaces the list. With null, the collection's applies.")


class Classifying(Body, frozen=True):
    classification: Classification


class Search(Body, frozen=True):
    query: str = Field(min_length=1, max_length=MAX_QUERY_CHARACTERS)
    collection_id: Id | None = None
    document_ids: DocumentIds = ()
    top: int = Field(default=10, ge=1, le=50)


class Documents(BaseModel, frozen=True):
    documents: tuple[Reached, ...]


@router.post("/collections")
def add_collection(caller: Caller, body: NewCollection, key: Key = None) -> Reached:
    """A data room, or any other set of documents. They, and the runs on it, have its access list."""

    def work(seed: str) -> Reached:
        return documents.add_collection(caller, body.name, body.classification, body.access, seed)

    return written(caller, key, ["add_collection", body], Reached, work, _itself)


@router.get("/collections")
def list_collections(caller: Caller, limit: Limit = 50, cursor: Cursor = None) -> Page[Reached]:
    return documents.page(caller, "collection", None, limit, cursor)


@router.get("/collections/{collection_id}")
def get_collection(caller: Caller, collection_id: PathId) -> Reached:
    return resources.require(caller.store, caller.actor, collection_id, "collection")


@router.post("/documents")
def upload(caller: Caller, form: Annotated[Uploading, _MULTIPART], key: Key = None) -> Documents:
    """A file with the name of a document in the collection is that document's next version."""
    filing = Filing(form.collection_id, form.classification, form.paid_source)

    def work(seed: str) -> Documents:
        return Documents(documents=tuple(documents.upload(caller, list(map(_incoming, form.files)), filing, seed)))

    asked = ["upload", vars(filing), list(map(_fingerprint, form.files)) if key else None]
    return written(caller, key, asked, Documents, work, lambda kept: tuple(one.id for one in kept.documents))


@router.get("/documents")
def list_documents(
    caller: Caller, collection_id: Annotated[Id | None, Query()] = None, limit: Limit = 50, cursor: Cursor = None
) -> Page[Reached]:
    return documents.page(caller, "document", collection_id, limit, cursor)


@router.get("/documents/{document_id}")
def get_document(caller: Caller, document_id: PathId) -> Reached:
    return resources.require(caller.store, caller.actor, document_id, "document")


@router.get("/documents/{document_id}/content", response_class=Response, responses=BYTES)
def download_document(caller: Caller, document_id: PathId, version: Number = None) -> Response:
    return attachment(*documents.content_of(caller, document_id, version))


@router.get("/documents/{document_id}/versions")
def list_versions(caller: Caller, document_id: PathId, limit: Limit = 50, cursor: Number = None) -> Page[Version]:
    return documents.versions_of(caller, document_id, limit, cursor)


@router.post("/documents/{document_id}/versions")
def add_version(
    caller: Caller, document_id: PathId, form: Annotated[NewVersion, _MULTIPART], key: Key = None
) -> Reached:
    def work(_: str) -> Reached:
        return documents.add_version(caller, document_id, _incoming(form.file), form.classification)

    asked = ["add_version", document_id, form.classification, _fingerprint(form.file) if key else None]
    return written(caller, key, asked, Reached, work, _itself)


@router.put("/resources/{resource_id}/access")
def set_access(caller: Caller, resource_id: PathId, body: Sharing, key: Key = None) -> Reached:
    """Of a document, a collection or a run. Only its owner may."""
    asked = ["set_access", resource_id, body]
    return written(
        caller, key, asked, Reached, lambda _: documents.set_access(caller, resource_id, body.access), _itself
    )


@router.put("/resources/{resource_id}/classification")
def classify(caller: Caller, resource_id: PathId, body: Classifying, key: Key = None) -> Reached:
    """Only an admin may lower it."""

    def work(_: str) -> Reached:
        return documents.classify(caller, resource_id, body.classification)

    return written(caller, key, ["classify", resource_id, body], Reached, work, _itself)


@router.post("/resources/{resource_id}/deletion", openapi_extra={"x-intent": "delete"})
def delete(caller: Caller, resource_id: PathId, body: Acting, key: Key = None) -> Outcome:
    """For good, with all that was made from it. It takes two people."""
    order = Order(intent="delete", resource_id=resource_id, task_id=body.task_id)
    return acting.act(caller, order, body.action, body.approval_token, key)


@router.post("/search", openapi_extra={"x-intent": "search"})
def search(caller: Caller, body: Search) -> shelves.Hits:
    """With no collection or documents named, in all that you may read."""
    return shelves.find(caller, body.query, body.collection_id, body.document_ids, body.top)


def _incoming(file: UploadFile) -> Incoming:
    return Incoming(file.filename or "", file.size or 0, file.file.read)


def _fingerprint(file: UploadFile) -> list[str | None]:
    digest = hashlib.file_digest(file.file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.file.seek(0)
    return [file.filename, digest]


def _itself(resource: Reached) -> tuple[str, ...]:
    return (resource.id,)
