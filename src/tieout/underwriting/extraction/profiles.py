"""What each document is: its form, which gives its authority, and its subject, which says what it can settle."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.claims import Proposer
from tieout.evidence.periods import Period
from tieout.underwriting.extraction.sides import Side
from tieout.underwriting.packet import FactStatus

Form = Literal[
    "agreement",
    "amendment",
    "accounts",
    "filing",
    "record",
    "terms",
    "model",
    "draft",
    "intent",
    "call",
    "deck",
    "mail",
]

_FORMS: dict[Form, tuple[int, FactStatus, str]] = {
    "agreement": (5, "signed", "an executed agreement"),
    "amendment": (5, "signed", "a signed amendment"),
    "accounts": (4, "reported", "the accounts"),
    "filing": (4, "reported", "a public filing"),
    "record": (3, "reported", "a record or report"),
    "terms": (3, "proposed", "a term sheet or quote"),
    "model": (2, "modelled", "management's model"),
    "draft": (2, "unsigned", "an unsigned draft"),
    "call": (2, "claimed", "an earnings call"),
    "intent": (1, "unsigned", "a letter of intent"),
    "deck": (1, "claimed", "management's deck"),
    "mail": (1, "claimed", "an e-mail"),
}
_PAPERS = {
    ("mail", "web"): "a web page",
    ("terms", "financing"): "the term sheet",
    ("terms", "hardware"): "the supplier's quote",
    ("agreement", "customer"): "the signed customer contract",
    ("agreement", "site"): "the signed site agreement",
    ("record", "accounts"): "unaudited accounts",
    ("record", "other"): "a document of unrecognised kind",
    ("record", "search"): "a search report",
}


class Profile(BaseModel, frozen=True):
    file: str
    form: Form
    subject: str
    dated: date | None = None
    currency: str | None = None
    in_chinese: bool = False
    customer_side: Side = "甲方"
    reported: Period | None = None  # What Chinese accounts are for, where their notes do not repeat it.
    amended_from: int | None = None  # The block at which a Chinese contract's own file goes on with an amendment.
    proposed_by: Proposer = "rule"

    @property
    def authority(self) -> int:
        return (
            min(_FORMS[self.form][0], 2) if (self.form, self.subject) == ("record", "other") else _FORMS[self.form][0]
        )

    @property
    def status(self) -> FactStatus:
        return _FORMS[self.form][1]

    @property
    def description(self) -> str:
        return _PAPERS.get((self.form, self.subject), _FORMS[self.form][2])

    @property
    def is_unplaced(self) -> bool:
        """Whether the rules found no sign of its form or subject. A deal's own papers are not records."""
        return self.subject == "other" or (self.form == "record" and self.subject in ("hardware", "site", "financing"))

    @property
    def is_contract(self) -> bool:
        return self.subject in ("customer", "site", "hardware", "financing") and self.form != "record"

    @property
    def is_sales_paper(self) -> bool:
        return self.subject == "sales"
