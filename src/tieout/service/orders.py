"""What a person asks to have done under the policy, and what comes of asking."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field, JsonValue

from tieout.models.choice import ModelChoice
from tieout.policy.approvals import Approval, Preview, Status
from tieout.policy.findings import Finding, Redactable
from tieout.policy.risk import Risk, Subject
from tieout.service.papers import Format

Signatures = tuple[str, ...]  # Those who confirmed it.
OrderIntent = Literal["underwrite", "research", "check", "export", "submit", "release", "delete"]


class Order(BaseModel, frozen=True, extra="forbid"):
    intent: OrderIntent
    resource_id: str | None = None
    task_id: str | None = None
    evidence_ids: tuple[str, ...] = ()
    format: Format = "html"
    redact: tuple[Redactable, ...] = ()
    recipient: str | None = None
    document_ids: tuple[str, ...] = ()
    question: str | None = None
    draft_id: str | None = None
    draft_text: str | None = None
    mandate: dict[str, JsonValue] = {}
    web: bool = False
    models: ModelChoice | None = None


@dataclass(frozen=True)
class Prepared:
    """An order worked out as far as can be without doing it. What is carried out is just what was hashed."""

    summary: str
    subject: Subject
    content: JsonValue  # All that it acts on, or its hashes. If this changes, a preview is stale.
    subjects: tuple[str, ...]  # The resources that it speaks of.
    carry_out: Callable[[str, Signatures], str | None]  # From a seed for ids, to the id of what it made.
    findings: tuple[Finding, ...] = ()
    opens_to_readers_of: tuple[str, ...] | None = None  # If it will show a run to reviewers who cannot yet see it.


class Outcome(BaseModel, frozen=True):
    status: Literal["previewed", "awaiting_approval", "handed_off", "done", "shadowed"] = Field(
        description="`shadowed`: all was in order, but the tenant's stage allows no effect."
    )
    risk: Risk
    approval_status: Status
    preview: Preview | None = None
    approval: Approval | None = None
    approval_token: str | None = Field(default=None, description="To confirm this preview, once, before it expires.")
    run_id: str | None = Field(default=None, description="Of the run that was started.")
    export_id: str | None = None
