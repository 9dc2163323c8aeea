"""The memo and its questions in either language."""

import ast
import re
from string import Formatter
from typing import get_args

import pytest
from rooms import FREE_EXIT, findings, underwrite
from test_experts import FLAWS

from tieout.checking.gate import REMOVED
from tieout.evidence.document import Source
from tieout.underwriting.amounts import shown_in_chinese
from tieout.underwriting.cues import DATA, data_file
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.profiles import Form, Profile
from tieout.underwriting.packet import FactStatus, Ruling, Severity, Verdict
from tieout.underwriting.settings import default_settings
from tieout.underwriting.topics import topics
from tieout.underwriting.wording import titled

CHINESE = data_file("wording")
NOT_FOR_READERS = re.compile(
    r"proposals/|extraction/(?!settling|ledger)|credit/result|experts/(desk|briefs|agent)"
    r"|(settings|annex|overrides|toml_files|workflow|packet|mandate|difference|public_record|clauses|cues|prose)\.py"
)
WORDING_CALLS = {"words", "say", "quoting", "ask", "remedy"}


def strings_in(node):
    if isinstance(node, ast.IfExp):
        return strings_in(node.body) + strings_in(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def templates_in(source):
    """Whatever is handed straight to the wording, and any other string that is written as a sentence or a heading."""
    tree, found = ast.parse(source), set()
    unshown = [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Expr | ast.keyword) and not isinstance(node.value, ast.Call | ast.Yield | ast.YieldFrom)
    ]
    unshown += (node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr | ast.Raise))
    unshown += (node.slice for node in ast.walk(tree) if isinstance(node, ast.Subscript))
    skipped = {id(part) for node in unshown for part in ast.walk(node)}
    for node in ast.walk(tree):
        if (
            isinstance(node, ast.Call)
            and node.args
            and getattr(node.func, "attr", getattr(node.func, "id", "")) in WORDING_CALLS
        ):
            found.update(strings_in(node.args[0]))
        elif id(node) not in skipped:
            found.update(
                text for text in strings_in(node) if re.match(r"[A-Z][a-z]|(?:[A-Z]+|{\w+},?:?) .*[a-z]{3}", text)
            )
    return {
        text
        for text in found
        if not re.fullmatch(r"{\w+}|Appraisal.*|(Stake|Term) \|.*|Ascend|No expert has that name.", text)
    }


def templates():
    package = DATA.parent
    sources = [
        path for path in package.rglob("*.py") if not NOT_FOR_READERS.search(path.relative_to(package).as_posix())
    ]
    found = {text for path in sources for text in templates_in(path.read_text("utf-8"))}
    found |= {text for spec in field_specs().values() for text in (spec.label, spec.ask)}
    found |= {text for topic in topics().values() for text in (topic.matter, topic.question, topic.covenant)}
    found |= {paper for expert in EXPERTS.values() for paper in expert.asks}
    subjects = [*data_file("documents")["subjects"], "other", "web"]
    found |= {
        Profile(file="", form=form, subject=subject).description for form in get_args(Form) for subject in subjects
    }
    names = [*topics(), *EXPERTS, *get_args(Verdict), *get_args(Source.model_fields["status"].annotation)]
    names += [
        *get_args(FactStatus),
        "missing_information",
        "extraction",
        "committee",
        "questions",
        "report",
        "debate",
        "challenge",
        "chair",
    ]
    found |= {titled(name) for name in names} | {*Severity, *(ruling.replace("_", " ") for ruling in get_args(Ruling))}
    return (found | {REMOVED}) - {""}


def slots(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name}


def test_every_template_has_its_chinese_with_the_same_slots():
    assert sorted(templates() - set(CHINESE)) == []
    assert [english for english, chinese in CHINESE.items() if slots(english) != slots(chinese)] == []


def test_no_chinese_is_left_over():
    trees = [ast.parse(path.read_text("utf-8")) for path in DATA.parent.rglob("*.py")]
    written = {text for tree in trees for node in ast.walk(tree) for text in strings_in(node)}
    written |= {gpu.kw_source for gpu in default_settings().gpus.values()}
    assert sorted(set(CHINESE) - templates() - written) == []


@pytest.mark.parametrize("role", ["debt-senior", "equity"])
def test_the_language_changes_the_words_and_nothing_else(tmp_path, role):
    chosen = ("capex_outlier", "weak_debt_cover", "funding_gap", "prior_lien", "tenor_mismatch", "delivery_delay")
    changes, deck = (
        [FREE_EXIT, *(FLAWS[topic][2] for topic in chosen)],
        {"deck.md": "# Deck\n\nRevenue was $36M in FY2025."},
    )
    english, chinese = (
        underwrite(tmp_path / code, *changes, add=deck, role=role, language=code) for code in ("en", "zh")
    )
    assert (chinese.decision.ruling, findings(chinese)) == (english.decision.ruling, findings(english))
    assert [q.subject for q in chinese.questions] == [q.subject for q in english.questions]
    assert chinese.gates[-1].gaps == ()
    body = chinese.memo.markdown.read_text("utf-8").partition("## 计算过程")[0]
    own_words = re.sub(r"“[^”]*”|\S+\.(md|csv)|Heron \w+|Quillon Labs|SOC 2 Type II|Inc\b", "", body)
    assert re.findall(r"[A-Za-z]*[a-z]{3}[A-Za-z]*", own_words) == []
    assert all(re.search("[一-鿿]", question.text) for question in chinese.questions)


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (320_000_000, "CNY", "3.2亿元"),
        (43_008_000, "USD", "4,301万美元"),
        (-1_250_000, "CNY", "-125万元"),
        (12.5, "CNY", "12.50元"),
        (2e6, "SGD", "SGD 200万"),
        (48, "months", "48个月"),
        (1.352, "x", "1.35倍"),
    ],
)
def test_amounts_are_written_as_a_chinese_reader_expects(value, unit, text):
    assert shown_in_chinese(value, unit) == text
