"""Zip archives: what is in one, within limits that are checked before anything is unpacked."""

import io
import re
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass

from tieout.readers.pieces import Unreadable

MAX_MEMBERS, MAX_UNPACKED_BYTES, MAX_EXPANSION = 20_000, 4 * 2**30, 200
_FREELY_UNPACKED_BYTES = 100 * 2**20  # Below this, how far it expands does not matter.
_LITTER = ("thumbs.db", "desktop.ini", "__macosx")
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
        raise Unreadable(f"it holds over {MAX_MEMBERS:,} files; send only the documents")
    size = sum(entry.file_size for entry in entries)
    if size > min(MAX_UNPACKED_BYTES, max(_FREELY_UNPACKED_BYTES, MAX_EXPANSION * len(data))):
        limit = f"{MAX_UNPACKED_BYTES >> 30} GB, or {MAX_EXPANSION} times its size"
        raise Unreadable(f"it would unpack to over {limit}; unpack it, and send the documents")
    members = (Member(_name_of(entry), archive, entry) for entry in entries if not entry.is_dir())
    return sorted((one for one in members if one.name and not is_litter(one.name)), key=lambda one: one.name)


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Only ever a label. A Mac does not say that it writes UTF-8, nor Chinese Windows that it writes GBK."""
    name = entry.filename
    for encoding in () if entry.flag_bits & _HAS_UTF8_NAME else ("gb2312", "utf-8"):
        with suppress(UnicodeError):
            name = entry.orig_filename.encode("cp437").decode(encoding)
    parts = re.split(r"[/\\]", re.sub(r"[\x00-\x1f]", " ", unicodedata.normalize("NFC", name)))
    return "/".join(part for part in parts if part.strip("."))
