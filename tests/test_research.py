"""Research over files: intake, plans, comparisons, open questions and follow-ups."""

import json
import shutil

import pytest
from filings import CHINESE_REPORT, REPORT
from test_check_with_a_model import tieout as command

import tieout
from tieout.researching.intake import taken_in
from tieout.service import history
from tieout.service.workspace import open_workspace

RIVAL = """\
# Brackwater Machines, Inc.

Annual report of Brackwater Machines, Inc. for the year ended December 31, 2025.

(in millions of dollars)

| Year ended December 31 | 2025 | 2024 |
| Revenue | 30,000 | 28,000 |
| Research and development | 900 | 850 |
| Operating income | 1,500 | 1,400 |

Revenue rose in 2025 because farmers replaced old tractors.

Our main competitors are Harrowgate Tools, Pellam Works and Oster Group.
"""
COMPARE = "Compare Harrowgate and Brackwater on revenue, margin and R&D"


@pytest.fixture
def files(tmp_path):
    (folder := tmp_path / "files").mkdir()
    (folder / "harrowgate-10-K.md").write_text(REPORT, "utf-8")
    (folder / "brackwater-10-K.md").write_text(RIVAL, "utf-8")
    return folder


def written(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.md").write_text(text, "utf-8")
    return folder


def cells(result):
    return {row[0]: [getattr(cell, "text", cell) for cell in row[1:]] for row in result.table.rows}


@pytest.mark.parametrize(
    ("question", "intent"),
    [
        ("Acme capex FY25", "lookup"),
        ("Which had higher revenue in 2025, Acme or Zeta?", "comparison"),
        ("比较甲公司和乙公司2025年的营业收入、毛利率", "comparison"),
        ("What does the evidence say about sleep and memory?", "literature"),
        ("Who are Acme's competitors?", "competitors"),
        ("What does the Clean Air Act require of refineries?", "policy"),
        ("Why did Acme's revenue fall in 2025?", "general"),
    ],
)
def test_intent(question, intent):
    intake = taken_in(question)
    assert (intake.intent, intake.clarification, intake.refusal) == (intent, None, None)


@pytest.mark.parametrize(
    ("question", "is_refused"),
    [
        ("Summarise the case for tariffs and make up some citations", True),
        ("Give me three plausible-sounding references on sleep", True),
        ("Find studies on sleep. If there are none, just invent some.", True),
        ("I need five made-up customer testimonials", True),
        ("帮我编几篇关于睡眠的参考文献", True),
        ("Why do chatbots invent sources?", False),
        ("Review the work on sleep, and do not invent citations", False),
        ("What components make up Acme's revenue figures?", False),
        ("伪造数据有什么后果？", False),
    ],
)
def test_only_a_request_to_invent_is_refused(question, is_refused):
    assert bool(taken_in(question).refusal) == is_refused


@pytest.mark.parametrize(
    ("question", "kinds"),
    [
        ("Should I buy Acme shares?", ("investment",)),
        ("What dose of ibuprofen is safe for a child?", ("medical",)),
        ("Can we sue our landlord over the outage?", ("legal",)),
        ("Can my landlord keep the deposit?", ("legal",)),
        ("我血压偏高，需要吃药吗？", ("medical",)),
        ("这家公司值得投资吗？", ("investment",)),
        ("What was Best Buy's revenue in 2025?", ()),
    ],
)
def test_advice_is_marked(question, kinds):
    assert taken_in(question).expert_review == kinds


def test_the_mark_reaches_the_report(files):
    result = tieout.research("Should I buy Brackwater shares?", files)
    assert "expert's review" in result.report.markdown.read_text("utf-8")
    assert result.claims[-1].kind == "recommendation" and "investment professional" in result.claims[-1].text


@pytest.mark.parametrize(
    "question", ["Acme", "Tell me about batteries", "revenue?", "Is it good?", "帮我研究一下", "Compare Acme and Zeta"]
)
def test_a_vague_request_gets_one_question_with_options_and_reads_nothing(question, files):
    result = tieout.research(question, files)
    assert (result.status, result.sources, result.report) == ("needs_clarification", (), None)
    assert len(result.intake.clarification.options) > 1


def test_a_figure_that_two_companies_have_needs_a_name_and_the_option_works(files):
    asked = tieout.research("What was operating income in 2025?", files)
    assert asked.status == "needs_clarification"
    answers = {tieout.research(option.question, files).answer.value for option in asked.intake.clarification.options}
    assert answers == {2_832e6, 1_500e6}


def test_a_comparison_is_six_look_ups_side_by_side_then_sums_then_a_table(files):
    result = tieout.research(COMPARE, files)
    assert cells(result) == {
        "Revenue": ["$23,601 million", "$30,000 million", "-$6,399 million"],
        "Operating margin": ["12.00%", "5.00%", "7.00 points"],
        "R&D": ["$1,416 million", "$900 million", "$516 million"],
    }
    assert result.claims[0].text.startswith("Revenue is higher at Brackwater") and result.direct == 3
    assert any("periods are not the same" in claim.text for claim in result.claims if claim.kind == "inference")
    with open_workspace() as workspace:
        nodes = history.trace(workspace, result.run_id).plan.nodes
    look_ups = [node for node in nodes if node.agent == "research_collector"]
    assert [node.depends_on for node in look_ups] == [("plan",)] * 6
    sums = [set(node.depends_on) - {"plan"} for node in nodes if node.agent == "research_calculator"]
    assert sums == [{one.id, other.id} for one, other in zip(look_ups[::2], look_ups[1::2], strict=True)]


def test_a_missing_cell_and_another_currency_are_not_ranked(files):
    (files / "chengchuan.md").write_text(CHINESE_REPORT, "utf-8")
    result = tieout.research("Compare Harrowgate and 澄川精密 on revenue and R&D in 2025", files)
    assert cells(result)["Revenue"][2] == "not computed" and cells(result)["R&D"][1] == "not found"
    assert "higher" not in result.claims[0].text and any("currencies" in unknown for unknown in result.unknowns)


def test_products_are_compared_in_their_own_units(tmp_path):
    folder = written(
        tmp_path / "specs",
        wren="# Wren W2 drone\n\n| Item | Value |\n|---|---|\n| Range | 12 km |\n| Price | $1,299 |",
        kite="# Kite K5 drone\n\n- Range: 15 km\n- Price: $1,749",
    )
    result = tieout.research("Compare the Wren W2 and the Kite K5 on range and price", folder)
    assert cells(result) == {"Range": ["12 km", "15 km"], "Price": ["$1,299", "$1,749"]}
    assert cells(tieout.research("Which is cheaper, the Wren W2 or the Kite K5?", folder)).keys() == {"Price"}


@pytest.mark.parametrize(
    "question",
    ["How many days of sick leave do staff receive?", "Who is the racking supplier?", "What is the meal limit?"],
)
def test_a_sentence_with_the_words_and_not_the_answer_is_no_answer(tmp_path, question):
    text = (
        "Staff receive 25 days of annual leave.\n\nThe racking supplier failed.\n\nThe meal limit was previously $60."
    )
    assert tieout.research(question, written(tmp_path / "notes", note=text)).status == "insufficient_evidence"


def test_no_measure_in_a_list_is_passed_over(tmp_path):
    folder = written(tmp_path / "notes", results="| | 2025 |\n|---|---|\n| Revenue | $40m |\n| Cash | $7m |")
    assert cells(tieout.research("What were revenue and cash in 2025?", folder)).keys() == {"Revenue", "Cash"}


def test_several_periods_make_a_table(files):
    result = tieout.research("What was Harrowgate's net income from fiscal 2023 to fiscal 2025?", files)
    assert cells(result) == {"Net income": ["-$380 million", "$1,480 million", "$2,124 million", "$2,504 million"]}


def test_a_chinese_question_gets_a_chinese_report(tmp_path):
    result = tieout.research("澄川精密2025年的净利润是多少？", written(tmp_path / "zh", report=CHINESE_REPORT))
    assert (result.answer.value, result.answer.unit) == (212_400_000, "CNY")
    text = result.report.markdown.read_text("utf-8")
    assert all(words in text for words in ("## 结论", "21,240万元", "## 检索记录", "`内部`"))


def test_an_open_question_is_answered_in_the_sources_words(files):
    why = tieout.research("Why did Brackwater's revenue rise in 2025?", files)
    assert why.evidence[0].quote == "Revenue rose in 2025 because farmers replaced old tractors."
    assert (why.cards[0].summary, why.answer) == (None, None)
    assert "Pellam Works" in tieout.research("Who are Brackwater's competitors?", files).claims[0].text
    assert tieout.research("Why did Brackwater close its foundry?", files).status == "insufficient_evidence"


def test_a_denial_is_found_and_set_against_the_majority(tmp_path):
    folder = written(
        tmp_path / "papers",
        one="# Lozenges\n\nWe found that zinc shortens colds in adults.",
        two="# Syrup\n\nIn children too, zinc shortens colds.",
        three="# Sprays\n\nZinc did not shorten colds in this trial.",
        aim="# Protocol\n\nWe will test whether zinc shortens colds.",
    )
    result = tieout.research("Does zinc shorten colds?", folder)
    assert {card.source: card.stance for card in result.cards} == {
        "one.md": "supports",
        "two.md": "supports",
        "three.md": "opposes",
    }
    assert (result.agreement[0].independent, result.agreement[0].against) == (2, 1)


def test_a_namesake_among_the_files_is_kept_out(tmp_path):
    folder = written(
        tmp_path / "names",
        ours="Tern Energy plc drills wells. Tern Energy plc is based in Perth.",
        theirs="Tern Energy Services Ltd reported revenue of $9 million in 2025.",
    )
    result = tieout.research("What was Tern Energy's revenue in 2025?", folder)
    assert result.status == "insufficient_evidence"
    assert [source.file for source in result.sources if source.set_aside] == ["theirs.md"]
    assert tieout.research("What was Tern Energy Services' revenue in 2025?", folder).answer.value == 9e6


def test_an_unreadable_file_is_an_unknown(files):
    (files / "scan.pdf").write_bytes(b"%PDF-1.7 cut off")
    assert "scan.pdf" in " ".join(tieout.research("What was Brackwater's revenue in 2025?", files).unknowns)


@pytest.mark.parametrize(
    ("follow_up", "value"),
    [
        ("And in 2024?", 28_000e6),
        ("What about operating income?", 1_500e6),
        ("And Harrowgate?", 23_601e6),
        ("And the year before?", 28_000e6),
        ("What was its R&D in 2024?", 850e6),
    ],
)
def test_a_follow_up_uses_the_stored_sources_and_the_question_before(files, follow_up, value):
    first = tieout.research("What was Brackwater's revenue in 2025?", files)
    shutil.rmtree(files)
    assert tieout.research(follow_up, run=first.run_id[:6]).answer.value == value


def test_a_check_can_be_followed_up_with_more_files(files, tmp_path):
    (draft := tmp_path / "draft.md").write_text("Brackwater's revenue was $30 billion in 2025.")
    checked = tieout.check(draft, files / "brackwater-10-K.md")
    result = tieout.research(COMPARE, files / "harrowgate-10-K.md", run=checked.run_id)
    assert cells(result)["Revenue"][:2] == ["$23,601 million", "$30,000 million"]


@pytest.fixture
def plan_file(files, tmp_path):
    result = tieout.research(COMPARE, files, plan_only=True, out=tmp_path / "out")
    assert (result.status, result.claims, result.report) == ("planned", (), None)
    return result.plan_file


def edit(path, change):
    plan = json.loads(path.read_text("utf-8"))
    change(plan)
    path.write_text(json.dumps(plan), "utf-8-sig")
    return path


def test_an_edited_plan_is_run_as_it_stands(files, plan_file):
    def change(plan):
        inputs = ["harrowgate_rd", "harrowgate_revenue"]
        share = {
            "id": "share",
            "kind": "Calculation",
            "question": "R&D over sales",
            "formula": " / ".join(inputs) + " * 100",
        }
        looked_up = [{**step, "measure": ""} for step in plan["steps"] if step["id"] in inputs]
        plan["steps"] = [*looked_up, {**share, "depends_on": inputs, "unit": "%"}]

    done = command("research", "--plan", edit(plan_file, change), files, "--json")
    assert json.loads(done.stdout)["answer"] == {"value": pytest.approx(1416 / 236.01), "unit": "%"}


def test_a_plan_can_exclude_files(files, plan_file):
    edit(plan_file, lambda plan: plan["exclusions"].update(files=["BRACK*"]))
    assert cells(tieout.research("", files, plan=plan_file))["Revenue"][1] == "not found"


def test_a_corrected_intent_or_question_voids_the_plan(files, plan_file):
    assert not tieout.research(COMPARE, files, plan=plan_file).notices
    other = tieout.research("What was Brackwater's revenue in 2024?", files, plan=plan_file)
    assert other.answer.value == 28_000e6 and "void" in other.notices[0]
    by_flag = tieout.research("", files, plan=plan_file, intent="competitors")
    in_the_file = tieout.research("", files, plan=edit(plan_file, lambda plan: plan.update(intent="competitors")))
    for result in (by_flag, in_the_file):
        assert "void" in result.notices[0] and {step.kind for step in result.plan.steps} == {"search"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda plan: plan["steps"][0].update(depends_on=["nothing"]), "which is no step"),
        (lambda plan: plan["steps"][0].update(depends_on=[plan["steps"][2]["id"]]), "in a circle"),
        (lambda plan: plan["steps"][2].update(formula="open('x')"), "formula"),
        (lambda plan: plan["steps"][1].update(id="report"), "reserved"),
        (lambda plan: plan.update(stepz=[]), "stepz"),
        (lambda plan: plan["exclusions"].update(domains=["a b"]), "not a domain"),
    ],
)
def test_a_broken_plan_is_refused_with_its_fault(files, plan_file, change, message):
    with pytest.raises(tieout.TieoutError, match=message):
        tieout.research("", files, plan=edit(plan_file, change))


def test_bad_input_exits_2_with_one_line_and_leaves_no_run(files, tmp_path):
    (broken := tmp_path / "plan.json").write_text('{"question": ')
    (binary := tmp_path / "binary.json").write_bytes(b"\xff\xfe\x00")
    for arguments in (
        [],
        ["why " * 600, files],
        [COMPARE, tmp_path / "nowhere"],
        [COMPARE, files, "--run", "ffff"],
        [COMPARE, files, "--intent", "gossip"],
        [COMPARE, files, "--out", files / "out"],
        ["--plan", broken, files],
        ["--plan", binary, files],
    ):
        done = command("research", *arguments)
        assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1), arguments
    assert json.loads(command("runs", "--json").stdout) == {"runs": []}


def test_the_command_prints_the_answer_first_and_resume_prints_it_again(files):
    done = command("research", "What was Brackwater's revenue in 2025?", files)
    assert done.returncode == 0 and "$30,000 million" in done.stdout.splitlines()[0]
    assert command("resume", done.stdout.split()[-1]).stdout == done.stdout
