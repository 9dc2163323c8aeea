import pytest

from tieout.web.tiers import site_of, tier_of


@pytest.mark.parametrize(
    ("tier", "hosts"),
    [
        ("official", "www.sec.gov SEC.GOV.:8443 www.stats.gov.cn ec.europa.eu www1.hkexnews.hk www.who.int"),
        ("standard", "www.iso.org www.itu.int standards.ieee.org"),
        ("paper", "arxiv.org dx.doi.org pubmed.ncbi.nlm.nih.gov"),
        ("press", "www.reuters.com www.caixin.com www.bbc.co.uk"),
        ("blog", "a.substack.com zhuanlan.zhihu.com blog.caixin.com"),
        ("other", "sec.gov.example.com notreuters.com ir.example.com investor.example.com gov.example.com mygov.cn"),
        ("other", r"sec.gov@example.com example.com\@sec.gov example.com/sec.gov example.com#.gov reuterѕ.com [bad"),
    ],
)
def test_a_hosts_tier_is_that_of_the_narrowest_domain_it_lies_in(tier, hosts):
    assert {tier_of(f"https://{host}/page") for host in hosts.split()} == {tier}


@pytest.mark.parametrize(
    ("host", "site"),
    [
        ("uk.reuters.com", "reuters.com"),
        ("news.bbc.co.uk", "bbc.co.uk"),
        ("finance.sina.com.cn:8080", "sina.com.cn"),
        ("ann.github.io", "ann.github.io"),
        ("www.bücher.de", "xn--bcher-kva.de"),
        ("wiki", "wiki"),
        ("192.0.2.1", "192.0.2.1"),
        ("[2001:db8::1]", "2001:db8::1"),
    ],
)
def test_a_site_is_the_domain_that_its_publisher_registered(host, site):
    assert site_of(f"https://{host}/page") == site
