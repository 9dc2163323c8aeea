"""Taking in what a person drops on a page: files, folders and zips, as the documents of a collection."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from tieout.errors import TieoutError
from tieout.policy import resources
from tieout.policy.resources import AccessList, Reached
from tieout.policy.tenants import Classification
from tieout.readers.archives import Member, is_archive, is_litter, members_of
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
    """With no name, it takes that of what was dropped. What is refused leaves no room behind."""
    files = _as_documents(dropped)
    name = name.strip() or _name_for(files)
    files = _named_within(name, files, set())
    documents.must_fit([file.name for file in files])
    room = documents.add_collection(workspace, name, classification, access, seed)
    documents.upload(workspace, files, Filing(room.id, classification), seed)
    return room


def add_to(workspace: Workspace, room_id: str, dropped: Sequence[Incoming], seed: str) -> list[Reached]:
    """A folder that is dropped again gives new versions, and not second copies."""
    room = resources.require(workspace.store, workspace.actor, room_id, "collection", "write")
    known = {document.name for document in resources.inside(workspace.store, workspace.actor, room.id)}
    files = _named_within(room.name, _as_documents(dropped), known)
    return documents.upload(workspace, files, Filing(room.id, room.classification), seed)


def draft_beside(workspace: Workspace, room_id: str, draft: Incoming, seed: str) -> Reached:
    """It is kept out of the room, where it would be a source for itself, and is open to the same people."""
    room = resources.require(workspace.store, workspace.actor, room_id, "collection")
    return documents.upload(workspace, [draft], Filing(classification=room.classification, beside=room.id), seed)[0]


def unread_by(workspace: Workspace, run: Reached) -> list[str]:
    """The names of the documents in its room that a run did not read, of those that the user may see."""
    inside = resources.inside(workspace.store, workspace.actor, run.parent) if run.parent else ()
    read = set(run.sources)
    return sorted(document.name for document in inside if document.id not in read)


def _as_documents(dropped: Sequence[Incoming]) -> list[Incoming]:
    files = [inner for file in dropped if not is_litter(file.name) for inner in _unpacked(file)]
    if not files:
        raise TieoutError("There are no documents in that. Choose files, a folder or a zip.")
    return [replace(file, name=documents.checked_name(file)) for file in files]


def _name_for(files: Sequence[Incoming]) -> str:
    tops = [*dict.fromkeys(f.name.partition("/")[0] if "/" in f.name else PurePosixPath(f.name).stem for f in files)]
    return (", ".join(tops[:2]) + ", …" * (len(tops) > 2))[: documents.MAX_NAME_CHARACTERS]


def _named_within(room: str, files: Sequence[Incoming], known: set[str]) -> list[Incoming]:
    """Only a folder with the room's own name is left out of a path, so that like files in two folders stay two."""

    def within(path: str) -> str:
        short = path.removeprefix(f"{room}/")
        return path if path in known and short not in known else short

    named = [replace(file, name=within(file.name)) for file in files]
    if twice := [name for name, count in Counter(file.name for file in named).items() if count > 1]:
        raise TieoutError(f"Two of the files would both be {twice[0]}. Send one of them, or rename it.")
    return named


def _unpacked(file: Incoming) -> Iterator[Incoming]:
    """A zip stands for the folder of its name. In a folder it keeps its suffix, as its contents may be there too."""
    if not is_archive(file.name):
        yield file
        return
    try:
        members = members_of(file.read())
    except Unreadable as reason:
        raise TieoutError(f"{file.name} cannot be used: {reason}.") from None
    folder = file.name if "/" in file.name else PurePosixPath(file.name).stem
    is_wrapped = all(member.name.startswith(f"{folder}/") for member in members)
    for member in members:
        _bytes_of(member)  # So that a fault is found before any of it is kept.
        yield Incoming(
            member.name if is_wrapped else f"{folder}/{member.name}", member.size, partial(_bytes_of, member)
        )


def _bytes_of(member: Member) -> bytes:
    try:
        return member.read()
    except Unreadable as reason:
        raise TieoutError(f"{member.name} cannot be used: {reason}.") from None
