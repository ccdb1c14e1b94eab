"""Finding handles, e-mail addresses and links to accounts, in normalized text."""

import re
from collections.abc import Container, Iterator
from functools import cache, lru_cache

import regex

from ingroup.readers.hosts import Platform, expanded, is_address, plain_host, site_table
from ingroup.review.report.masking.spans import CONTACTS, ENCODED_SPACE, Span

RESERVED = frozenset(CONTACTS["reserved"].split())
SECTIONS = RESERVED.union(CONTACTS["sections"].split())
SHORTENERS, PUBLIC, APPS, SERVICES, PREFIXES = (
    re.sub(r"\s+(?!\])", "", CONTACTS[key]) for key in ("shorteners", "public", "apps", "services", "prefixes")
)

# A name ends where the script changes, since Chinese has no spaces, and Arabic and Hebrew join small words to the next.
ALPHABETIC = r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Inherited}0-9]"  # these pass for one another
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
LATIN = r"[\p{Latin}0-9]"
WORD = rf"(?:{ALPHABETIC}++|{UNSPACED}{{1,12}}+[a-z0-9]*+|(?:(?!{UNSPACED})\w)++)"
NAME = rf"_*+{WORD}(?:(?:_++|[.-](?!{UNSPACED})){WORD}){{0,20}}_*+"
DOMAIN = r"(?:[\p{Latin}0-9-]++(?:\.[\p{Latin}0-9-]++)+|[\p{Cyrillic}0-9-]++(?:\.(?:[\p{Cyrillic}0-9-]++|[a-z]++))+)"
PATH = rf"(?:[!#$%&+\-./:=?@_~{ENCODED_SPACE}]++{WORD}){{1,40}}_*"

PATTERNS = {
    "address": r"(?<=://)[^\s/@?#]{1,200}@",  # a user name and password before a host
    "e-mail": rf"""
        (?<!{LATIN}|@) {LATIN} (?:{LATIN}|[_.+'%-]){{0,63}}+
        (?: @{DOMAIN}(?<=\pL)
          | (?:\ ?@\ ?|\ at\ |\#) [a-z0-9.-]{{1,40}} (?:\ dot\ [a-z]{{2,10}})+
          | @[a-z0-9.-]{{1,40}} \ \.[a-z]{{2,3}}(?![a-z])
          | (?:\ @\ |\#) [a-z0-9.-]{{1,40}} \.(?:com|net|org|edu|cn|ru|de)(?![a-z/])
        )""",
    "handle": rf"""
        (?<=//|回复) @[\w-]{{1,30}}(?=:)  # a repost on Weibo, whose names mix scripts
        | @{NAME} (?:[@:]{DOMAIN}(?<=\pL))?
        | (?<!{LATIN}|\.|\w/) u/(?!s\b){NAME}
        | (?<![a-z])(?:{SERVICES})(?:\ ?(?:id|号|號|群号?))?\ ?:\ ?\K
          (?=[a-z][a-z.]*[0-9_]|_)[a-z0-9_.]{{4,32}}+(?<!\.)(?![@/])
        | 微信号?[:是\ ]{{0,2}}\K [a-z0-9][a-z0-9_-]{{4,20}}
        | (?:(?<![a-z0-9])(?:qq|q(?=[:号群]))|企鹅|扣扣)[号群]{{0,2}}[:是\ ]{{0,2}}\K [1-9]\d{{4,11}}
        | (?<![\w/#.])[a-z_][\w.]{{1,31}}\#[0-9]{{4}}(?!\d)  # Discord
        | npub1[a-z0-9]{{58}}  # Nostr
        """,
    "profile": rf"""
        (?:{APPS})://\K[!-~]+(?<![.,;:!?)\]'">])
        | (?<![a-z])(?:skype|xmpp|callto|matrix|acct):\K(?!//)[!-~]{{3,}}(?<![.,;:!?)\]'">])
        """,
}
COMPILED = {kind: regex.compile(pattern, regex.VERBOSE) for kind, pattern in PATTERNS.items()}
# A mailbox in another script looks like a word before a handle, so its domain must be a real one.
MAILBOX = regex.compile(rf"(?:{UNSPACED}{{1,3}}|(?<!\w)(?:(?!{UNSPACED})[\w.-]){{1,64}})(?<!{LATIN})@({DOMAIN})")
# "b@stard" is a word, and "@10pm" a time.
NO_HANDLE = regex.compile(
    r"(?<=(?<!\w)(?!rt@|cc@|via@)(?=[a-z@]{3,8}(?!\w))[a-z]+)@[a-z]+|@\d{1,4}(?:[.-]\d+)?(?:[ap]m)?"
)
PREFIXED = regex.compile(rf"(?:{PREFIXES})(?!\d\b)(\+?{NAME})")
HOST = regex.compile(rf"(?<![a-z0-9-])((?:[a-z0-9-]++\.){{1,8}}[a-z]{{2,}}+)(?::\d+)?(?=((?=/){PATH})?)")
# A path that is one name, unlike a headline, a file or a number. One that is spelled as handles are may go on.
BARE_NAME = regex.compile(
    r"""(?x) /(?:(?:c|channels?|groups?|add|people)/)? (?=[^/?\#]{3,32}(?:[/?\#]|$)) (?=[^/?]*\pL{2}) (?!\d\pL)
    (?![^/?]*\.(?:[ps]?html?|php|aspx?|cfm|pdf|txt|jpe?g|png|gif|mp[34])\b)
    (?| (\w+(?:[.-]\w+)?(?:[.-]\d+)?) (?:/status(?:es)?/\d+)? (?:/?(?:\#|\?(?:utm_|ref|si?=|lang=|hl=)).*)? $
      | (\pL+_\w+|\pL{4,}\d+) / )"""
)
SHORT_NAME = re.compile(r"(?!t\.me)[a-z0-9]{1,4}\.[a-z]+$")  # netflix.com is not x.com after "netfli"


def accounts(text: str) -> Iterator[Span]:
    for kind, pattern in COMPILED.items():
        for match in pattern.finditer(text):
            if not NO_HANDLE.fullmatch(text, *match.span()):
                yield Span(match.start(), match.end(), kind)
    yield from (Span(match.start(), match.end(), "e-mail") for match in MAILBOX.finditer(text) if is_address(match[1]))
    for match in PREFIXED.finditer(text):
        if match[1] not in RESERVED:
            yield Span(match.start(1), match.end(), "handle")
    for match in HOST.finditer(text):
        yield from profiles(match)


def possible_accounts(text: str, cited: Container[str]) -> Iterator[Span]:
    """`host/name` on any host but the `cited` sites, since no list has every platform."""
    for address in HOST.finditer(text):
        host, name = plain_host(address[1]), address[2] and BARE_NAME.match(address[2])
        if not name or host in cited or not is_address(host) or re.match(f"(?:{SHORTENERS})/|{PUBLIC}", f"{host}/"):
            continue
        if name[1] not in SECTIONS.union(*(platform.reserved for platform in platforms_of(host))):
            yield Span(address.start(2) + name.start(1), address.start(2) + name.end(1), "name")


def profiles(address: regex.Match[str]) -> Iterator[Span]:
    """The part of an address that names an account: the start of its path, or a label of its host."""
    host, path = address[1], (address[2] or "").lstrip("/")
    if label := personal_hosts().search(host):
        yield Span(address.start() + label.start(1), address.start() + label.end(1), "profile")
        path = "" if path.isdigit() or not host.endswith(".t.me") else path  # "Join us.t.me/name" lacks a space
    for platform in platforms_of(host) if path else []:
        if (site := platform.author(host, path)) and not re.match(PUBLIC, site):
            length = next(match.end() for author in platform.authors if (match := re.match(author, path)))
            start = address.end(2) - len(path)
            yield Span(start, start + length, "profile")


@lru_cache(4096)
def platforms_of(host: str) -> list[Platform]:
    """Those that a host ends with, since a word may run into a link: `seepatreon.com`."""
    ends = [host[at:] for at in range(len(host)) if not (at and host[at - 1].isalnum() and SHORT_NAME.match(host[at:]))]
    listed = [platform for end in ends if (platform := site_table().platform(end))]
    return listed[:1] + [platform for platform in contacts() if any(re.fullmatch(platform.hosts, end) for end in ends)]


@cache
def contacts() -> list[Platform]:
    return [Platform.of(None, row) for row in CONTACTS["platforms"]]


@cache
def personal_hosts() -> regex.Pattern[str]:
    """Hosts whose first label is an account: `name.tumblr.com`, `name.t.me`."""
    table = site_table()
    sites = {site for platform in table.platforms for site in platform.authors.values() if site.startswith("{}.")}
    hosts = [rf"([^.]+){re.escape(site[2:])}" for site in sorted(sites)]
    hosts += [mirror for mirror, site in table.mirrors.items() if "/" in site]
    return regex.compile(rf"(?<![^.])(?!(?:{table.version.pattern}|open\.))(?|{expanded('|'.join(hosts))})$")
