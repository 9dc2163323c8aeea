"""The address guard, with a fake resolver. No test here opens a connection."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_network

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tieout.web.addresses import checked_addresses
from tieout.web.downloads import Downloader, web_url
from tieout.web.fetching import FetchError
from tieout.web.settings import WebSettings
from tieout.web.transport import Reply

PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.5"
BLOCKS = [
    "0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.0.0.0/24",
    "192.0.2.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/4", "240.0.0.0/4",
]  # fmt: skip
BLOCKS_6 = ["::/96", "64:ff9b:1::/48", "2001::/32", "2001:db8::/32", "fc00::/7", "fe80::/10", "fec0::/10", "ff00::/8"]


def within(blocks):
    networks = st.sampled_from(blocks).map(ip_network)
    return networks.flatmap(lambda network: st.integers(0, network.num_addresses - 1).map(network.__getitem__))


def in_ipv6(address):
    return [f"::ffff:{address}", f"64:ff9b::{address}", str(IPv6Address(0x2002 << 112 | int(address) << 80))]


@pytest.fixture(autouse=True)
def no_connections(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: pytest.fail(f"A connection to {address}"))


class Wire:
    """Stands in for the transport: it notes where each request would have gone."""

    def __init__(self, redirects=None, **settings):
        self.settings, self.redirects, self.sent = WebSettings(**settings), redirects or {}, []

    def get(self, request):
        self.sent.append((str(request.url), *request.addresses))
        to = self.redirects.get(str(request.url))
        return Reply(request.url, 302 if to else 200, httpx2.Headers({"Location": to} if to else {}), b"", False, 0)


def by_name(host):
    return [PRIVATE if host.endswith(".internal") else PUBLIC]


def fault(url, wire, resolve=by_name):
    with pytest.raises(FetchError) as raised:
        Downloader(wire, resolve).page(web_url(url))
    return raised.value.code


@given(within(BLOCKS))
def test_a_name_that_resolves_to_a_private_address_is_refused_however_it_is_wrapped(address):
    for answer in [str(address), *in_ipv6(address)]:
        assert fault("http://a.example/", wire := Wire(), lambda _, answer=answer: [PUBLIC, answer]) == "refused"
        assert not wire.sent


@given(within(BLOCKS))
def test_no_spelling_of_a_private_address_in_a_url_gets_by(address):
    a, b, c, d = address.packed
    number = int(address)
    spellings = [address, f"{address}.", number, hex(number), f"0{number:o}", f"{a}.{number & 0xFFFFFF}"]
    spellings += [f"0{a:o}.0{b:o}.0{c:o}.0{d:o}", f"{a:#x}.{b}.{c:#x}.{d}", f"{a}。{b}。{c}。{d}"]
    wire = Wire()
    for host in [*spellings, *(f"[{wrapped}]" for wrapped in in_ipv6(address))]:
        assert fault(f"http://{host}/", wire) in ("refused", "bad_url")
    assert not wire.sent


@given(within(BLOCKS_6))
def test_ipv6_that_is_not_public_is_refused(address):
    assert fault(f"http://[{address}]/", Wire()) == "refused"
    assert fault("http://a.example/", Wire(), lambda _: [str(address)]) == "refused"


@given(within(["8.0.0.0/7", "93.0.0.0/8", "172.32.0.0/11", "2600::/12"]))
def test_a_public_address_passes(address):
    for answer in [str(address), *(in_ipv6(address) if isinstance(address, IPv4Address) else ())]:
        assert checked_addresses("a.example", (), lambda _, answer=answer: [answer])


@given(st.text() | st.builds("http://{}".format, st.text("[]:@/\\%.#?-01ax。 \n\x00é")))
def test_any_text_is_fetched_or_refused_with_a_reason(text):
    try:
        Downloader(Wire(), by_name).page(web_url(text))
    except FetchError as error:
        assert error.code in ("bad_url", "refused")


@pytest.mark.parametrize("start", ["https://a.example/page", "https://a.example/robots.txt"])
@pytest.mark.parametrize("to", ["http://db.internal/", f"//{PRIVATE}/", "http://[::1]/"])
def test_each_redirect_is_guarded_and_so_is_that_of_robots_txt(start, to):
    wire = Wire({start: "https://b.example/on", "https://b.example/on": to})
    assert fault("https://a.example/page", wire) == "refused"
    assert {address for _, address in wire.sent} == {PUBLIC}


@pytest.mark.parametrize(
    "url",
    ["file:///notes.txt", "ftp://a.example/", "http://me:secret@a.example/", "http://a.example:99999/", "http://[a"],
)
def test_only_plain_http_is_fetched_or_followed(url):
    assert fault(url, Wire()) == fault("http://a.example/", Wire({"http://a.example/": url})) == "bad_url"


@pytest.mark.parametrize("honest_answers", [1, 2, 3])
def test_a_name_that_changes_its_address_gains_nothing(honest_answers):
    answers, wire = iter([[PUBLIC]] * honest_answers), Wire({"http://a.example/1": "/2"})
    try:
        Downloader(wire, lambda _: next(answers, [PRIVATE])).page(web_url("http://a.example/1"))
    except FetchError as error:
        assert error.code == "refused"
    assert all(addresses == [PUBLIC] for _, *addresses in wire.sent)


def test_allowing_a_host_allows_only_that_host():
    wire = Wire({"http://wiki.internal/out": "http://db.internal/"}, allowed_hosts="Wiki.Internal")
    assert Downloader(wire, by_name).page(web_url("http://WIKI.internal./page"))
    for url in ("http://wiki.internal/out", "http://sub.wiki.internal/", f"http://{PRIVATE}/"):
        assert fault(url, wire) == "refused"


@pytest.mark.parametrize(("number", "code"), [(socket.EAI_NONAME, "dead"), (socket.EAI_AGAIN, "unreachable")])
def test_a_host_that_does_not_exist_is_told_from_a_resolver_that_is_down(number, code):
    def resolve(_):
        raise socket.gaierror(number, "")

    assert fault("http://a.example/", Wire(), resolve) == code


def test_behind_a_proxy_the_guard_holds_and_an_unknown_name_is_not_called_dead(monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    monkeypatch.setenv("no_proxy", "other.example")
    assert fault("http://db.internal/", Wire()) == "refused"
    assert fault("http://a.example/", Wire(), lambda _: []) == "unreachable"
