"""What pages have in common: the visitor, the form that they sent, and answering with a page or a redirect."""

import hmac
import secrets
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from functools import cache
from http import HTTPStatus
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request
from jinja2 import Environment
from pydantic import TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from tieout.errors import TieoutError
from tieout.library.folders import MAX_FILES
from tieout.models.choice import ModelChoice
from tieout.models.replies import storable
from tieout.policy import sessions, switches
from tieout.policy.errors import denied
from tieout.reports.render import environment_for
from tieout.server.workbench import filters
from tieout.server.workbench.assets import address_of
from tieout.server.workbench.browsers import session_in
from tieout.server.workbench.wording import Wording
from tieout.service import acting, inbox
from tieout.service.documents import Incoming
from tieout.service.orders import Order, Outcome
from tieout.service.workspace import Workspace
from tieout.store.database import hash_of
from tieout.underwriting.wording import Words

Value = TypeVar("Value")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "same-origin"}
_MOST_FIELDS, _LONGEST_FIELD_BYTES = 2_000, 8 * 2**20


@dataclass(frozen=True)
class Visit:
    request: Request
    form: FormData = field(default_factory=FormData)

    @property
    def workspace(self) -> Workspace:
        workspace: Workspace = self.request.scope["workspace"]  # The door has put it there.
        return workspace

    @property
    def say(self) -> Wording:
        return Wording.of(self.request)

    @property
    def is_by_script(self) -> bool:
        """Then the page stays where it is, and wants only a part of one, or where to go next."""
        return "x-tieout-script" in self.request.headers

    @property
    def key(self) -> str | None:
        """Each form has its own, so that sending it twice does nothing twice."""
        return (self.text("once") and f"{self.request.url.path} {self.text('once')}"[:200]) or None

    @property
    def seed(self) -> str:
        return (
            hash_of(self.workspace.store.principal, self.workspace.user, self.key)
            if self.key
            else secrets.token_hex(16)
        )

    def text(self, name: str) -> str:
        value = self.form.get(name)
        return storable(value).strip() if isinstance(value, str) else ""

    def texts(self, name: str) -> list[str]:
        return [storable(value) for value in self.form.getlist(name) if isinstance(value, str)]

    def value(self, name: str, shape: type[Value] | Any, default: object = None) -> Value:
        try:
            checked: Value = TypeAdapter(shape).validate_python(self.text(name) or default)
        except ValidationError as error:
            raise TieoutError(f"{name}: {error.errors()[0]['msg']}.", code="invalid") from error
        return checked

    def files(self, name: str = "files") -> list[Incoming]:
        sent = (file for file in self.form.getlist(name) if isinstance(file, UploadFile) and file.filename)
        return [Incoming(file.filename or "", file.size or 0, file.file.read) for file in sent]

    def models(self) -> ModelChoice | None:
        """The server's, if the form asks for it."""
        models: ModelChoice | None = self.request.app.state.models
        return models if self.text("use_model") else None

    def page(self, template: str, status: int = 200, /, **context: object) -> Response:
        workspace: Workspace | None = self.request.scope.get("workspace")
        common = {
            "_": self.say,
            "terms": Words(self.say.language),
            "path": self.request.url.path,
            "here": self.request.url.path + f"?{self.request.url.query}" * bool(self.request.url.query),
            "me": workspace and workspace.actor,
            "form_token": sessions.form_token(session_in(self.request)),
            "once": lambda: secrets.token_hex(12),
            "models": self.request.app.state.models,
            "waiting": 0,
            "switched_off": (),
        }
        if workspace and status < HTTPStatus.INTERNAL_SERVER_ERROR and not self.is_by_script:  # For the frame.
            common["waiting"] = len(inbox.of(workspace))
            common["switched_off"] = switches.in_force(workspace.store)
        html = _templates().get_template(f"{template}.html.j2").render(common | context)
        return HTMLResponse(html.encode(errors="replace"), status, _HEADERS)

    def go(self, path: str) -> Response:
        return JSONResponse({"go": path}) if self.is_by_script else RedirectResponse(path, 303)

    def act(self, order: Order) -> Response:
        """To the run that it starts, or to the approval that it needs."""
        return self.after(acting.act(self.workspace, order, "execute", key=self.key), order.resource_id)

    def after(self, outcome: Outcome, resource_id: str | None) -> Response:
        if outcome.run_id:
            return self.go(f"/runs/{outcome.run_id}")
        if outcome.approval:
            return self.go(f"/approvals/{outcome.approval.id}")
        return self.go(f"/runs/{resource_id}/send" if outcome.status == "done" and outcome.preview else "/")


async def _visiting(request: Request) -> Visit:
    return Visit(request)


async def _submitting(request: Request) -> AsyncIterator[Visit]:
    async with request.form(
        max_files=MAX_FILES + 1, max_fields=_MOST_FIELDS, max_part_size=_LONGEST_FIELD_BYTES
    ) as form:
        visit, expected = Visit(request, form), sessions.form_token(session_in(request))
        if "workspace" in request.scope and not hmac.compare_digest(
            visit.text("form_token").encode(), expected.encode()
        ):
            raise denied("This page is from an earlier sign-in. Reload it, and try again.")
        yield visit


Visitor = Annotated[Visit, Depends(_visiting)]
Submitted = Annotated[Visit, Depends(_submitting)]


@cache
def _templates() -> Environment:
    environment = environment_for(__package__)
    environment.filters |= filters.ALL
    environment.globals["asset"] = address_of
    return environment
