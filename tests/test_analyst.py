"""The analyst is in charge: the firm's settings, corrections and waivers, and what changed between runs."""

import json

import pytest
from files import files_parsed
from rooms import CLEAN, FREE_EXIT, build, evaluation, findings, underwrite
from test_cli import tieout as run

import tieout

IN_EUROS = {
    name: text.replace("$", "€").replace("dollars", "euros").replace("US euros", "euros")
    for name, text in CLEAN.items()
}
LESS_POWER = ("2,100 kW", "1,200 kW")


def written(folder, text, name="analyst.toml"):
    (path := folder / name).write_text(text, "utf-8")
    return path


def memo(packet):
    return packet.memo.markdown.read_text("utf-8")


def questions(packet):
    return " ".join(question.text for question in packet.questions)


def test_a_firms_threshold_changes_the_finding_and_the_memo_names_it(tmp_path, monkeypatch):
    monkeypatch.setenv("TIEOUT_SETTINGS", str(written(tmp_path, "[scales]\ndscr = { below = { medium = 1.6 } }")))
    packet = underwrite(tmp_path)
    assert findings(packet)["weak_debt_cover"] == "MEDIUM"
    assert packet.credit.largest_loans["base"] == pytest.approx(40e6 * packet.credit.cases["base"].lowest_dscr / 1.6)
    assert "change these from the defaults: scales.dscr" in memo(packet)


def test_a_firms_reference_figure_is_shown_with_its_date_and_source(tmp_path):
    text = '[gpus.b200]\ncapex = [30000, 40000]\nas_of = 2020-01-15\nsource = "Broker survey"'
    packet = underwrite(tmp_path, settings=written(tmp_path, text))
    assert findings(packet)["capex_outlier"] == "HIGH"
    assert "as of January 2020, from Broker survey. That is over six months ago" in memo(packet)


@pytest.mark.parametrize("rate", ["usd = 1.6", "per_usd = 0.625"])
def test_a_check_across_currencies_asks_for_a_rate_and_uses_the_firms(tmp_path, rate):
    without = underwrite(tmp_path / "without", add=IN_EUROS)
    assert "capex_outlier" not in findings(without)
    assert "exchange rate between EUR and USD" in questions(without)
    assert "**No exchange rate.**" in memo(without)
    settings = written(tmp_path, f"[exchange_rates]\neur = {{ {rate}, as_of = 2026-09-01 }}")
    packet = underwrite(tmp_path / "with", add=IN_EUROS, settings=settings)
    [concern] = evaluation(packet, "gpu_engineer").concerns
    assert "EUR 28,125 to EUR 43,750" in concern.text
    assert "the firm's rate as of 1 September 2026" in [operand.note for operand in concern.operands]
    assert "exchange rate" not in questions(packet)


def test_a_margin_alone_is_no_rate_until_the_settings_give_the_base(tmp_path):
    margin = ("9.5% fixed", "SOFR plus 5.5%")
    without = underwrite(tmp_path / "without", margin)
    assert without.credit.cases["base"].lowest_dscr is None
    assert "state the SOFR rate" in questions(without)
    settings = written(tmp_path, "[base_rates]\nsofr = { pct = 4.0, as_of = 2026-09-01 }")
    packet, fixed = underwrite(tmp_path / "with", margin, settings=settings), underwrite(tmp_path / "fixed")
    assert packet.credit.cases["base"].lowest_dscr == pytest.approx(fixed.credit.cases["base"].lowest_dscr)
    assert ("interest" in packet.credit.cases, "interest" in fixed.credit.cases) == (True, False)


@pytest.mark.parametrize("value", ["2.1", '"2.1 MW"', '"2,100 kW"', '"2100千瓦"'])
def test_a_correction_is_used_and_shown_as_the_analysts(tmp_path, value):
    text = 'analyst = "Credit desk"\n[[correct]]\nfield = "Contracted power MW"\nreason = "Site <b>call</b>"\n'
    text += f"value = {value}"
    packet = underwrite(tmp_path, LESS_POWER, overrides=written(tmp_path, text))
    power = packet.deal["contracted_power_mw"]
    assert (power.value, power.status, power.evidence, power.correction.analyst) == (
        2.1,
        "corrected",
        (),
        "Credit desk",
    )
    assert (packet.decision.ruling, packet.without_overrides.ruling) == ("APPROVE", "DEFER")
    first_page = memo(packet).partition("## Risks")[0]
    for words in (
        "Corrected to 2.1 MW",
        "1.2 MW, in the signed site agreement",
        r"Site \<b\>call",
        "would change to DEFER",
    ):
        assert words in first_page
    assert "It uses the analyst's correction." in evaluation(packet, "energy_infrastructure").strengths[0].text
    assert packet.gates[-1].gaps == ()


def test_every_term_can_be_corrected_or_removed_and_the_memo_still_passes_its_review(tmp_path):
    deal = underwrite(tmp_path / "read").deal
    for name, entry in (("same", "value = {}"), ("none", "remove = true")):
        entries = (
            f'[[correct]]\nfield = "{field}"\n{entry.format(json.dumps(fact.value))}\nreason = "Seen"'
            for field, fact in deal.items()
        )
        packet = underwrite(tmp_path / name, overrides=written(tmp_path, "\n".join(entries)))
        assert (packet.decision.ruling, packet.gates[-1].gaps) == ("APPROVE" if name == "same" else "DEFER", ())


def test_a_correction_settles_a_conflict_and_signs_nothing(tmp_path):
    text = '[[correct]]\nfield = "contract_value"\nvalue = "$100m"\nreason = "Typo"\n'
    text += '[[correct]]\nfield = "revenue"\nvalue = 30e6\nreason = "Audit"'
    unsigned, deck = ("/s/ President", "(not yet signed)"), {"deck.md": "# Deck\n\nRevenue was $36M in FY2025."}
    packet = underwrite(tmp_path, unsigned, add=deck, overrides=written(tmp_path, text))
    assert (packet.deal["contract_value"].value, packet.deal["contract_value"].status) == (100e6, "unsigned")
    assert (packet.conflicts, packet.decision.ruling) == ((), "DEFER")


@pytest.mark.parametrize(("reach", "ruling"), [("", "DEFER"), ('up_to = "critical"', "APPROVE")])
def test_a_waiver_reaches_a_critical_concern_only_if_it_says_so(tmp_path, reach, ruling):
    text = f'[[waive]]\ntopic = "termination for convenience"\nreason = "Side letter seen"\n{reach}\n'
    packet = underwrite(
        tmp_path, FREE_EXIT, overrides=written(tmp_path, text + '[[waive]]\ntopic = "litigation"\nreason = "x"')
    )
    waived = evaluation(packet, "legal_analyst").waived
    assert (packet.decision.ruling, [c.waiver.reason for c in waived]) == (ruling, ["Side letter seen"] * bool(reach))
    first_page = memo(packet).partition("## Risks")[0]
    assert ("Waived: termination for convenience" if reach else "reaches only to HIGH") in first_page
    assert "**Not waived: litigation.** No such concern was raised." in first_page


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("settings", "[scales]\ndcsr = { below = { HIGH = 1 } }", "Did you mean dscr?"),
        ("settings", "[scales]\ndscr = { above = { HIGH = 1 } }", "under `below`"),
        ("settings", "[scales]\ndscr = { below = { MEDIUM = 1.1, HIGH = 1.3 } }", "each further out"),
        ("settings", "[defaults]\nupkeep_pct = 200", "at most 100"),
        ("settings", "[defaults]\nupkeep_pct = nan", "defaults upkeep_pct"),
        ("settings", "[exchange_rates]\nEUR = { usd = 1.1 }", "EUR as_of: Field required"),
        ("settings", "[gpus.B200]\nprice = [1, 2]", "B200 as_of: Field required"),
        ("settings", "[limit]\nx = 1", "limit: there is no such key"),
        ("settings", "dscr: 1.3", "is not valid TOML"),
        ("overrides", '[[correct]]\nfield = "gpu_count"\nvalue = 512', "correct number 1 reason: Field required"),
        ("overrides", '[[correct]]\nfield = "gpus_count"\nvalue = 512\nreason = "x"', "Did you mean gpu_count?"),
        ("overrides", '[[correct]]\nfield = "total_capex"\nvalue = 57\nreason = "x"', "in whole units"),
        ("overrides", '[[correct]]\nfield = "tenor_months"\nvalue = "5%"\nreason = "x"', "not one clear value"),
        (
            "overrides",
            '[[correct]]\nfield = "maturity_date"\nvalue = "03/04/2030"\nreason = "x"',
            "Write it as 2026-03-31",
        ),
        ("overrides", '[[waive]]\ntopic = "missing_information"\nreason = "x"', "is not known"),
        ("overrides", '[[waive]]\ntopic = "litigation"\nreason = " "', "waive number 1 reason"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place_and_its_fix(tmp_path, option, text, message):
    with pytest.raises(tieout.TieoutError) as refusal:
        underwrite(tmp_path, **{option: written(tmp_path, text)})
    assert message in str(refusal.value)


def test_overrides_are_not_taken_from_among_the_borrowers_files(tmp_path):
    room = build(tmp_path)
    with pytest.raises(tieout.TieoutError, match="inside the room"):
        tieout.underwrite(room, overrides=written(room, ""))


def test_the_printed_settings_are_a_file_that_changes_nothing(tmp_path):
    path = written(tmp_path, run("settings").stdout)
    assert run("settings", "--settings", path).stdout.strip() == "It changes nothing."


@pytest.mark.parametrize(
    ("deck", "change", "ruling"),
    [("We have 2.1 MW contracted.", LESS_POWER, "APPROVE"), ("Revenue was $31M in FY2025.", LESS_POWER, "DEFER")],
)
def test_a_conflict_says_whether_the_other_value_would_change_the_ruling(tmp_path, deck, change, ruling):
    packet = underwrite(tmp_path, change, add={"deck.md": f"# Deck\n\n{deck}"})
    [conflict] = packet.conflicts
    assert (packet.decision.ruling, conflict.otherwise[0].ruling) == ("DEFER", ruling)
    assert conflict.changes_ruling == (ruling != "DEFER") == ("would change to APPROVE" in memo(packet))
    assert conflict.otherwise[0].changes == ({"power_shortfall": ("CRITICAL", None)} if conflict.changes_ruling else {})


def test_only_new_files_are_read_and_diff_shows_what_they_changed(tmp_path, monkeypatch):
    room = build(tmp_path, LESS_POWER, without=["lien-search.md"])
    before = tieout.underwrite(room)
    amendment = (
        "# Amendment to the Colocation Agreement\n\nMade on 20 September 2026 between Marl Data Centers LLC and "
        "Heron Fleet LLC.\n\nThe reserved critical IT power is increased from 1,200 kW to 2,100 kW.\n\n/s/ Director"
    )
    written(room, amendment, "amendment.md")
    written(room, CLEAN["lien-search.md"], "lien-search.md")
    parsed = files_parsed(monkeypatch)
    after = tieout.underwrite(room, language="zh")
    assert sorted(parsed) == sorted([amendment.encode(), CLEAN["lien-search.md"].encode()])
    difference = tieout.diff(before.run_id, after.run_id[:8])
    assert difference.ruling == ("DEFER", "APPROVE")
    assert [(c.key, c.before) for c in difference.files] == [("amendment.md", None), ("lien-search.md", None)]
    assert [(c.key, c.before.value, c.after.value) for c in difference.facts] == [("contracted_power_mw", 1.2, 2.1)]
    assert [(c.key, c.after) for c in difference.concerns] == [("power_shortfall", None)]
    assert {"power_shortfall", "lien_search"} <= {c.key for c in difference.questions if not c.after}
    printed = run("diff", before.run_id, after.run_id).stdout
    assert "Ruling: DEFER -> APPROVE" in printed
    assert "~ contracted_power_mw: 1.2 MW (signed, colocation-agreement.md) -> 2.1 MW (signed, amendment.md)" in printed
    assert "Nothing else changed." in run("diff", after.run_id, after.run_id).stdout


def test_diff_refuses_a_run_of_another_kind(tmp_path):
    asked = tieout.research("What was revenue in 2025?", build(tmp_path))
    with pytest.raises(tieout.TieoutError, match="not of `tieout underwrite`"):
        tieout.diff(asked.run_id, asked.run_id)
