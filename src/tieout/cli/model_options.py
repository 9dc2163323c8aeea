"""The options that name a command's language models and its budget."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.models.settings import ModelSettings

Command = Callable[..., None]
Options = dict[str, Any]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Estimate the model's calls and cost, from your files alone, and send nothing."),
]


def _option(kind: type, metavar: str, text: str) -> object:
    return Annotated[kind | None, typer.Option(metavar=metavar, help=text, show_default=False)]


BUDGET = {
    "max_calls": _option(int, "N", "Stop asking the model after this many calls."),
    "max_tokens": _option(int, "N", "Stop asking after this many tokens, sent and received."),
    "max_cost": _option(float, "USD", "Stop asking after this cost, at list prices."),
    "max_seconds": _option(float, "N", "Stop asking after this long."),
}
MODELS = {
    "model": _option(str, "NAME", "A language model, as PROVIDER:MODEL. [default: TIEOUT_MODEL, or none]"),
    "small_model": _option(str, "NAME", "A cheaper one, for bulk reading."),
    "role_models": _option(str, "ROLE=NAME,...", "For extraction, experts, committee, questions, report or judge."),
    "fallback_model": _option(str, "NAME", "Asked when another gives no usable answer."),
    "context_tokens": _option(int, "N", "The models' context size. [default: as listed, or 32000]"),
    "calls_at_once": _option(int, "N", "The most calls side by side. [default: 11]"),
    "model_timeout": _option(float, "SECONDS", "How long to wait for one reply. [default: 600]"),
    "cache": Annotated[bool | None, typer.Option("--cache/--no-cache", help="Reuse answers. [default: cache]")],
    **BUDGET,
}


def taking(options: dict[str, object]) -> Callable[[Command], Command]:
    """Put `options` in place of a command's parameter `settings`, which is then given their values."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            settings = {name: given.pop(name) for name in options}
            command(**given, settings=settings)

        own = [parameter for name, parameter in inspect.signature(command).parameters.items() if name != "settings"]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in options.items()
        ]
        gathered.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return gathered

    return decorate


def model_settings(given: Options) -> "ModelSettings":
    from tieout.models.settings import ModelSettings

    settings = ModelSettings(**given)
    # A variable may be set for other commands, but a flag that would do nothing is a mistake.
    if not settings.model and (
        idle := next((name for name, value in given.items() if value is not None and name != "model"), None)
    ):
        raise TieoutError(f"--{idle.replace('_', '-')} applies to a language model. Name one with --model.")
    return settings
