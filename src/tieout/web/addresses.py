"""The guard that keeps a fetch away from addresses that are not public."""

import socket
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from tieout.web.fetching import FetchError

Resolver = Callable[[str], Sequence[str]]
"""From a host's name to its addresses. Raises `socket.gaierror`."""

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Special ranges that some versions of Python call global, and the address at which Azure serves its own machines.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32")))


def system_resolver(host: str) -> list[str]:
    return [str(entry[4][0]) for entry in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def checked_addresses(host: str, allowed_hosts: Collection[str], resolve: Resolver) -> list[str]:
    """The addresses that a request for `host` may go to. Resolving it again could give others, so use these."""
    addresses = _addresses_of(host, resolve)
    if host not in allowed_hosts and not all(map(is_public, addresses)):
        raise FetchError("refused", "its address is not public, and its host is not in TIEOUT_ALLOWED_HOSTS")
    return [str(address) for address in dict.fromkeys(addresses)]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if carried := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(carried)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in block for block in _NOT_PUBLIC)


def _addresses_of(host: str, resolve: Resolver) -> list[IPv4Address | IPv6Address]:
    with suppress(ValueError):
        return [ip_address(host)]
    with suppress(OSError):
        return [IPv4Address(socket.inet_aton(host))]  # Spellings such as 127.1, 0x7f000001 and 2130706433.
    try:
        addresses = [ip_address(address) for address in resolve(host)]
    except UnicodeError as error:
        raise FetchError("bad_url", "its host name is not valid") from error
    except OSError as error:
        if error.errno not in (socket.EAI_NONAME, socket.EAI_NODATA):
            raise FetchError("unreachable", "its host name could not be looked up") from error
        addresses = []
    if not addresses:
        raise FetchError("dead", "its host does not exist")
    return addresses
