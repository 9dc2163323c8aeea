"""The style sheets, the script and the icon."""

import hashlib
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Response

from tieout.policy.errors import not_found

router = APIRouter()
_STATIC = files(__package__) / "static"
_FILES = {
    "parts.css": (files("tieout.reports") / "templates" / "parts.css", "text/css"),
    "workbench.css": (_STATIC / "workbench.css", "text/css"),
    "source.css": (_STATIC / "source.css", "text/css"),
    "forms.js": (_STATIC / "forms.js", "text/javascript"),
    "reading.js": (_STATIC / "reading.js", "text/javascript"),
    "revising.js": (_STATIC / "revising.js", "text/javascript"),
    "icon.svg": (_STATIC / "icon.svg", "image/svg+xml"),
}


@cache
def address_of(name: str) -> str:
    """It changes with the file, so that a browser may keep the file for good."""
    return f"/static/{name}?{hashlib.sha256(_FILES[name][0].read_bytes()).hexdigest()[:10]}"


@router.get("/static/{name}")
async def asset(name: str) -> Response:
    if name not in _FILES:
        raise not_found("file")
    file, media_type = _FILES[name]
    return Response(file.read_bytes(), media_type=media_type, headers={"Cache-Control": "max-age=31536000, immutable"})


@router.get("/favicon.ico")
async def icon() -> Response:
    return await asset("icon.svg")
