"""What waits for a person: approvals, and for a reviewer the reports that were submitted."""

from dataclasses import dataclass

from tieout.policy import approvals, resources
from tieout.policy.approvals import Approval
from tieout.policy.people import REVIEWERS
from tieout.policy.resources import Reached
from tieout.runtime.journal import Journal
from tieout.service.papers import standing_of
from tieout.service.workspace import Workspace
from tieout.store.team_tables import resources as table


@dataclass(frozen=True)
class Inbox:
    pending: list[Approval]
    submitted: list[Reached]  # Less those whose release is among the pending.

    def __len__(self) -> int:
        return len(self.pending) + len(self.submitted)

    def release_of(self, run_id: str) -> Approval | None:
        """Of several, the one that is nearest to being confirmed."""
        asked = (one for one in self.pending if (one.preview.intent, one.preview.resource_id) == ("release", run_id))
        return max(asked, key=lambda one: len(one.confirmed_by), default=None)


def of(workspace: Workspace) -> Inbox:
    store, actor = workspace.store, workspace.actor
    asked = Inbox(list(approvals.listed(store, actor, "pending")), [])
    if actor.role not in REVIEWERS:
        return asked
    submitted = [
        run
        for run in resources.listed(store, actor, None, table.c.standing["state"].as_string() == "submitted")
        if actor.name not in run.standing.signed_by and not asked.release_of(run.id)
        if standing_of(Journal(store, run.id)).state == "submitted"
    ]
    return Inbox(asked.pending, submitted)
