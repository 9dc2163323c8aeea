"""The topics that a finding can have, read from `data/topics.toml`."""

from functools import cache

from pydantic import BaseModel

from tieout.underwriting.cues import data_file
from tieout.underwriting.packet import Concern


class Topic(BaseModel, frozen=True, extra="forbid"):
    matter: str
    question: str
    covenant: str = ""
    about: str = ""
    same_party: bool = False
    cured_by: str = ""


@cache
def topics() -> dict[str, Topic]:
    return {name: Topic.model_validate(entry) for name, entry in data_file("topics").items()}


def gravity(concern: Concern) -> tuple[int, int]:
    """A key that sorts the worst concern first: by severity, and then in the order of `data/topics.toml`."""
    return -concern.severity.weight, list(topics()).index(concern.topic) if concern.is_finding else len(topics())
