"""What every request passes before any route sees it, or its body is read. So no route can forget to ask who calls."""

import asyncio
import logging
import secrets
import time
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tieout.errors import TieoutError
from tieout.policy import sessions
from tieout.policy.people import Actor, authenticate
from tieout.server.errors import OF_THE_STORE, answer_to
from tieout.server.metrics import Traffic
from tieout.server.workbench import browsers
from tieout.server.workbench.refusals import page_for
from tieout.service.workspace import Workspace
from tieout.store.database import Store

PUBLIC = ("/health", "/openapi.json")
MAX_JSON_BYTES, MAX_UPLOAD_BYTES = 2 * 2**20, 2 * 2**30
_LOG = logging.getLogger("tieout.server")
_AT_ONCE = {"sqlite": 1, "postgresql": 3}  # A server leaves time to spare while it answers.
_LONGEST_TURN_SECONDS = 0.03
_SAFE = [
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
    (b"content-security-policy", b"default-src 'none'; sandbox"),
]


@dataclass
class _Bucket:
    """It holds a minute's requests, and fills at that rate."""

    left: float
    at: float

    def take(self, per_minute: int) -> bool:
        now = time.monotonic()
        self.left, self.at = min(per_minute, self.left + (now - self.at) * per_minute / 60), now
        if self.left < 1:
            return False
        self.left -= 1
        return True


class Door:
    def __init__(self, app: ASGIApp, workspace: Workspace, traffic: Traffic) -> None:
        self._app, self._workspace, self._traffic = app, workspace, traffic
        self._buckets: dict[str, _Bucket] = {}
        self._turns = asyncio.Semaphore(_AT_ONCE[workspace.store.engine.dialect.name])

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request_id, started, status = secrets.token_hex(6), time.perf_counter(), 0
        actor: Actor | None = None

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                defaults = (header for header in _SAFE if header[0] not in dict(message["headers"]))
                message["headers"] = [*message["headers"], *defaults, (b"x-request-id", request_id.encode())]
            await send(message)

        turn = AsyncExitStack()
        try:
            headers = Headers(scope=scope)
            if identify := _identification(scope):
                await turn.enter_async_context(self._turn())
                actor = await run_in_threadpool(identify, self._workspace.store)
                self._admit(actor)
                scope["workspace"] = self._workspace.as_(actor)
            await RequestBodyLimitMiddleware(self._app, _room_for(scope, headers))(scope, receive, stamped)
        except Exception as error:
            _log_failure(request_id, error)
            if not status:
                await (await run_in_threadpool(refusal, scope, error))(scope, receive, stamped)
        finally:
            await turn.aclose()
        # The route's pattern, not the path or the query, which hold whatever a client typed.
        route, seconds = getattr(scope.get("route"), "path", "-"), time.perf_counter() - started
        method = scope["method"] if route != "-" and scope["method"] in scope["route"].methods else "-"
        _LOG.info(
            "%s %s %s %s %d %.0f ms", request_id, actor.tenant if actor else "-", method, route, status, 1000 * seconds
        )
        if actor:
            self._traffic.note(actor.tenant, method, route, status, seconds)
        return None

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        """Threads that vie for the interpreter do half as much as ones that take turns. A slow one gives way."""
        await self._turns.acquire()
        give_up = cache(self._turns.release)  # Once only.
        timer = asyncio.get_running_loop().call_later(_LONGEST_TURN_SECONDS, give_up)
        try:
            yield
        finally:
            timer.cancel()
            give_up()

    def _admit(self, actor: Actor) -> None:
        most = actor.settings.requests_per_minute
        if not self._buckets.setdefault(actor.tenant, _Bucket(most, time.monotonic())).take(most):
            raise TieoutError(f"The tenant may make {most:,} requests a minute. Slow down.", code="rate_limited")


def refusal(scope: Scope, error: Exception) -> Response:
    return page_for(Request(scope), error) if browsers.is_a_page(scope["path"]) else answer_to(error)


def _identification(scope: Scope) -> Callable[[Store], Actor] | None:
    """How to find who calls, unless it is open to anyone."""
    connection, path = HTTPConnection(scope), scope["path"]
    if not browsers.is_a_page(path):
        return None if path in PUBLIC else partial(authenticate, secret=bearer_in(connection.headers))
    if scope["method"] != "GET":
        browsers.must_be_from_here(connection)
    return None if browsers.is_open(path) else partial(sessions.actor_of, secret=browsers.session_in(connection))


def bearer_in(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise TieoutError("Send a token, as the header `Authorization: Bearer TOKEN`.", code="unauthenticated")
    return secret.strip()


def _room_for(scope: Scope, headers: Headers) -> int:
    takes_files = scope["path"].startswith(("/v1/documents", "/rooms", "/runs/"))
    is_an_upload = takes_files and headers.get("content-type", "").startswith("multipart/")
    most, length = MAX_UPLOAD_BYTES if is_an_upload else MAX_JSON_BYTES, headers.get("content-length", "")
    if length.isdecimal() and int(length) > most:
        raise TieoutError(f"The request is over {most >> 20:,} MB. Send it in parts.", code="too_large")
    return most


def _log_failure(request_id: str, error: Exception) -> None:
    """Where it was raised, but not what it said: that may be a document's text."""
    if not isinstance(error, TieoutError):
        frames = (f"{Path(f.filename).name}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)[-6:])
        _LOG.error("%s %s at %s", request_id, type(error).__name__, " > ".join(frames))
    elif error.code in OF_THE_STORE:
        _LOG.error("%s %s", request_id, error)
