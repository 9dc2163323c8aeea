"""A person's rating of a run, or of one of its claims."""

from datetime import UTC, datetime

from pydantic import BaseModel
from sqlalchemy import Connection, delete

from tieout.errors import TieoutError
from tieout.models.replies import storable
from tieout.policy import audit
from tieout.runtime.journal import Journal
from tieout.runtime.probes import Probe, leave
from tieout.service import history
from tieout.service.tracing_claims import Provenance, RatedClaim, claims_of, provenance_of
from tieout.service.workspace import Workspace
from tieout.store.database import add_once, hash_of
from tieout.store.tables import ratings

MAX_COMMENT_CHARACTERS = 5_000
LOW_RATING = 2  # And any lower is a bad one.
_RATINGS = {"bad": 1, "good": 5, **{str(number): number for number in range(1, 6)}}
_MATCHES_NAMED = 8


class Feedback(BaseModel, frozen=True):
    run_id: str
    rating: int | None = None
    comment: str | None = None
    claim: RatedClaim | None = None
    provenance: Provenance | None = None
    claims: tuple[RatedClaim, ...] | None = None  # Listed when neither a rating nor a claim is given.


def feedback(workspace: Workspace, run: str, rating: str | None, claim: str | None, comment: str | None) -> Feedback:
    """`claim` is an id, or words from it. A later rating by the same user replaces the earlier."""
    if rating is not None and rating.strip().lower() not in _RATINGS:
        raise TieoutError(f"{rating!r} is not a rating. Use 1 to 5, or bad (1) or good (5).")
    if comment and (rating is None or len(comment) > MAX_COMMENT_CHARACTERS):
        raise TieoutError(f"A comment goes with a --rating, and has at most {MAX_COMMENT_CHARACTERS:,} characters.")
    is_of_the_run = claim is None and rating is not None  # One that failed can be rated too.
    journal = (history.journal_of if is_of_the_run else history.finished)(workspace, run)
    if rating is None and claim is None:
        return Feedback(run_id=journal.run_id, claims=tuple(claims_of(journal)))
    chosen = None if claim is None else _chosen(journal, claim)
    given = Feedback(
        run_id=journal.run_id,
        rating=None if rating is None else _RATINGS[rating.strip().lower()],
        comment=storable(comment) if comment else None,
        claim=chosen,
        provenance=chosen and provenance_of(journal, chosen),
    )
    if given.rating:
        _keep(workspace, given)
    return given


def _chosen(journal: Journal, wanted: str) -> RatedClaim:
    claims, words = claims_of(journal), " ".join(wanted.casefold().split())
    matches = (
        [claim for claim in claims if claim.id.casefold() == words]
        or [claim for claim in claims if claim.id == f"c{words}" or claim.text.casefold() == words]
        or [claim for claim in claims if words and words in " ".join(claim.text.casefold().split())]
    )
    if len(matches) == 1:
        return matches[0]
    ids = ", ".join(claim.id for claim in matches[:_MATCHES_NAMED]) + ", …" * (len(matches) > _MATCHES_NAMED)
    cause = f"Several claims match {wanted!r} ({ids}). Give one's id" if matches else f"No claim matches {wanted!r}"
    raise TieoutError(f"{cause}. List them with: tieout feedback {journal.run_id}")


def _keep(workspace: Workspace, given: Feedback) -> None:
    store, digest = workspace.store, hash_of(given.claim.text) if given.claim else ""
    key = {"run": given.run_id, "user": workspace.user, "claim": digest, "principal": store.principal}
    made_by = given.provenance and given.provenance.made_by
    row = key | {"rating": given.rating, "comment": given.comment, "made_by": made_by, "at": datetime.now(UTC)}
    probe = Probe(decision="evaluate", subject="feedback", input_hash=digest, outcome=f"rated {given.rating}")

    def work(connection: Connection) -> None:
        connection.execute(delete(ratings).filter_by(**key))
        add_once(connection, ratings, [row])
        leave(connection, store, given.run_id, [probe])

    store.transact(work)
    audit.record(store, workspace.user, "feedback", given.run_id)
