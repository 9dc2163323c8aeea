"""An error as a page that says what to do next, or as a line for the form that caused it."""

import json
from urllib.parse import urlencode

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, RedirectResponse, Response

from tieout.policy.errors import not_found
from tieout.server.errors import answer_to
from tieout.server.workbench.browsers import SIGN_IN
from tieout.server.workbench.filters import without_commands
from tieout.server.workbench.visits import Visit


def page_for(request: Request, error: Exception) -> Response:
    is_no_page = isinstance(error, RequestValidationError) or getattr(error, "status_code", None) in (404, 405)
    visit, answer = Visit(request), answer_to(not_found("page") if is_no_page else error)
    fault = json.loads(bytes(answer.body))["error"]
    message = str(error.detail) if isinstance(error, HTTPException) and not is_no_page else fault["message"]
    message = visit.say.message(without_commands(message))
    if visit.is_by_script:
        return JSONResponse({"error": message}, answer.status_code)
    if fault["code"] == "unauthenticated" and request.url.path != SIGN_IN:
        wanted = request.url.path + f"?{request.url.query}" * bool(request.url.query)
        return RedirectResponse(f"{SIGN_IN}?{urlencode({'then': wanted if request.method == 'GET' else '/'})}", 303)
    return visit.page("refused", answer.status_code, code=fault["code"], message=message)
