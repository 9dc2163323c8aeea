from datetime import date
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from web_servers import LOOPBACK, Paper, loopback_web

from tieout.web.client import Web
from tieout.web.papers import dois_in, same_title

DOI, TITLE = "10.1234/cool.1", "Liquid Cooling & Cost: A Survey of CO<sub>2</sub> Savings"
SICI = "10.1002/(sici)1097-0258(19980815)17:15<1661::aid-sim968>3.0.co;2-2"
DOIS = st.from_regex(r"10\.[0-9]{4,9}/[A-Za-z0-9]{1,8}(\([0-9]{2}\))?([-._/:;][A-Za-z0-9]{1,8}){0,3}", fullmatch=True)
SETTINGS = [
    "{}", "See doi:{}.", "({})", "[{}], and", '"{}"', "<https://doi.org/{}>", "https://doi.org/{}?via=a#b", "见{}。",
    "[{0}](https://doi.org/{0})", '<a href="/a">{}</a>', "**{}**;", "https://example.com/a?lang=en&id={}&b=c",
]  # fmt: skip


@pytest.fixture
def site(monkeypatch):
    with loopback_web(monkeypatch) as site:
        site.papers = [Paper(DOI, TITLE, "2024-05-01"), Paper("10.1234/bad", "Cold Fusion", retracted=True)]
        yield site


@given(DOIS, st.sampled_from(SETTINGS))
def test_a_doi_is_found_whole_whatever_surrounds_it(doi, setting):
    assert dois_in(setting.format(doi)) == [doi.lower()]


@given(st.lists(DOIS, max_size=4), st.sampled_from([" ", ", ", ";", "\n"]))
def test_dois_come_once_each_and_in_order(dois, separator):
    assert dois_in(separator.join(dois * 2)) == list(dict.fromkeys(doi.lower() for doi in dois))


@given(st.text("ab1./()<>[];, %"))
def test_what_is_found_is_found_again_unchanged(suffix):
    assert all(dois_in(doi) == [doi] for doi in dois_in(f"10.1234/{suffix}"))


def test_odd_dois_are_found_and_numbers_are_not():
    assert dois_in(f"({SICI}).") == dois_in(f"https://doi.org/{quote(SICI, safe='')}") == [SICI]
    assert dois_in("$10.25/share, 110.1234/5, 1.10.1234/a, 10.1234/ and 10.1234/.") == []


@pytest.mark.parametrize(
    ("given", "recorded", "same"),
    [
        ("liquid cooling and cost - a survey of CO2 savings.", TITLE, True),
        ("Liquid Cooling &amp; Cost", TITLE, True),
        ("Liquid cooling and cost | Nature Energy", TITLE, True),
        ("Liquid cooling and cost: a survey of CO₂ savings - ScienceDirect", TITLE, True),
        ("Frontiers | Deep learning", "Deep Learning", True),
        ("Deep learning: a review", "Deep Learning", True),
        ("[1706.03762] Naïve Bayes", "RETRACTED: Naive Bayes", True),
        ("液冷技术研究_中国知网", "液冷技术研究：综述", True),
        ("Liquid cooling and cost: the case against", TITLE, False),
        ("Air Cooling & Cost: A Survey of CO2 Savings", TITLE, False),
        ("Liquid", TITLE, False),
        ("Deep learning for fraud", "Deep Learning", False),
        ("Fraud in banks: a review", "A review", False),
        ("Coffee does not cause cancer", "Coffee does cause cancer", False),
        ("???", TITLE, False),
    ],
)
def test_titles_are_compared_with_tolerance_for_form_but_not_for_words(given, recorded, same):
    assert same_title(given, recorded) == same


@pytest.mark.parametrize(
    ("doi", "title", "status"),
    [
        (DOI, None, "confirmed"),
        (f"https://doi.org/{DOI.upper()}", "Liquid cooling and cost", "confirmed"),
        (DOI, "Tides of the North Sea", "mismatch"),
        ("10.1234/bad", "Cold fusion", "retracted"),
        ("10.1234/bad", "Warm fission", "retracted"),
        ("10.1234/invented", None, "not_found"),
        ("no DOI at all", None, "not_found"),
        (f"10.1234/../doi:{DOI}", None, "not_found"),
    ],
)
def test_the_record_exposes_a_doi_that_is_invented_misused_or_retracted(site, store, doi, title, status):
    record = Web(store).paper(doi, title)
    assert record.status == status and record.detail


def test_a_mismatch_gives_the_recorded_title_and_date(site, store):
    record = Web(store).paper(DOI, "Tides")
    assert (record.title, record.published) == ("Liquid Cooling & Cost: A Survey of CO2 Savings", date(2024, 5, 1))


@pytest.mark.parametrize(("body", "status"), [("", 500), ("", 429), ("<html>", 200), ({}, 200)])
def test_a_registry_that_cannot_be_asked_leaves_the_doi_unchecked(site, store, body, status):
    site.page(LOOPBACK, f"/works/doi:{DOI}", body, status)
    site.page(LOOPBACK, "/api/handles/10.1234/new", body, status)
    assert [Web(store).paper(doi).status for doi in (DOI, "10.1234/new")] == ["unchecked"] * 2


def test_a_real_doi_that_openalex_lacks_or_has_no_title_for_is_unchecked(site, store):
    site.page(LOOPBACK, f"/api/handles/{SICI}", {"responseCode": 1})
    site.papers = [Paper(DOI, None)]
    assert [Web(store).paper(doi, "Tides").status for doi in (SICI, DOI)] == ["unchecked"] * 2
