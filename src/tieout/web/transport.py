"""One GET request: paced, capped in size and time, and tried a second time if the server is busy."""

import asyncio
import ssl
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from urllib.request import getproxies, proxy_bypass

import httpx2

from tieout.web.fetching import FetchError
from tieout.web.pacing import Pacer
from tieout.web.settings import WebSettings

PRODUCT = "Tieout"
"""The name in the User-Agent, by which a robots.txt can address it."""
_LONGEST_RETRY_SECONDS = 10
_CONNECT_SECONDS = 8  # Then the host's next address is tried.
_NO_CONNECTION = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


@dataclass(frozen=True)
class Request:
    url: httpx2.URL
    max_bytes: int
    seconds: float
    pause: float
    paced_as: str
    headers: Mapping[str, str] = field(default_factory=dict)
    addresses: Sequence[str] = ()  # If any are given, the host's name is not resolved.


@dataclass(frozen=True)
class Reply:
    url: httpx2.URL
    status: int
    headers: httpx2.Headers
    body: bytes  # Empty unless the request succeeded.
    is_cut_short: bool
    seconds: float


class Transport:
    def __init__(self, settings: WebSettings) -> None:
        self.settings, self.pacer = settings, Pacer()
        contact = f" ({settings.web_contact})" if settings.web_contact else ""
        self._user_agent = f"{PRODUCT}/{version('tieout')}{contact}"
        self._tls = httpx2.create_ssl_context()

    def get(self, request: Request) -> Reply:
        """The reply, whatever its status. Follows no redirect. Raises `FetchError` if there is no reply."""
        first = self._paced(request)
        is_busy = first.status == httpx2.codes.TOO_MANY_REQUESTS or httpx2.codes.is_server_error(first.status)
        if not is_busy or (wait := _retry_after(first.headers)) > _LONGEST_RETRY_SECONDS:
            return first
        self.pacer.hold(request.paced_as, wait)
        second = self._paced(replace(request, seconds=request.seconds - first.seconds))
        return replace(second, seconds=first.seconds + second.seconds)

    def _paced(self, request: Request) -> Reply:
        self.pacer.wait(request.paced_as, request.pause)
        try:
            # A socket's time-out starts afresh with each byte. Only cancelling bounds a server that drips them.
            return asyncio.run(asyncio.wait_for(self._from_any_address(request), request.seconds))
        except (TimeoutError, httpx2.TimeoutException):
            raise FetchError("timeout", "it did not answer in time") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:  # Their text may hold a key or a password.
            raise FetchError("unreachable", _clause_for(error)) from None

    async def _from_any_address(self, request: Request) -> Reply:
        *others, last = request.addresses or [request.url.host]
        for address in others:
            with suppress(*_NO_CONNECTION):
                return await self._from(address, request)
        return await self._from(last, request)

    async def _from(self, address: str, request: Request) -> Reply:
        url, started, body = request.url, time.monotonic(), bytearray()
        headers = {"Host": url.netloc.decode(), "User-Agent": self._user_agent, **request.headers}
        named = {"sni_hostname": url.raw_host.decode()}  # The certificate must be for the name, not the address.
        async with (
            self._client_for(url) as client,
            client.stream("GET", url.copy_with(host=address), headers=headers, extensions=named) as response,
        ):
            if response.is_success:
                async for chunk in response.aiter_bytes():  # Decompressed, and a megabyte at most.
                    body += chunk
                    if len(body) > request.max_bytes:
                        break
        kept, seconds = bytes(body[: request.max_bytes]), time.monotonic() - started
        return Reply(url, response.status_code, response.headers, kept, len(kept) < len(body), seconds)

    def _client_for(self, url: httpx2.URL) -> httpx2.AsyncClient:
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        try:
            return httpx2.AsyncClient(verify=self._tls, proxy=proxy_for(url), trust_env=False, timeout=timeout)
        except (ValueError, ImportError, httpx2.InvalidURL):
            raise FetchError("unreachable", "the proxy set in the environment cannot be used") from None


def proxy_for(url: httpx2.URL) -> str | None:
    """Chosen by the host's name. Left to itself, httpx would look for the address in NO_PROXY."""
    proxies = getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _retry_after(headers: httpx2.Headers) -> float:
    written = headers.get("Retry-After", "")
    with suppress(ValueError, OverflowError):
        return int(written) if written.isdecimal() else parsedate_to_datetime(written).timestamp() - time.time()
    return 0


def _clause_for(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return "its certificate is not valid"
    return "it could not be reached" if isinstance(error, _NO_CONNECTION) else "its reply was broken"
