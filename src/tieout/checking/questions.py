"""A question of meaning that is put to a judge, and its ruling."""

from typing import Literal

from pydantic import BaseModel, Field

Stance = Literal["supported", "contradicted", "not_stated"]


class Excerpt(BaseModel, frozen=True):
    text: str
    setting: str = Field(default="", description="Its file, heading and scale note. It is shown, but is no quote.")


class Question(BaseModel, frozen=True):
    claim: str
    evidence: tuple[Excerpt, ...]
    context: tuple[str, ...] = Field(default=(), description="What precedes the claim, in reading order.")
    is_opinion: bool = Field(default=False, description="Only the facts that it takes for granted are to be judged.")


class Quote(BaseModel, frozen=True):
    excerpt: int = Field(description="Its position in the question's evidence.")
    start: int
    text: str = Field(description="Cut from the excerpt, not copied from the reply.")


class Ruling(BaseModel, frozen=True):
    """It holds none of the judge's own words."""

    stance: Stance
    quotes: tuple[Quote, ...] = Field(
        default=(), description="At least one, unless the claim is an opinion or is not stated."
    )
    disputed: str | None = Field(default=None, description="The part of the claim that fails, cut from the claim.")
