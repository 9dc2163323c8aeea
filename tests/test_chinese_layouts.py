"""Chinese rooms in which a figure's meaning lies in the layout, or in another paper."""

import pytest
from rooms import findings
from rooms_in_chinese import CLEAN, underwrite

from tieout.evidence.numbers import figures_in

ORDER = "客户：{}科技有限公司\n\n资源：H20服务器{}台，每台8卡\n\n服务期：48个月\n\n"


def conflicts(packet):
    return [conflict.field for conflict in packet.conflicts]


@pytest.mark.parametrize(
    ("claim", "fields"),
    [
        ("项目贷款年利率仅3.9%", ["interest_rate_pct"]),
        ("IT容量900千瓦", ["contracted_power_mw"]),
        ("电价三毛五", ["power_price_per_kwh"]),
        ("2025年净利润1,080万+", []),
        ("设备投资7,080万元（不含税）", []),
    ],
)
def test_a_decks_loose_figure_conflicts_only_if_it_differs(tmp_path, claim, fields):
    deck = {"商业计划书.md": f"# 白鹭商业计划书\n\n{claim}。"}
    assert conflicts(underwrite(tmp_path, add=deck)) == fields


def test_the_second_phase_is_the_fleet_when_the_money_is_for_it(tmp_path):
    purpose = ("| 项目资本金", "| 用途 | 用于购置二期设备 |\n| 项目资本金")
    [conflict] = underwrite(tmp_path, purpose, ("本期购置512卡", "一期2,000卡。二期购置640卡")).conflicts
    assert [fact.value for fact in conflict.values] == [512, 640]


def test_orders_bound_in_one_file_keep_their_own_customers(tmp_path):
    orders = "# 算力订购单\n\n" + ORDER.format("杭州青桐", 12) + ORDER.format("武汉云杉", 14)
    packet = underwrite(tmp_path, add={"算力订购单.md": orders})
    counts = {fact.scope: fact.value for fact in packet.facts if fact.field == "contract_gpu_count"}
    assert (counts["杭州青桐科技有限公司"], counts["武汉云杉科技有限公司"]) == (96, 112)


def test_a_draft_offer_gives_way_to_the_final_one(tmp_path):
    draft = CLEAN["融资租赁条款书.md"].replace("三年六个月", "五年")
    packet = underwrite(tmp_path, add={"融资租赁条款书（讨论稿）.md": draft})
    assert (packet.deal["tenor_months"].value, conflicts(packet)) == (42, [])


def test_a_numbered_heading_labels_its_paragraph(tmp_path):
    terms = {"贷款批复.md": "# 贷款批复\n\n一、期限。四十个月。\n\n二、利率。一年期LPR加35个基点。"}
    stated = {(fact.field, fact.value) for fact in underwrite(tmp_path, add=terms).facts}
    assert {("tenor_months", 40), ("spread_bps", 35)} <= stated


def test_the_auditor_is_not_the_operator(tmp_path):
    packet = underwrite(
        tmp_path, ("南京白鹭云联科技股份有限公司全体", "金陵会计师事务所有限公司\n\n南京白鹭云联科技股份有限公司全体")
    )
    assert not [fact for fact in packet.facts if "事务所" in str(fact.value)]


def test_a_relatives_company_is_a_finding_only_if_it_is_a_counterparty(tmp_path):
    def register(company):
        return {"董事调查表.md": f"# 董事调查表\n\n|姓名|关系|单位|职务|\n|-|-|-|-|\n|王芳|配偶|{company}|监事|"}

    assert "related_party" in findings(underwrite(tmp_path / "a", add=register("庆阳塬上数据有限公司")))
    assert "related_party" not in findings(underwrite(tmp_path / "b", add=register("南京桂花餐饮有限公司")))


def test_a_failed_assessment_is_of_the_level_that_its_notice_names(tmp_path):
    duty = ("第五条", "甲方应保持等保三级测评合格。\n\n第五条")
    notice = {"测评通知.md": "# 等级测评通知\n\n备案等级：第三级。\n\n测评结论：不符合。"}
    assert "certification_gap" in findings(underwrite(tmp_path, duty, add=notice))


@pytest.mark.parametrize(
    ("text", "value"), [("三毛八", 0.38), ("5角2分/度", 0.52), ("六块五", 6.5), ("1.25 全年PUE", 1.25)]
)
def test_figures_as_they_are_spoken(text, value):
    assert [figure.value for figure in figures_in(text)] == [value]
