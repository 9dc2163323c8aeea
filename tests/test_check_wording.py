import importlib.util

import pytest
from filings import checked, finding, verdict

from tieout.checking.judging.entailment import judged, premise_and_claim
from tieout.tools.review import Pair, Pairs, check_pairs

NEWS = """\
Veldt Logistics acquired Frostmere Group in March 2025. The board has not approved the Ohio expansion.
Freight volumes increased in Europe. The regulator may suspend the operating licence.
Management expects to open a second depot in Leeds. The term loan is secured by the fleet.
The Series C round was led by Northmarch Capital. Tidewell Ventures also took part.
"""
CONTRACT = """\
This Agreement is made between Quillon Labs, Inc. ("Customer") and Larch Compute LLC ("Provider").

Customer may terminate this Agreement for convenience on 90 days' notice. Rent is $32 per square foot per year.
"""


@pytest.mark.parametrize(
    "claim",
    [
        "Veldt Logistics bought Frostmere Group in 2025.",
        "Frostmere Group was acquired by Veldt Logistics.",
        "The board has not approved the Ohio expansion.",
        "Freight volumes rose in Europe.",
        "The regulator could suspend the operating licence.",
        "Management plans to open a second depot in Leeds.",
        "Northmarch Capital led the Series C round.",
    ],
)
def test_what_the_source_says_is_supported(claim):
    found = finding(claim, NEWS)
    assert (found.verdict, found.figures_match, found.meaning_supported) == ("supported", None, True)
    assert found.methods == ("wording",)


@pytest.mark.parametrize(
    ("claim", "says"),
    [
        ("The board has approved the Ohio expansion.", "has not approved"),
        ("Veldt Logistics did not acquire Frostmere Group.", "acquired"),
        ("Freight volumes declined in Europe.", "increased"),
        ("The term loan is unsecured.", "is secured"),
    ],
)
def test_the_opposite_is_contradicted(claim, says):
    found = finding(claim, NEWS)
    assert (found.verdict, found.meaning_supported) == ("contradicted", False)
    assert says in found.source_says


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Frostmere Group acquired Veldt Logistics in March 2025.", "the other way round"),
        ("Veldt Logistics was acquired by Frostmere Group.", "the other way round"),
        ("Tidewell Ventures led the Series C round.", "Northmarch"),
        ("Veldt Logistics acquired Frostmere Group in March 2024.", "date"),
        ("The regulator will suspend the operating licence.", "a possibility"),
        ("Management opened a second depot in Leeds.", "a forecast"),
        ("Freight volumes increased in Europe and margins doubled.", "margins"),
        ("Freight volumes increased in Europe because rivals went bankrupt.", "bankrupt"),
        ("Freight volumes increased in Asia.", "Asia"),
        ("Management suspended the Ohio fleet.", ""),
    ],
)
def test_shared_words_do_not_earn_support(claim, reason):
    found = finding(claim, NEWS)
    assert (found.verdict, found.meaning_supported) == ("unverified", None)
    assert reason in found.reason


def test_a_claim_about_something_else_finds_no_quote():
    found = finding("The pandemic boom has unwound in Europe's housing market.", NEWS)
    assert (found.verdict, found.quote_found, found.evidence) == ("unverified", False, ())


def test_a_party_is_known_by_its_role_in_a_contract():
    claim = "{} may terminate the agreement for convenience on 90 days' notice."
    assert [verdict(claim.format(party), CONTRACT) for party in ("Quillon", "Larch")] == ["supported", "unverified"]


def test_a_rate_per_month_is_not_a_rate_per_year():
    claim = "Rent is $32 per square foot per {}."
    assert [verdict(claim.format(span), CONTRACT) for span in ("year", "month")] == ["supported", "unverified"]


def test_a_model_is_asked_only_where_no_figure_or_guard_has_failed():
    source = f"{NEWS}\nRevenue was $412 million in 2025."
    assert checked("Freight volumes picked up across Europe's road network.", source).matter
    for claim in ("Revenue was $421 million in 2025.", "Backlog was $412 million."):
        assert checked(claim, source).matter is None
    assert premise_and_claim(checked("The regulator will suspend the licence.", source).matter) is None


def test_a_judgement_gives_or_withdraws_support_and_never_contradicts():
    open_, supported = (finding(c, NEWS) for c in ("Freight did well in Europe.", "Freight volumes rose in Europe."))
    verdicts = [judged(found, chance).verdict for found in (open_, supported) for chance in (0.99, 0.0)]
    assert verdicts == ["supported", "unverified"] * 2
    assert judged(open_, 0.99).methods == ("wording", "entailment")


@pytest.mark.downloads
@pytest.mark.skipif(not importlib.util.find_spec("sentence_transformers"), reason="The extra `neural` is not installed")
def test_a_real_entailment_model_reads_a_paraphrase_and_cannot_overrule_a_figure(monkeypatch):
    monkeypatch.setenv("TIEOUT_ENTAILMENT_MODEL", "cross-encoder/nli-deberta-v3-small")
    evidence = "The chief executive of the company resigned on Monday. Revenue was $412 million."
    claims = ("The chief executive quit her post.", "The chief executive bought a yacht.", "Revenue was $413 million.")
    pairs = tuple(Pair(claim=claim, evidence=evidence) for claim in claims)
    without, aided = ([f.verdict for f in check_pairs(Pairs(pairs=pairs, neural=n)).findings] for n in (False, True))
    assert without == ["unverified", "unverified", "contradicted"]
    assert aided == ["supported", "unverified", "contradicted"]


@pytest.mark.parametrize(
    ("source", "faithful", "overreaching"),
    [
        (
            "The Lender will release the reserve if the tenant renews the lease.",
            "The Lender will release the reserve if the tenant renews.",
            "The Lender will release the reserve.",
        ),
        (
            "The Buyer shall pay a premium of $40,000 unless delivery is late.",
            "Unless delivery is late, the Buyer shall pay a premium of $40,000.",
            "The Buyer shall pay a premium of $40,000.",
        ),
        (
            "经贷款人书面同意，借款人可以转让抵押设备。",
            "经贷款人同意，借款人可以转让抵押设备。",
            "借款人可以转让抵押设备。",
        ),
        (
            "The new kiln will raise clinker capacity to 90,000 tonnes.",
            "The new kiln will raise clinker capacity to 90,000 tonnes.",
            "The new kiln raised clinker capacity to 90,000 tonnes.",
        ),
        (
            "二号厂房的屋顶光伏电站将于年底并网发电。",
            "二号厂房的屋顶光伏电站将并网发电。",
            "二号厂房的屋顶光伏电站已并网发电。",
        ),
        (
            "The monthly storage fee will be $9,400.",
            "The monthly storage fee is $9,400.",
            "The monthly storage fee was $9,400.",
        ),
        (
            "Breakage is insured only where goods were crated.",
            "Breakage is insured only where goods were crated.",
            "Breakage is insured.",
        ),
        ("如产量超过定额，厂方将发放奖金伍万元。", "如产量超过定额，厂方将发放奖金5万元。", "厂方将发放奖金5万元。"),
        (
            "Meter readings are sent monthly.",
            "Meter readings are sent every month.",
            "Meter readings are sent every quarter.",
        ),
        (
            "Ordway Mills rents the yard. The landlord pays for snow clearing.",
            "The landlord pays for snow clearing.",
            "Ordway Mills pays for snow clearing.",
        ),
        (
            "Cooled racks drew 12% less power than open racks.",
            "Cooled racks drew 12% less power than open racks.",
            "Open racks drew 12% less power than cooled racks.",
        ),
        (
            "The plant logged 14 stoppages but no fires.",
            "The plant logged 14 stoppages.",
            "The plant logged 14 stoppages and fires.",
        ),
        ("北区平均租金为80元，南区为60元。", "北区平均租金为80元。", "南区平均租金为80元。"),
        (
            "The Seller insures the cargo at sea, while the Buyer clears customs.",
            "The Seller insures the cargo at sea.",
            "The Buyer insures the cargo at sea.",
        ),
        ("远川物流向恒泰租赁支付设备保证金。", "远川物流支付设备保证金。", "恒泰租赁向远川物流支付设备保证金。"),
        (
            "Freight volumes rose in Europe, but parcel volumes fell.",
            "Freight volumes rose in Europe.",
            "Freight and parcel volumes rose in Europe.",
        ),
        (
            "Payables were understated by $90,000.",
            "Payables were understated by $90,000.",
            "Payables were overstated by $90,000.",
        ),
        (
            "Deposits were $7.1 billion at 31 March and $6.8 billion at 31 December.",
            "Deposits were $7.1 billion at 31 March.",
            "Deposits were $7.1 billion at 31 December.",
        ),
    ],
)
def test_a_claim_made_of_the_sources_own_words_may_not_say_more_or_other(source, faithful, overreaching):
    assert verdict(faithful, source) == "supported"
    assert verdict(overreaching, source) != "supported"


def test_a_comparison_told_from_its_other_side_is_not_contradicted():
    source = "Rail freight was less reliable than road freight."
    assert verdict("Road freight was more reliable than rail freight.", source) != "contradicted"
    assert verdict("Rail freight was more reliable than road freight.", source) == "contradicted"


@pytest.mark.parametrize(
    ("source", "claim", "expected"),
    [
        ("520", "more than 500", "supported"),
        ("520", "in excess of 500", "supported"),
        ("more than 500", "more than 500", "supported"),
        ("500", "more than 500", "unverified"),
        ("500", "fewer than 500", "unverified"),
        ("up to 520", "more than 500", "unverified"),
        ("at least 500", "less than 500", "unverified"),
        ("fewer than 520", "more than 500", "unverified"),
    ],
)
def test_a_bound_is_supported_only_by_a_figure_that_is_past_it(source, claim, expected):
    assert verdict(f"The site holds {claim} racks.", f"The site holds {source} racks.") == expected


@pytest.mark.parametrize(
    ("source", "true", "false"),
    [
        (
            "At Veldt Logistics' annual meeting, the depot merger plan went to a ballot.",
            "The depot merger plan went to a ballot.",
            "Veldt Logistics approved the depot merger plan.",
        ),
        (
            "Veldt granted Frostmere a non-transferable licence for Spain.",
            "Veldt granted Frostmere a non-transferable licence.",
            "Veldt granted Frostmere a transferable licence for Spain.",
        ),
        (
            "Veldt's depot utilisation was disappointing in the spring. Diesel prices were higher.",
            "Diesel prices were higher.",
            "Veldt's depot utilisation rose in the spring.",
        ),
        (
            "Veldt holds a haulage permit in Spain. A filing for Portugal is pending.",
            "Veldt holds a haulage permit in Spain.",
            "Veldt holds a haulage permit in Spain and Portugal.",
        ),
        (
            "Veldt's revenue rose 12% in 2024.",
            "Veldt's revenue rose 12% in 2024.",
            "Thanks to the Leeds depot, Veldt's revenue rose 12% in 2024.",
        ),
        ("松岚物流去年海运收入同比增长12%。", "松岚物流海运收入增长12%。", "受益于涨价，松岚物流海运收入增长了12%。"),
        (
            "松岚物流宣布，已完成对白鹭仓储51%股权的收购。",
            "松岚物流收购了白鹭仓储51%的股权。",
            "白鹭仓储收购了松岚物流51%的股权。",
        ),
    ],
)
def test_the_word_that_decides_a_claim_must_itself_be_supported(source, true, false):
    assert verdict(true, source) == "supported"
    assert verdict(false, source) != "supported"


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The chairman of Veldt did not vote.", "The chairman of Veldt sat out the vote."),
        (
            "Veldt holds nine depot leases. They expire between 2030 and 2035.",
            "None of Veldt's depot leases is due to expire before 2030.",
        ),
    ],
)
def test_a_denial_in_other_words_is_no_contradiction(source, claim):
    assert verdict(claim, source) != "contradicted"
