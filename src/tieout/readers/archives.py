"""Zip archives: what is in one, within limits that are checked before anything is unpacked."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from tieout.readers.pieces import Unreadable

MAX_MEMBERS, MAX_UNPACKED_BYTES, MAX_EXPANSION = 20_000, 4 * 2**30, 200
MAX_FILE_BYTES = 500 * 2**20
MAX_NESTING = 3
_FREELY_UNPACKED_BYTES = 100 * 2**20  # Below this, how far it expands does not matter.
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
_TOO_MUCH = (
    f"it would unpack to over {MAX_UNPACKED_BYTES >> 30} GB, or {MAX_EXPANSION} times its size; "
    "unpack it, and send the documents"
)
_TOO_MANY = f"it holds over {MAX_MEMBERS:,} files; send only the documents"
_IS_LOCKED, _HAS_UTF8_NAME = 0x1, 0x800


def is_litter(path: str) -> bool:
    """What operating systems and Office leave beside documents."""
    return any(part.startswith((".", "~$")) or part.casefold() in _LITTER for part in path.split("/"))


@dataclass(frozen=True)
class Member:
    name: str
    _archive: zipfile.ZipFile
    _entry: zipfile.ZipInfo

    @property
    def size(self) -> int:
        return self._entry.file_size

    def read(self) -> bytes:
        """Raises `Unreadable`."""
        if self.size > MAX_FILE_BYTES:
            raise Unreadable(f"it is over {MAX_FILE_BYTES >> 20} MB; split it")
        if stat.S_ISLNK(self._entry.external_attr >> 16):
            raise Unreadable("it is a link, not a file; copy in what it points to")
        if self._entry.flag_bits & _IS_LOCKED:
            raise Unreadable("its archive is locked with a password; unpack it, and send the files")
        if self._entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # Others unpack unbounded.
            raise Unreadable("its archive uses a rare kind of compression; unpack it, and send the files")
        try:
            with self._archive.open(self._entry) as file:
                return file.read(self.size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise Unreadable("it is damaged in its archive; ask for a new copy") from error


def members_of(data: bytes) -> list[Member]:
    """Raises `Unreadable`."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise Unreadable("it is cut short, or not a zip archive; ask for a new copy") from error
    entries = archive.infolist()
    if len(entries) > MAX_MEMBERS:
        raise Unreadable(_TOO_MANY)
    if sum(entry.file_size for entry in entries) > _most_from(data):
        raise Unreadable(_TOO_MUCH)
    members = (Member(_name_of(entry), archive, entry) for entry in entries if not entry.is_dir())
    return sorted((one for one in members if one.name and not is_litter(one.name)), key=lambda one: one.name)


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def files_within(name: str, data: bytes, *, is_whole: bool = False) -> Iterator[tuple[str, bytes | Unreadable]]:
    """Each file in a zip, or in one within it, named as in a folder. One that `is_whole` room adds nothing to names."""
    bytes_left, files_left = _most_from(data), MAX_MEMBERS

    def opened(name: str, data: bytes, depth: int) -> Iterator[tuple[str, bytes | Unreadable]]:
        nonlocal bytes_left, files_left  # Those within it share its limits, or each level would multiply them.
        try:
            if depth > MAX_NESTING:
                raise Unreadable(f"it is a zip more than {MAX_NESTING} zips deep; unpack it")
            if not (members := members_of(data)):
                raise Unreadable("it holds no files")
            if (size := sum(member.size for member in members)) > bytes_left or len(members) > files_left:
                raise Unreadable(_TOO_MUCH if size > bytes_left else _TOO_MANY)
        except Unreadable as reason:
            yield name, reason
            return
        bytes_left, files_left = bytes_left - size, files_left - len(members)
        names = [member.name for member in members]
        names = _below_their_folder(names) if is_whole and depth == 1 else [f"{name}/{inner}" for inner in names]
        for inner, member in zip(numbered(names), members, strict=True):
            try:
                content = member.read()
            except Unreadable as reason:
                yield inner, reason
                continue
            yield from opened(inner, content, depth + 1) if is_archive(inner) else [(inner, content)]

    return opened(name, data, 1)


def numbered(names: list[str]) -> list[str]:
    """With a number in each that has come before."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        seen[name] += 1
        suffix = PurePosixPath(name).suffix
        unique.append(name if seen[name] == 1 else f"{name.removesuffix(suffix)} ({seen[name]}){suffix}")
    return unique


def _below_their_folder(names: list[str]) -> list[str]:
    is_one_folder = len({name.partition("/")[0] for name in names}) == 1 and all("/" in name for name in names)
    return [name.partition("/")[2] for name in names] if is_one_folder else names


def _most_from(data: bytes) -> int:
    return min(MAX_UNPACKED_BYTES, max(_FREELY_UNPACKED_BYTES, MAX_EXPANSION * len(data)))


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Only ever a label. A Mac does not say that it writes UTF-8, nor Chinese Windows that it writes GBK."""
    name = entry.filename
    for encoding in () if entry.flag_bits & _HAS_UTF8_NAME else ("gb2312", "utf-8"):
        with suppress(UnicodeError):
            name = entry.orig_filename.encode("cp437").decode(encoding)
    parts = re.split(r"[/\\]", re.sub(r"[\x00-\x1f]", " ", unicodedata.normalize("NFC", name)))
    return "/".join(part for part in parts if part.strip("."))
