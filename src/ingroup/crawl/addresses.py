"""Which URLs a crawl may fetch, and which network addresses it may connect to."""

import codecs
import re
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from string import punctuation
from urllib.parse import quote

from yarl import URL

from ingroup.readers.hosts import registered_domain

MAX_URL = 2000
HOST = re.compile(r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*|[0-9a-f.]*:[0-9a-f:.]+")
PORT = re.compile(r":[0-9]+$")
LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:localhost|localdomain|local|internal|lan|home\.arpa)")

# Beside what `ipaddress` knows: ranges on which its versions differ, and Azure's host agent.
NOT_PUBLIC = [ip_network(net) for net in ("192.0.0.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")]
GLOBAL_UNICAST = ip_network("2000::/3")
CARRY_IPV4 = [ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96")]


def web_url(written: str) -> str | None:
    """An http or https URL as it is sent, with no fragment, name or password. None if it is anything else."""
    try:
        url = URL(written.strip())
        host = (url.raw_host or "").rstrip(".")
        if url.scheme not in ("http", "https") or not HOST.fullmatch(host) or len(written) > MAX_URL:
            return None
        port = None if url.is_default_port() else url.port
        host = str(literal_address(host) or host)
        return str(URL.build(scheme=url.scheme, host=host, port=port)) + url.raw_path_qs
    except ValueError:
        return None


def origin_of(url: str) -> str:
    """The scheme, host and port of a `web_url`, to which one robots.txt applies."""
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """The server behind a `web_url`, which has its own prospects and its own failures."""
    return url.split("/", 3)[2].removeprefix("www.")


def domain_of(host: str) -> str:
    """The registered domain, which has one delay and one share of pages. A number or `localhost` keeps its port."""
    name = PORT.sub("", host).strip("[]")
    return host if literal_address(name) else registered_domain(name) or host


def with_encoded_query(link: str, encoding: str) -> str:
    """A link as a browser sends it from a page in this encoding: only the path is always UTF-8."""
    address, mark, query = link.partition("?")
    encoded = query.encode("utf-8" if encoding.startswith("utf") else encoding, "ingroup.query")
    return address + mark + quote(encoded, safe=punctuation.replace("#", ""))


def escaped_reference(error: UnicodeError) -> tuple[str, int]:
    """A character that an encoding lacks is sent as `&#233;`, escaped."""
    reference, end = codecs.xmlcharrefreplace_errors(error)
    return quote(str(reference)), end


codecs.register_error("ingroup.query", escaped_reference)


def literal_address(host: str) -> IPv4Address | IPv6Address | None:
    """The address that a host spells in any way, such as `0x7f.1`. Nothing is looked up."""
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))
    return None


def is_public(host: str) -> bool:
    """Whether this is a numeric address on the public internet."""
    address = literal_address(host)
    if isinstance(address, IPv6Address):
        if any(address in net for net in CARRY_IPV4):
            address = IPv4Address(address.packed[-4:])
        elif address not in GLOBAL_UNICAST:
            return False
    if address is None or address.is_multicast:
        return False
    return address.is_global and not any(address in net for net in NOT_PUBLIC)


def is_plainly_private(url: str) -> bool:
    """Whether a `web_url` shows, with no look-up, that it leads off the public internet."""
    host = URL(url).raw_host or ""
    return not is_public(host) if literal_address(host) else bool(LOCAL_NAME.fullmatch(host))
