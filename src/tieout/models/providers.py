"""Language models by their pydantic-ai names."""

import asyncio
import re
from contextlib import suppress

from pydantic_ai import ModelRequest as Message
from pydantic_ai import ModelResponse, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import infer_model

from tieout.errors import TieoutError
from tieout.models import Model, ModelReply, ModelRequest
from tieout.models.faults import Fault, ModelFault
from tieout.models.replies import storable

_CALLS_AT_ONCE = 11
_TIMEOUT_SECONDS = 600
_FAULTS: tuple[tuple[type[Exception], Fault], ...] = (  # A subclass stands before its parent.
    (exceptions.ModelAuthenticationError, "wrong_key"),
    (exceptions.ModelNotFoundError, "unknown_model"),
    (exceptions.ModelContextWindowExceededError, "too_long"),
    (exceptions.ContentFilterError, "refused"),
    (exceptions.ModelRateLimitError, "rate_limited"),
    (exceptions.ModelTimeoutError, "timeout"),
    (exceptions.ModelConnectionError, "unreachable"),
    (exceptions.ModelServerError, "server_error"),
    (exceptions.ModelUnavailableError, "server_error"),
    (exceptions.ModelRequestRejectedError, "rejected"),
)


def connect(name: str) -> Model:
    """Raises `TieoutError` if the provider is unknown or its key is not set. It sends nothing yet."""
    _check(name)
    slots = asyncio.Semaphore(_CALLS_AT_ONCE)

    async def model(request: ModelRequest) -> ModelReply:
        message = Message.user_text_prompt(request.prompt, instructions=request.instructions)
        try:
            async with slots, infer_model(name) as client:
                response = await model_request(
                    client, [message], model_settings={"timeout": _TIMEOUT_SECONDS}, instrument=False
                )
        except Exception as error:  # Only its kind is kept: a server's message may repeat the key.
            kinds = (fault for kind, fault in _FAULTS if isinstance(error, kind))
            raise ModelFault(next(kinds, "model_error")) from None
        return ModelReply(
            text=storable(response.text or ""),
            input_tokens=response.usage.input_tokens,
            output_tokens=response.usage.output_tokens,
            cost_usd=_cost(response),
        )

    return model


def _check(name: str) -> None:
    try:
        infer_model(name)
    except (exceptions.UserError, ImportError) as error:
        if variable := re.search(r"`(\w+_(?:KEY|URL))`", str(error)):
            raise TieoutError(f"The model {name} needs the environment variable {variable[1]}. Set it.") from error
        raise TieoutError(
            f"{name} is not a model that Tieout can call. Write it as PROVIDER:MODEL, where the provider is "
            "openai, anthropic, google, deepseek, alibaba, ollama or, for any compatible server, openai-chat."
        ) from error


def _cost(response: ModelResponse) -> float | None:
    with suppress(LookupError, ValueError):
        return float(response.cost().total_price)
    return None
