"""Credit policy, topics and GPU reference figures, read from the data files."""

from datetime import date
from functools import cache

from pydantic import BaseModel, Field

from tieout.underwriting.cues import data_file
from tieout.underwriting.packet import Concern, Severity


class Scale(BaseModel, frozen=True, extra="forbid"):
    above: dict[Severity, float] = {}
    below: dict[Severity, float] = {}


class Policy(BaseModel, frozen=True, extra="forbid"):
    scales: dict[str, Scale]
    limits: dict[str, float]
    defaults: dict[str, float]


class Topic(BaseModel, frozen=True, extra="forbid"):
    matter: str
    question: str
    about: str = ""
    same_party: bool = False
    cured_by: str = ""


class Gpu(BaseModel, frozen=True, extra="forbid"):
    per_system: int
    system_kw: float
    kw_source: str | None = Field(default=None, description="Without one, `system_kw` is an estimate.")
    capex: tuple[float, float]
    price: tuple[float, float]
    currency: str = "USD"
    shipped: int | None = None
    liquid_only: bool = False
    controlled: bool = False


class Gpus(BaseModel, frozen=True, extra="forbid"):
    as_of: date
    models: dict[str, Gpu]


@cache
def policy() -> Policy:
    return Policy.model_validate(data_file("policy"))


@cache
def topics() -> dict[str, Topic]:
    return {name: Topic.model_validate(entry) for name, entry in data_file("topics").items()}


def gravity(concern: Concern) -> tuple[int, int]:
    """A key that sorts the worst concern first: by severity, and then in the order of `data/topics.toml`."""
    return -concern.severity.weight, list(topics()).index(concern.topic) if concern.is_finding else len(topics())


@cache
def gpus() -> Gpus:
    return Gpus.model_validate(data_file("gpus"))
