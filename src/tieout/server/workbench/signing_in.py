"""Signing in and out, and choosing the language."""

import re

from fastapi import APIRouter, Response

from tieout.evidence.report import Language
from tieout.policy import sessions
from tieout.server.workbench.browsers import LANGUAGE_COOKIE, SESSION_COOKIE, SIGN_IN, is_over_tls, session_in
from tieout.server.workbench.visits import Submitted, Visitor

router = APIRouter()
_A_YEAR_IN_SECONDS = 365 * 86_400


@router.get(SIGN_IN)
def sign_in_page(visit: Visitor, then: str = "/") -> Response:
    return visit.page("sign_in", then=_on_this_site(then))


@router.post(SIGN_IN)
def sign_in(visit: Submitted) -> Response:
    is_secure, store = is_over_tls(visit.request), visit.request.app.state.workspace.store
    secret, answer = sessions.begin(store, visit.text("token")), visit.go(_on_this_site(visit.text("then")))
    sessions.end(store, session_in(visit.request))
    answer.set_cookie(SESSION_COOKIE, secret, int(sessions.LASTS.total_seconds()), secure=is_secure, httponly=True)
    return answer


@router.post("/sign-out")
def sign_out(visit: Submitted) -> Response:
    sessions.end(visit.workspace.store, session_in(visit.request))
    (answer := visit.go(SIGN_IN)).delete_cookie(SESSION_COOKIE)
    return answer


@router.get("/language/{language}")
def choose_language(visit: Visitor, language: Language, then: str = "/") -> Response:
    (answer := visit.go(_on_this_site(then))).set_cookie(LANGUAGE_COOKIE, language, _A_YEAR_IN_SECONDS, httponly=True)
    return answer


def _on_this_site(path: str) -> str:
    return path if re.fullmatch(r"/\w[\w/?=&%#.-]{0,500}", path, re.A) else "/"
