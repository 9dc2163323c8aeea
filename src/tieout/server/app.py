"""The application, and serving it."""

import logging
import re
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from tieout.errors import TieoutError
from tieout.models.choice import ModelChoice
from tieout.policy import audit
from tieout.server import documents, operations, runs, work
from tieout.server.door import Door, refusal
from tieout.server.errors import OF_THE_STORE, RESPONSES
from tieout.server.metrics import Traffic
from tieout.server.workbench import routes as workbench
from tieout.service.dispatching import dispatching
from tieout.service.workspace import Workspace

_GRACE_SECONDS = 3  # For requests under way at a stop. An event stream would otherwise hold it up for ever.
_REFUSALS = ("not_found", "policy_denied")


def create_app(workspace: Workspace, models: ModelChoice | None) -> FastAPI:
    app = FastAPI(
        title="Tieout",
        version=version("tieout"),
        summary="Research and due diligence in which every claim is tied to its source and checked.",
        docs_url=None,  # Those pages load their scripts from other hosts.
        redoc_url=None,
        redirect_slashes=False,
        responses=RESPONSES,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.workspace, app.state.models, app.state.traffic = workspace, models, Traffic()
    for routes in (documents, work, runs, operations):
        app.include_router(routes.router)
    app.include_router(workbench.router)
    for kind in (TieoutError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refused)
    app.add_middleware(Door, workspace=workspace, traffic=app.state.traffic)
    return app


def serve(
    workspace: Workspace, models: ModelChoice | None, listener: socket.socket, slots: int, on_ready: Callable[[], None]
) -> None:
    config = uvicorn.Config(
        create_app(workspace, models), access_log=False, log_config=None, server_header=False, ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )  # fmt: skip
    # Once it has stopped, uvicorn raises the signal again. SIGTERM would then end us before the runs' processes.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), dispatching(workspace, slots):
        on_ready()
        uvicorn.Server(config).run([listener])


def listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "it is no address"
        raise TieoutError(
            f"Nothing can be served at {host}, port {port} ({cause}). Choose another --port or --host."
        ) from error


def _refused(request: Request, error: Exception) -> Response:
    code, caller = getattr(error, "code", None), request.scope.get("workspace")
    if code in OF_THE_STORE:
        logging.getLogger("tieout.server").error("%s", error)
    elif code in _REFUSALS and caller:
        named = next((value for value in request.path_params.values() if re.fullmatch(r"\w{1,32}", value, re.A)), None)
        audit.record(caller.store, caller.user, getattr(request.scope.get("route"), "name", "request"), named, code)
    return refusal(request.scope, error)
