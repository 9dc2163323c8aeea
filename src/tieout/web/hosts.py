"""Host names in one spelling, so that they can be compared."""

import re
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import idna

_NAME = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*")


def plain_host(written: str) -> str:
    """A name in lower-case ASCII or an IP address in its usual form; "" if `written` is neither."""
    with suppress(ValueError):
        return str(ip_address(written.strip("[]")))
    with suppress(idna.IDNAError):
        name = written.lower() if written.isascii() else idna.encode(written, uts46=True).decode()
        if _NAME.fullmatch(name := name.removesuffix(".")):
            return name
    return ""


def host_of(url: str) -> str:
    """The host of an http(s) URL. Any other has none, nor has one with credentials, which can disguise a host."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return plain_host(parts.hostname or "") if parts.scheme in ("http", "https") and "@" not in parts.netloc else ""


def domains_over(host: str) -> list[str]:
    """The host and each domain that it lies in, narrowest first."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels))]
