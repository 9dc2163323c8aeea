"""Tools and their contracts, checked before and after every call."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, get_type_hints

from pydantic import BaseModel, JsonValue, ValidationError

from tieout.policy.risk import Risk
from tieout.runtime.actions import Failure
from tieout.store.faults import StoreError

Route = Literal["retry", "fallback", "hand_off"]
"""What the runtime does about an error code. A code that has no route is the agent's to act on."""
LAPSE = "lapse"
NOTHING_IN_PLACE = "nothing_in_place"
"""The failure of a fallback that has no substitute for what was asked."""
COMMON_ERRORS = {
    "invalid_arguments": "The arguments do not fit the parameter schema.",
    "invalid_result": "The result does not fit the return schema.",
    "timeout": "The call outlasted its time-out.",
    "out_of_memory": "The machine had too little memory for it.",
    "policy_denied": "It is switched off, or the run's owner may no longer do it.",
    "internal_error": "The tool failed in a way that its contract does not name.",
}
_COMMON_ROUTES: dict[str, Route] = {"out_of_memory": "hand_off", "policy_denied": "hand_off"}


class Contract(BaseModel, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]
    returns: dict[str, Any]
    errors: dict[str, str]
    timeout_seconds: float
    risk: Risk
    routes: dict[str, Route]
    fallback: str | None


@dataclass(frozen=True)
class Recovery:
    routes: Mapping[str, Route] = field(default_factory=dict)
    fallback: str | None = None  # A tool that takes and returns the same.
    has_lapsed: Callable[[JsonValue], bool] = lambda _: False  # Whether a result was had only after a failure within.


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    function: Callable[[Any], object]
    parameters: type[BaseModel]
    returns: type[BaseModel]
    errors: Mapping[str, str]
    timeout_seconds: float
    risk: Risk
    recovery: Recovery

    @classmethod
    def of(
        cls,
        function: Callable[..., BaseModel],
        *bound: object,
        timeout_seconds: float,
        errors: Mapping[str, str],
        risk: Risk = "L2",
        recovery: Recovery | None = None,
    ) -> "Tool":
        """A plain function as a tool. Its name, docstring, last parameter and return type make the contract."""
        *_, parameters, returns = get_type_hints(function).values()
        description = inspect.getdoc(function) or ""
        terms = (errors, timeout_seconds, risk, recovery or Recovery())
        return cls(function.__name__, description, partial(function, *bound), parameters, returns, *terms)

    @property
    def routes(self) -> dict[str, Route]:
        return {**_COMMON_ROUTES, **self.recovery.routes}

    @property
    def faults(self) -> tuple[str, ...]:
        """The codes that count towards its failure rate. A page that does not exist, say, is no fault of the tool."""
        return (*self.recovery.routes, LAPSE, "timeout", "internal_error")

    @property
    def contract(self) -> Contract:
        return Contract(
            name=self.name,
            description=self.description,
            parameters=self.parameters.model_json_schema(),
            returns=self.returns.model_json_schema(mode="serialization"),
            errors={**self.errors, **COMMON_ERRORS},
            timeout_seconds=self.timeout_seconds,
            risk=self.risk,
            routes=self.routes,
            fallback=self.recovery.fallback,
        )

    async def call(self, arguments: Mapping[str, JsonValue]) -> JsonValue:
        request = _checked(self.parameters, arguments, "invalid_arguments")
        try:
            async with asyncio.timeout(self.timeout_seconds):  # `wait_for` may swallow a cancellation.
                result = await _in_thread(partial(self.function, request))
        except TimeoutError as error:
            raise Failure("timeout", f"{self.name} took over {self.timeout_seconds:g} s") from error
        except MemoryError as error:
            raise Failure("out_of_memory", f"{self.name} ran out of memory") from error
        except Exception as error:
            if isinstance(error, StoreError) or (
                isinstance(error, Failure) and error.code in (*self.errors, "policy_denied")
            ):
                raise
            raise Failure("internal_error", f"{self.name} raised {type(error).__name__}: {error}") from error
        written = result.model_dump(mode="json", warnings=False) if isinstance(result, BaseModel) else result
        return _checked(self.returns, written, "invalid_result").model_dump(mode="json")


def _checked(shape: type[BaseModel], value: object, code: str) -> BaseModel:
    try:
        return shape.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        raise Failure(code, f"{'.'.join(map(str, first['loc'])) or shape.__name__}: {first['msg']}") from error


def _in_thread(work: Callable[[], object]) -> "asyncio.Future[object]":
    """A daemon thread, unlike an executor's, lets the process exit after a call that never returns."""
    future: Future[object] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)
