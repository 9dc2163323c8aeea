"""Model settings as a user gives them: by flag, argument or environment variable."""

from typing import Annotated, Any, get_args

from pydantic import BeforeValidator, Field, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tieout.errors import TieoutError
from tieout.models import ModelRole
from tieout.models.choice import Budget, ModelChoice
from tieout.models.prices import context_of, cost_of

_SMALL_ROLES: tuple[ModelRole, ...] = ("extraction", "questions")
_UNLISTED_CONTEXT_TOKENS = 32_000


def _by_role(given: object) -> object:
    """The variable and the flag give "ROLE=NAME,ROLE=NAME"."""
    if not isinstance(given, str):
        return given
    pairs = (pair.partition("=") for pair in given.split(",") if pair.strip())
    return {role.strip().lower(): name.strip() for role, _, name in pairs}


class ModelSettings(BaseSettings, Budget):
    """Each setting that is left out is read from its variable: `max_cost` from `TIEOUT_MAX_COST`, and so on."""

    model_config = SettingsConfigDict(env_prefix="TIEOUT_", env_ignore_empty=True, frozen=True)

    model: str | None = None
    small_model: str | None = Field(default=None, description="For bulk reading and for wording the questions.")
    role_models: Annotated[
        dict[ModelRole, Annotated[str, Field(min_length=1)]], NoDecode, BeforeValidator(_by_role)
    ] = {}
    fallback_model: str | None = Field(default=None, description="Asked when another model gives no usable answer.")
    context_tokens: int | None = Field(default=None, ge=4_000, description="By default, each model's listed size.")
    calls_at_once: int = Field(default=11, ge=1, le=100)
    model_timeout: float = Field(default=600, gt=0, description="Seconds to wait for one reply.")
    cache: bool = True

    def __init__(self, **given: Any) -> None:
        try:
            super().__init__(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            raise TieoutError(
                f"The setting {name} (TIEOUT_{name.upper()}) cannot be used. {first['msg']}. Correct it."
            ) from error

    @property
    def budget(self) -> Budget:
        return Budget(**self.model_dump(include=set(Budget.model_fields), exclude_none=True))

    def choice(self) -> ModelChoice | None:
        """None if no model is named. The other settings then have no effect."""
        if not self.model:
            return None
        small = self.small_model or self.model
        roles = {role: small if role in _SMALL_ROLES else self.model for role in get_args(ModelRole)} | self.role_models
        names = dict.fromkeys(filter(None, [*roles.values(), self.fallback_model]))
        for name in names:  # Here, so that a dry run refuses it too.
            if not all(name.partition(":")):
                raise bad_name(name)
        return ModelChoice(
            roles=roles,
            context_tokens={
                name: self.context_tokens or context_of(name) or _UNLISTED_CONTEXT_TOKENS for name in names
            },
            fallback=self.fallback_model,
            calls_at_once=self.calls_at_once,
            timeout_seconds=self.model_timeout,
            cache=self.cache,
            budget=self.budget,
        )


def bad_name(name: str) -> TieoutError:
    return TieoutError(
        f"{name} is not a model that Tieout can call. Write it as PROVIDER:MODEL, where the provider is "
        "openai, anthropic, google, deepseek, alibaba, ollama or, for any compatible server, openai-chat."
    )


def check_prices(choice: ModelChoice) -> None:
    for name in choice.context_tokens if choice.budget.max_cost is not None else ():
        if cost_of(name, 1, 1) is None:
            raise TieoutError(f"The price of {name} is not known, so --max-cost cannot hold. Use --max-tokens.")
