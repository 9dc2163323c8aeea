"""What to tell a person about a run that did not complete."""

from tieout.errors import RunStopped, TieoutError
from tieout.models.faults import FATAL
from tieout.models.meter import EMPTY_REPLIES, calls_begun, limit_reached
from tieout.runtime.journal import Journal
from tieout.runtime.state import UNDER_WAY, RunState
from tieout.runtime.terminator import Stop

# The failures that come of bad input, and whose messages say how to put them right.
_BAD_INPUT = frozenset([*FATAL, "bad_draft", "bad_pairs", "no_sources", "no_model"]) - {"policy_denied"}
_REMEDIES = {
    "memory": "Raise TIEOUT_LIMIT_MEMORY_MB, or use a larger machine. Then",
    "max_turns": "If it needs more, raise TIEOUT_LIMIT_TURNS. Then",
    "timeout": "If it needs longer, raise TIEOUT_LIMIT_SECONDS. Then",
    "hand_off": "Once that is put right",
}


def raise_unless_it_has_a_result(journal: Journal, state: RunState) -> None:
    if error := fault_of(journal, state):
        raise error


def fault_of(journal: Journal, state: RunState) -> TieoutError | None:
    run_id, resume = state.run_id, f"tieout resume {state.run_id}"
    if state.status in ("completed", "stopped"):
        return None
    if state.status == "cancelled":
        return TieoutError(f"Run {run_id} was cancelled. To begin anew, give its command again.", code="cancelled")
    if state.status in UNDER_WAY:
        return RunStopped(f"Run {run_id} has been taken up by another command. See: tieout show {run_id}", run_id)
    if state.status == "failed" and (failed := first_failure(journal)):
        node, stop = failed
        cause = stop.detail.partition("\n")[0].rstrip(".")
        if stop.code in _BAD_INPUT:
            return TieoutError(f"{stop.detail} Then: {resume}" if stop.code in FATAL else stop.detail, code=stop.code)
        remedy = _REMEDIES.get(stop.reason, f"See: tieout trace {run_id}. To try again")
        return RunStopped(
            f"The run stopped in {node} ({cause}). {remedy}: {resume}", run_id, code=stop.code or stop.reason
        )
    if state.status == "failed":
        return RunStopped(
            f"Run {run_id} could not be begun. See the server's log. Then: {resume}", run_id, code="failed"
        )
    lost = ": its workers kept failing or dying, so see their logs" * (state.on_workers and state.status != "paused")
    return RunStopped(f"Run {run_id} was {state.status}{lost}. To go on: {resume}", run_id, code=state.status)


def calls_cut_off(journal: Journal) -> int:
    """By a kill or a cancel. While the run goes on, this takes in those that are in flight."""
    return max(0, calls_begun(journal.store, journal.run_id) - len(journal.steps(payloads=False, sent=True)))


def first_failure(journal: Journal) -> tuple[str, Stop] | None:
    stops = sorted(journal.stops().items(), key=lambda item: item[0])
    return next((item for item in stops if item[1].reason not in ("done", "paused", "interrupted")), None)


def why_it_is_partial(journal: Journal) -> tuple[str, str]:
    """Of a run that rules finished in a model's place: the message, and its code."""
    limit, resume = limit_reached(journal.store, journal.run_id) or "", f"tieout resume {journal.run_id}"
    if limit == EMPTY_REPLIES:
        cause = "The model gave one empty reply after another, so rules did the rest of the work."
        return f"{cause} Check its server. Then, to go on with it: {resume}", limit
    models, cut_off = journal.state.plan.models, calls_cut_off(journal)
    most, counting = (
        getattr(models and models.budget, limit, None) or 0,
        f", counting {cut_off} calls that were cut off",
    )
    cause = f"The budget --{limit.replace('_', '-')} {most:g} had no room for another call{counting * bool(cut_off)}"
    cause += ", so rules did the rest of the work."
    return f"{cause} To go on with the model, with the same budget again or a new one: {resume}", "over_budget"
