"""What a run is called in a list. It follows from the plan, so that it stays true when that is edited."""

from typing import Any

from tieout.runtime.plan import Plan

_CHARACTERS_OF_A_QUESTION = 80


def title_of(plan: Plan) -> str:
    first: dict[str, Any] = plan.nodes[0].params
    if plan.workflow == "research":
        return f"research {first['question'][:_CHARACTERS_OF_A_QUESTION]}"
    if plan.workflow == "review":
        return f"check {first['name']}" if first["against"] else f"check the pairs in {first['name']}"
    return f"{of_a_room(str(plan.nodes[-1].params['room_name']))}{first['mandate']['role']}"


def of_a_room(name: str) -> str:
    """How the titles of its runs begin."""
    return f"underwrite {name} as "
