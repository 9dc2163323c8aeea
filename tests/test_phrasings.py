"""Terms and clauses as authors in many countries word them, each read on its own."""

from datetime import date
from pathlib import Path

import pytest

from tieout.checking.mentions import mentions_in_document
from tieout.readers import read_file
from tieout.underwriting.clauses import clause, passages_in
from tieout.underwriting.extraction.coherence import made_coherent
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.names import named_statements
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.profiling import profile_all
from tieout.underwriting.extraction.ranker import HINTED, NAMED, candidates
from tieout.underwriting.extraction.rates import with_all_in_rates
from tieout.underwriting.extraction.statements import statements_in
from tieout.underwriting.extraction.yearless import yearless_days

WRITTEN = date(2026, 6, 8)


def cases(name):
    kind = ""
    for line in (Path(__file__).with_name("phrasings") / name).read_text("utf-8").splitlines():
        if line.startswith("== "):
            kind = line[3:]
        elif line and not line.startswith("#"):
            yield kind, *line.split(" :: ")


def paper(text):
    lines = text.split(" // ")
    if " | " not in text:
        return read_file("paper.md", "\n\n".join(lines).encode())[0]
    header, *rows = lines if lines[0].count(" | ") > 1 else ["Item | Detail", *lines]
    table = [header, " | ".join("---" for _ in header.split(" | ")), *rows]
    return read_file("paper.md", "\n".join(f"| {row} |" for row in table).encode())[0]


def ranked(spec, profile, mentions):
    found = candidates(spec, profile, mentions, wide=False)
    return with_all_in_rates(found, mentions) if spec.name == "interest_rate_pct" else found


def terms_in(kind, text):
    form, subject = kind.split()
    document = paper(text)
    profile = Profile(
        file="paper.md", form=form, subject=subject, dated=WRITTEN, currency=document.conventions.currency
    )
    mentions = [*mentions_in_document(document), *yearless_days(document, WRITTEN)]
    found = [
        statement
        for spec in field_specs().values()
        if spec.kind != "name"
        for statement in statements_in(spec, document, profile, ranked(spec, profile, mentions), "USD")
    ]
    least = NAMED if profile.is_sales_paper else HINTED  # What it takes to dispute another paper.
    usable = [s for s in made_coherent(found, {"paper.md": profile}) if s.fact.status != "implausible"]
    return {s.fact.field: str(s.fact.value) for s in reversed(usable) if s.score >= least}


@pytest.mark.parametrize(("kind", "expected", "text"), list(cases("terms.txt")))
def test_a_term_is_read(kind, expected, text):
    wanted, found = dict(pair.split("=") for pair in expected.split()), terms_in(kind, text)
    assert {field: found.get(field, "-") for field in wanted} == wanted


@pytest.mark.parametrize(("name", "expected", "text"), list(cases("clauses.txt")))
def test_a_clause_is_found_only_where_it_is_asserted(name, expected, text):
    assert is_asserted(name, text) == (expected == "yes")


def is_asserted(name, text):
    document, profile = paper(text), Profile(file="paper.md", form="record", subject="other")
    passages = (p for n in range(len(document.blocks)) for p in passages_in(clause(name), document, profile, n))
    return any(passage.stance == "asserted" for passage in passages)


@pytest.mark.parametrize(("kind", "name", "text"), list(cases("papers.txt")))
def test_a_paper_is_recognised(kind, name, text):
    assert kind_of(name, text) == kind


def kind_of(name, text):
    profile = profile_all(read_file(name, text.replace(" // ", "\n\n").encode()))[name]
    return f"{profile.form} {profile.subject}"


@pytest.mark.parametrize(("role", "name", "text"), list(cases("parties.txt")))
def test_a_party_is_named(role, name, text):
    assert party_in(role, text) == name


def party_in(role, text):
    subject, field = role.split()
    named = named_statements(paper(text), Profile(file="paper.md", form="agreement", subject=subject))
    return next((s.fact.value for s in named if s.fact.field == field and s.score >= HINTED), None)
