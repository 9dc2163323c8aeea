"""What the person who asks for a memo decides."""

from pydantic import BaseModel, Field

from tieout.evidence.report import Language
from tieout.underwriting.overrides import Overrides
from tieout.underwriting.packet import Role
from tieout.underwriting.settings import Settings, default_settings


class Mandate(BaseModel, frozen=True, extra="forbid"):
    role: Role = "debt-senior"
    language: Language | None = Field(default=None, description="By default, that of most of the room's files.")
    settings: Settings = Field(default_factory=default_settings)
    overrides: Overrides = Overrides()
