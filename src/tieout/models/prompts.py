"""Requests made from template files, in which text from outside can only be data."""

import re
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from tieout.models import ModelRequest, ModelRole

_SHARED = PackageLoader(__package__, "templates")
_OPENS_A_TAG = re.compile(r"<(?=\s*[/|!?A-Za-z])")


def request_from(package: str, template: str, role: ModelRole, follow_ups: int = 0, **values: object) -> ModelRequest:
    """Fill the blocks `instructions` and `prompt` of the file `prompts/TEMPLATE.j2` in a package."""
    loaded = _environment(package).get_template(f"{template}.j2")
    context = loaded.new_context(values)
    instructions, prompt = ("".join(loaded.blocks[name](context)).strip() for name in ("instructions", "prompt"))
    return ModelRequest(role=role, instructions=instructions, prompt=prompt, follow_ups=follow_ups)


def asked_again(request: ModelRequest, problem: str) -> ModelRequest:
    notice = Environment(loader=_SHARED, finalize=_as_data).get_template("repair.j2").render(problem=problem)
    return request.model_copy(update={"prompt": f"{request.prompt}\n\n{notice}"})


@cache
def _environment(package: str) -> Environment:
    return Environment(
        loader=ChoiceLoader([PackageLoader(package, "prompts"), _SHARED]),
        undefined=StrictUndefined,
        finalize=_as_data,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _as_data(value: object) -> str:
    """A value can open no tag and start no line, so it cannot pass for the template's own words or another passage."""
    return _OPENS_A_TAG.sub("‹", " ".join(str(value).replace("\t", " | ").split()))
