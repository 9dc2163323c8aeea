"""What the door must know of browsers: which paths are pages, who is signed in, and what came from another site."""

from urllib.parse import urlsplit

from starlette.requests import HTTPConnection

from tieout.errors import TieoutError
from tieout.policy.errors import denied

SESSION_COOKIE, LANGUAGE_COOKIE = "tieout_session", "tieout_language"
SIGN_IN = "/sign-in"
_OF_THE_API = ("/v1", "/health", "/metrics", "/openapi.json")
_OPEN = (SIGN_IN, "/language/", "/static/", "/favicon.ico")


def is_a_page(path: str) -> bool:
    """A page takes only a cookie, and the API only a token."""
    return not path.startswith(_OF_THE_API)


def is_open(path: str) -> bool:
    return path.startswith(_OPEN)


def session_in(connection: HTTPConnection) -> str:
    return connection.cookies.get(SESSION_COOKIE, "")


def must_be_from_here(connection: HTTPConnection) -> None:
    """Of a write. Another port on this host is another site, though a browser sends it the same cookies."""
    headers = connection.headers
    if site := headers.get("sec-fetch-site"):
        is_ours = site == "same-origin"
    else:
        is_ours = "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host")
    if not is_ours:
        raise denied("That form was sent from another site, so nothing was done.")


def is_over_tls(connection: HTTPConnection) -> bool:
    """As the browser sees it, since a proxy may have ended the TLS. Raises if it is neither that nor on loopback."""
    address = urlsplit(connection.headers.get("origin") or str(connection.url))
    if address.scheme != "https" and address.hostname not in ("127.0.0.1", "localhost", "::1"):
        raise TieoutError("Signing in from another machine needs HTTPS. Ask an admin to put a proxy with TLS in front.")
    return address.scheme == "https"
