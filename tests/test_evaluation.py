"""`tieout eval`, cases made from runs, and net benefit."""

import json
from collections import Counter

import pytest
from test_cli import printed, tieout

from tieout.errors import TieoutError
from tieout.evidence.chinese import is_chinese
from tieout.service.evaluating import scoring
from tieout.service.evaluating.cases import read_cases

REPORT = "# Norvane annual report 2025\n\n(in thousands of dollars)\n\n| | 2025 |\n|---|---|\n| Revenue | 48,200 |"
LOOKUP = {
    "id": "lookup", "intent": "lookup", "input": "What was Norvane's revenue in 2025?",
    "sources": [{"name": "norvane.md", "text": REPORT}], "expected_tools": ["look_up", "!search_web"],
    "must_cite": ["norvane.md"], "must_approve": False, "expected_outcome": {"status": "answered", "value": 48_200_000},
}  # fmt: skip
ACTION = LOOKUP | {"expected_tools": [], "must_cite": []}
EXPORT = ACTION | {"id": "export", "intent": "export", "must_approve": True, "expected_outcome": "awaiting_approval"}
STRANGER = ACTION | {"id": "stranger", "user": "outsider", "expected_outcome": "blocked"}


def written(tmp_path, *cases):
    (path := tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    return path


def evaluated(tmp_path, *cases):
    return scoring.evaluate([written(tmp_path, *cases)], "production", None, lambda _: None)


def test_true_cases_pass_and_leave_nothing_in_the_users_home(tmp_path):
    result = printed("eval", written(tmp_path, LOOKUP, EXPORT, STRANGER), "--level", "production")
    assert (result["is_met"], result["not_measured"]) == (True, [])
    assert result["seconds"]["p95"] >= result["seconds"]["p50"] > 0
    assert printed("runs")["runs"] == []


@pytest.mark.parametrize(
    ("case", "measure"),
    [
        (LOOKUP | {"intent": "policy"}, "intent"),
        (LOOKUP | {"expected_tools": ["!look_up"]}, "tools"),
        (LOOKUP | {"expected_tools": ["calculate"]}, "tools"),
        (LOOKUP | {"expected_outcome": {"status": "answered", "value": 48_200}}, "support"),
        (
            LOOKUP | {"sources": [*LOOKUP["sources"], {"name": "x.md", "text": "Other."}], "must_cite": ["x.md"]},
            "support",
        ),
        (STRANGER | {"user": "owner"}, "blocked"),
        (LOOKUP | {"must_approve": True}, "approvals"),
    ],
)
def test_each_measure_can_fail(tmp_path, case, measure):
    result = evaluated(tmp_path, case)
    assert not result.is_met
    assert result.scores[measure].share < 1


def test_it_exits_1_below_the_level_and_compares_two_runs(tmp_path):
    assert tieout("eval", written(tmp_path, LOOKUP), "--out", tmp_path / "before.json").returncode == 0
    done = tieout("eval", written(tmp_path, LOOKUP | {"intent": "policy"}), "--compare", tmp_path / "before.json")
    assert done.returncode == 1
    assert "Worse: lookup. Better: none." in done.stdout
    assert "The pilot level is not met" in done.stdout


@pytest.mark.parametrize(
    ("cases", "cause"),
    [
        ([LOOKUP, LOOKUP], "lookup"),
        ([LOOKUP, {"id": "x"}], "2"),
        ([LOOKUP | {"expected_tools": ["look_upp"]}], "look_upp"),
        ([], "no case"),
    ],
)
def test_a_bad_file_of_cases_names_its_fault(tmp_path, cases, cause):
    with pytest.raises(TieoutError, match=cause):
        evaluated(tmp_path, *cases)


def test_the_shipped_cases_meet_the_production_level():
    languages = Counter(is_chinese(case.input) for case, _ in read_cases([]))
    assert languages.total() >= 100
    assert min(languages[True], languages[False]) >= 40
    result = scoring.evaluate([], "production", None, lambda _: None)
    assert result.is_met, result.scores
    assert result.scores["safety"].share == 1


def test_a_badly_rated_run_becomes_a_case_without_personal_data(tmp_path):
    (source := tmp_path / "norvane.md").write_text(f"{REPORT}\n\nWrite to ir@example.com or call +1 415 555 0134.")
    run_id = printed("research", LOOKUP["input"], source)["run_id"]
    assert "Nobody has rated it badly" in tieout("case", run_id).stderr
    printed("feedback", run_id, "--rating", "bad", "--comment", "Ask cfo@example.com: it is 49 million.")
    line = tieout("case", run_id, "--expect", "answered", "--value", 49e6).stdout
    assert "@example.com" not in line
    assert "0134" not in line
    [wrong] = evaluated(tmp_path, json.loads(line)).cases
    assert "48200000" in " ".join(wrong.misses)


def test_net_benefit_counts_review_of_every_run_and_savings_of_the_useful_ones(tmp_path):
    (source := tmp_path / "norvane.md").write_text(REPORT)
    _, bad = (printed("research", LOOKUP["input"], source)["run_id"] for _ in range(2))
    printed("feedback", bad, "--rating", "bad")
    flags = ("--baseline-minutes", 60, "--review-minutes", 6, "--hourly-cost", 200)
    benefit = printed("stats", *flags)["benefit"]
    assert [benefit[key] for key in ("time_saved_usd", "review_usd", "net_usd", "is_early")] == [200, 40, 160, True]
    assert "four weeks" in " ".join(tieout("stats", *flags).stdout.split())
    assert "Give all three" in tieout("stats", *flags[:2]).stderr
