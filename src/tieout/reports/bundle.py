"""The bundle's format: a zip of a report, its claims as data, its sources, and a manifest of their hashes."""

import hashlib
import io
import re
import zipfile
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import BaseModel, Field

from tieout.policy.resources import Standing
from tieout.store.tables import Moment

FORMAT = 1
MANIFEST, PAGE, CLAIMS, CREDIT, READ_ME = "manifest.json", "report.html", "claims.json", "credit.json", "README.txt"
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_LONGEST_STEM = 60


class Enclosure(BaseModel, frozen=True):
    """A file or web page that the report quotes."""

    file: str
    sha256: str
    path: str | None = Field(default=None, description="In the bundle. Its suffix says how it is read.")
    withheld: str | None = Field(default=None, description="Why it is not there.")


class Confirmation(BaseModel, frozen=True):
    intent: str
    requested_by: str
    confirmed_by: tuple[str, ...]
    requested_at: Moment
    preview_hash: str


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    tieout: str
    run_id: str
    kind: str
    standing: Standing
    is_stale: bool
    redacted: tuple[str, ...]
    approvals: tuple[Confirmation, ...]
    exported_by: tuple[str, ...] = ()
    sources: tuple[Enclosure, ...]
    page_maker: str = Field(default="", description="A hash of the templates and code that wrote the page.")
    hashes: dict[str, str] = Field(default={}, description="The SHA-256 of every other file in the bundle.")


@cache
def page_maker() -> str:
    """Two installations with the same one write the same page from the same claims."""
    root = Path(__file__).parent
    makers = [*root.glob("*.py"), *root.glob("*.toml"), *root.glob("templates/*.css"), *root.glob("templates/*.j2")]
    makers += (root.parent / "evidence" / name for name in ("claims.py", "quotes.py", "report.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(makers))).hexdigest()


def path_for(number: int, file: str, suffix: str) -> str:
    """One that any system can unpack, and that leads nowhere else."""
    stem = file.rstrip("/").rpartition("/")[2]
    stem = stem[: -len(suffix)] if stem.lower().endswith(suffix) else stem
    return f"sources/{number:02}-{_NOT_IN_A_NAME.sub('_', stem)[:_LONGEST_STEM]}{suffix}"


def packed(manifest: Manifest, members: Mapping[str, bytes]) -> bytes:
    members = {READ_ME: files(__package__).joinpath("templates", "bundle.txt").read_bytes(), **members}
    hashes = {path: hashlib.sha256(data).hexdigest() for path, data in members.items()}
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(MANIFEST, manifest.model_copy(update={"hashes": hashes}).model_dump_json(indent=1))
        for path, data in members.items():
            archive.writestr(path, data)
    return file.getvalue()
