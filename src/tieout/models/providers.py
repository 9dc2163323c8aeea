"""Language models by their pydantic-ai names."""

import asyncio
import re
import warnings
from http import HTTPStatus

from pydantic_ai import ModelRequest as Message
from pydantic_ai import ModelSettings, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model as Client
from pydantic_ai.models import infer_model

from tieout.errors import TieoutError
from tieout.models import Model, ModelReply, ModelRequest, tokens_in
from tieout.models.cache import Cache
from tieout.models.choice import ModelChoice
from tieout.models.door import Door, Keeper
from tieout.models.faults import Fault, ModelFault
from tieout.models.prices import cost_of
from tieout.models.replies import storable
from tieout.models.settings import bad_name
from tieout.store.database import Store

_SMALL_CONTEXT_TOKENS = 32_000
_LLAMA_CPP_OVERFLOW = "exceed_context_size_error"
_FAULTS: tuple[tuple[type[Exception], Fault], ...] = (  # A subclass stands before its parent.
    (exceptions.ModelAuthenticationError, "wrong_key"),
    (exceptions.ModelNotFoundError, "unknown_model"),
    (exceptions.ModelContextWindowExceededError, "too_long"),
    (exceptions.ContentFilterError, "refused"),
    (exceptions.ModelQuotaExceededError, "no_quota"),
    (exceptions.ModelRateLimitError, "rate_limited"),
    (exceptions.ModelTimeoutError, "timeout"),
    (TimeoutError, "timeout"),
    (exceptions.ModelConnectionError, "unreachable"),
    (exceptions.ModelServerError, "server_error"),
    (exceptions.ModelUnavailableError, "server_error"),
    (exceptions.ModelRequestRejectedError, "rejected"),
    (exceptions.ModelEmptyResponseError, "empty_reply"),
)


def connect(choice: ModelChoice, store: Store, keeper: Keeper | None = None) -> Door:
    """Raises `TieoutError` if a provider is unknown or its key is not set. It sends nothing yet."""
    clients = {name: _client_of(name) for name in choice.context_tokens}
    servers = {name: client.base_url or "" for name, client in clients.items()}
    models = {name: _model(name, client, choice) for name, client in clients.items()}
    return Door(choice, models, Cache(store, servers) if choice.cache else None, keeper)


async def first_word(choice: ModelChoice) -> None:
    """Ask each model for one. Raises `TieoutError` if it does not answer."""
    request = ModelRequest(role="judge", instructions="Answer in one word.", prompt="Say OK.")
    for name in choice.context_tokens:
        try:
            await _model(name, _client_of(name), choice)(request)
        except ModelFault as fault:
            raise TieoutError(f"{name} did not answer: {fault.message}") from None


def _model(name: str, client: Client, choice: ModelChoice) -> Model:
    settings = ModelSettings(timeout=choice.timeout_seconds)
    if (context := choice.context_tokens[name]) <= _SMALL_CONTEXT_TOKENS:
        settings["max_tokens"] = context // 4  # A small model may repeat itself until it is stopped.

    async def model(request: ModelRequest) -> ModelReply:
        message = Message.user_text_prompt(request.prompt, instructions=request.instructions)
        try:
            async with client, asyncio.timeout(choice.timeout_seconds):
                if hasattr(library := getattr(client, "client", None), "max_retries"):
                    library.max_retries = 0  # type: ignore[union-attr]  # Each try is to be budgeted and journalled.
                response = await model_request(client, [message], model_settings=settings, instrument=False)
        except Exception as error:  # Only its kind is kept: a server's message may repeat the key.
            raise ModelFault(_fault_in(error), model=name, retry_after=getattr(error, "retry_after", None)) from None
        text, ending = storable(response.text or ""), response.finish_reason
        sent, received = response.usage.input_tokens, response.usage.output_tokens
        if not sent:  # Some compatible servers count nothing, which must not put a call outside the budget.
            sent, received = request.tokens, tokens_in(text)
        return ModelReply(
            text=text,
            ending="cut_off" if ending == "length" else "refused" if ending == "content_filter" else "complete",
            input_tokens=sent,
            output_tokens=received,
            cost_usd=cost_of(name, sent, received),
        )

    return model


def _fault_in(error: Exception) -> Fault:
    if isinstance(error, exceptions.ModelHTTPError) and (
        error.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or error.provider_error_type == _LLAMA_CPP_OVERFLOW
    ):
        return "too_long"  # pydantic-ai has these as plain rejections, but a smaller request would pass.
    return next((fault for kind, fault in _FAULTS if isinstance(error, kind)), "model_error")


def _client_of(name: str) -> Client:
    try:
        with warnings.catch_warnings(action="ignore"):  # A provider's notice of a model's retirement.
            client = infer_model(name)
    except Exception as error:  # Each library has its own kinds, and their text may hold a URL's password.
        if variable := re.search(r"`([A-Z0-9_]+_(?:KEY|URL))`", str(error)):
            raise TieoutError(f"The model {name} needs the environment variable {variable[1]}. Set it.") from error
        if isinstance(error, exceptions.UserError | ImportError | ValueError):
            raise bad_name(name) from error
        raise TieoutError(
            f"The client for {name} cannot be set up ({type(error).__name__}). Check the URLs of its server and proxy."
        ) from None
    key = getattr(getattr(client, "client", None), "api_key", None)
    if isinstance(key, str) and not re.fullmatch(r"[!-~]*", key):
        raise TieoutError(f"The key for {name} holds a space, a line break or a character outside ASCII. Set it again.")
    return client
