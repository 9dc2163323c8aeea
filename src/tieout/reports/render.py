"""A report as Markdown, and as one HTML file that loads nothing and runs no script."""

import re
from functools import partial
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Language, Report
from tieout.policy.resources import DRAFT, Standing
from tieout.reports.charts import drawn
from tieout.reports.citations import Citations, number, origin, place_of
from tieout.reports.words import stamp_of, verdict_of, words_in

_MARKDOWN_SIGNS = re.compile(r"[\\`*\[\]<>|$~&#]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|(?<=https):|(?<=http):|(?<=www)\.")


def as_html(report: Report, standing: Standing = DRAFT) -> str:
    return _render("report.html.j2", report, standing, autoescape=True)


def as_markdown(report: Report, standing: Standing = DRAFT) -> str:
    return re.sub(r"\n{3,}", "\n\n", _render("report.md.j2", report, standing, autoescape=False))


class Links:
    """Where a claim and its marks lead. In a page of its own, that is to the panels at its end."""

    def attributes(self, claim: Claim) -> dict[str, str]:
        return {}

    def to_quote(self, claim: Claim, number: int, quote: Evidence) -> str:
        return f"#q{number}"

    def to_working(self, claim: Claim, number: int) -> str:
        return f"#w{number}"


def environment_for(*packages: str, autoescape: bool = True) -> Environment:
    """With the templates of reports, and of any other packages."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "tieout.reports")]),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["claim"] = lambda entry: isinstance(entry, Claim)
    environment.filters |= {"plain": _plain, "number": number, "drawn": drawn, "link": _link}
    return environment


def context_for(report: Report, citations: Citations, links: Links, language: Language) -> dict[str, object]:
    """What `parts.html.j2` needs."""
    words = words_in(language)
    return {
        "report": report,
        "verdict": verdict_of(report),
        "citations": citations,
        "links": links,
        "words": words,
        "place": partial(place_of, words=words),
        "origin": partial(origin, words=words),
    }


def _render(template: str, report: Report, standing: Standing, *, autoescape: bool) -> str:
    filled = (
        environment_for(autoescape=autoescape)
        .get_template(template)
        .render(
            context_for(report, Citations.of(report), Links(), report.language),
            standing=standing,
            stamp=stamp_of(standing, report.language),
            shows_origin=report.kind == "research" or any(quote.url for quote in report.evidence),
        )
    )
    return f"{filled}\n"


def _link(url: str) -> str:
    """A web address that can end no Markdown link or HTML attribute, and can be of no other scheme."""
    return quote(url, safe=":/?#@!$&*+,;=%") if url.startswith(("http://", "https://")) else ""


def _plain(text: str) -> str:
    """Text from a document as Markdown that can only show it: no link, image, tag, table cell or line break."""
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(text.replace("\t", " · ").split()))
