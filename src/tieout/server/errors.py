"""Errors as the API gives them: a code and a sentence, with no SQL, stack, path or echo of what was sent."""

from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from tieout.errors import TieoutError

_STATUSES = {
    "bad_request": HTTPStatus.BAD_REQUEST,
    "unauthenticated": HTTPStatus.UNAUTHORIZED,
    "policy_denied": HTTPStatus.FORBIDDEN,
    "not_found": HTTPStatus.NOT_FOUND,
    "conflict": HTTPStatus.CONFLICT,
    "stale_data": HTTPStatus.CONFLICT,
    "too_large": HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    "invalid": HTTPStatus.UNPROCESSABLE_ENTITY,
    "rate_limited": HTTPStatus.TOO_MANY_REQUESTS,
    "internal_error": HTTPStatus.INTERNAL_SERVER_ERROR,
    "unavailable": HTTPStatus.SERVICE_UNAVAILABLE,
}
_HEADERS = {"unauthenticated": {"WWW-Authenticate": "Bearer"}, "rate_limited": {"Retry-After": "1"}}
OF_THE_STORE = ("database", "disk_full")


class Fault(BaseModel):
    code: str
    message: str


class Error(BaseModel):
    error: Fault


RESPONSES: dict[int | str, dict[str, Any]] = {
    int(status): {"model": Error, "description": " or ".join(f"`{c}`" for c, s in _STATUSES.items() if s == status)}
    for status in _STATUSES.values()
    if status != HTTPStatus.INTERNAL_SERVER_ERROR
}


def answer(code: str, message: str, status: int | None = None, headers: Any = None) -> JSONResponse:
    body = {"error": {"code": code, "message": message.encode(errors="replace").decode()}}
    return JSONResponse(body, status or _STATUSES[code], headers or _HEADERS.get(code))


def answer_to(error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(str(part)[:40] for part in first["loc"])
        return answer("invalid", f"{where}: {first['msg'].removeprefix('Value error, ')[:300]}. See /openapi.json.")
    if isinstance(error, HTTPException):
        code = next((code for code, status in _STATUSES.items() if status == error.status_code), "bad_request")
        return answer(code, f"{str(error.detail).rstrip('.')}. See /openapi.json.", error.status_code, error.headers)
    if not isinstance(error, TieoutError):
        return answer("internal_error", "The server failed. Give its admin the X-Request-Id of this answer.")
    if error.code in OF_THE_STORE:
        return answer("unavailable", "The server cannot use its database just now. Try again, or tell its admin.")
    return answer(error.code if error.code in _STATUSES else "bad_request", str(error))
