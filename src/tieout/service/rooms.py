"""Taking in what a person drops on a page: files, folders and zips, as the documents of a collection."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from tieout.errors import TieoutError
from tieout.policy import resources
from tieout.policy.resources import AccessList, Reached
from tieout.policy.tenants import Classification
from tieout.readers.archives import MAX_FILE_BYTES, Member, is_litter, members_of
from tieout.readers.pieces import Unreadable
from tieout.service import documents
from tieout.service.documents import Filing, Incoming
from tieout.service.workspace import Workspace


def open_room(
    workspace: Workspace,
    name: str,
    classification: Classification,
    access: AccessList,
    dropped: Sequence[Incoming],
    seed: str,
) -> Reached:
    """With no name, it takes that of what was dropped."""
    files = _as_documents(dropped)
    first = PurePosixPath(dropped[0].name.partition("/")[0])
    name = name.strip() or (first.name if "/" in dropped[0].name else first.stem)
    room = documents.add_collection(workspace, name, classification, access, seed)
    documents.upload(workspace, files, Filing(room.id, classification), seed)
    return room


def add_to(workspace: Workspace, room_id: str, dropped: Sequence[Incoming], seed: str) -> list[Reached]:
    """A folder that is dropped again gives new versions, and not second copies."""
    room = resources.require(workspace.store, workspace.actor, room_id, "collection", "write")
    known = {document.name for document in resources.inside(workspace.store, workspace.actor, room.id)}
    return documents.upload(workspace, _as_documents(dropped, known), Filing(room.id, room.classification), seed)


def draft_beside(workspace: Workspace, room_id: str, draft: Incoming, seed: str) -> Reached:
    """It is kept out of the room, where it would be a source for itself, and is open to the same people."""
    room = resources.require(workspace.store, workspace.actor, room_id, "collection")
    [kept] = documents.upload(workspace, [draft], Filing(classification=room.classification), seed)
    readers: AccessList = dict.fromkeys([room.owner, *(room.access or {})], "read")
    return documents.set_access(workspace, kept.id, readers)


def _as_documents(dropped: Sequence[Incoming], known: set[str] | None = None) -> list[Incoming]:
    """A folder or zip that holds all the rest is the room itself, and is left out of their names."""
    wanted = [file for file in dropped if not is_litter(file.name)]
    files = [inner for file in wanted for inner in _unpacked(file, is_alone=len(wanted) == 1)]
    if not files:
        raise TieoutError("There are no documents in that. Choose files, a folder or a zip.")
    folders = {file.name.partition("/")[0] if "/" in file.name else None for file in files}
    if len(folders) > 1 or None in folders or any(name.partition("/")[0] in folders for name in known or ()):
        return files
    return [replace(file, name=file.name.partition("/")[2]) for file in files]


def _unpacked(file: Incoming, *, is_alone: bool) -> Iterator[Incoming]:
    if not file.name.lower().endswith(".zip"):
        yield file
        return
    try:
        members = members_of(file.read())
    except Unreadable as reason:
        raise TieoutError(f"{file.name} cannot be used: {reason}.") from None
    for member in members:
        _bytes_of(member)  # So that a fault is found before any of it is kept.
        name = member.name if is_alone else f"{file.name}/{member.name}"
        yield Incoming(name, member.size, partial(_bytes_of, member))


def _bytes_of(member: Member) -> bytes:
    try:
        if member.size > MAX_FILE_BYTES:
            raise Unreadable(f"it is over {MAX_FILE_BYTES >> 20} MB; split it")
        return member.read()
    except Unreadable as reason:
        raise TieoutError(f"{member.name} cannot be used: {reason}.") from None
