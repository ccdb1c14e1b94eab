"""The site of a URL: one name for each source, by the table in `hosts.toml`."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import polars as pl

# Python and polars read these patterns alike.
SCHEME = r"(?:https?:/+|[a-z][a-z0-9+.-]*://|//)?"
ORIGIN = rf"{SCHEME}(?:[^/\\?#@\s]*@)?"  # to a browser a backslash is a slash
HOST = r"\[[0-9a-f:.]+\]|[^/\\?#:*\s]+"
LABELS = r"(?:[a-z0-9-]+\.)*"
PORT = r"(?::[^/\\?#\s]*)?"
ENCODED = rf"(?:https?%3a|at://|{ORIGIN}[^/?#]*(?:\.translate\.goog|[^\x00-\x7f]))"  # only Python can read on
SHORTHAND = {"NAME": r"[^/?#&\s]+", "STAMP": r"(?:[0-9]{1,17}\*?|\*|\+)(?:-[0-9]+\*?)?(?:[a-z]{2}_)?"}
ADDRESS = re.compile(rf"{ORIGIN}({HOST})({PORT})/*(.*)", re.DOTALL)
WEB = re.compile("https?:/+[^/]")
FILE = re.compile(r"\.(?:php|s?html?|bml|txt|xml|json|ico)$")
TRANSLATED = ".translate.goog"
MOST_WRAPPERS = 5  # copies of copies


@dataclass(frozen=True)
class Platform:
    host: str | None  # its usual one
    hosts: str
    authors: dict[str, str]  # from the pattern of a path to the template of a site
    reserved: frozenset[str]

    @classmethod
    def of(cls, host: str | None, row: dict[str, Any]) -> "Platform":
        authors = {expanded(path): site for path, site in row.get("authors", {}).items()}
        hosts = expanded(row.get("hosts") or (host or "").replace(".", r"\."))
        return cls(host, hosts, authors, frozenset(row.get("reserved", "").split()))

    @property
    def start(self) -> str:
        return rf"(?:{self.hosts})\.?{PORT}/+(?:{'|'.join(self.authors)})"

    def author(self, host: str, path: str) -> str | None:
        for pattern, site in self.authors.items():
            if match := re.match(pattern, path):
                names = [unquote(name).lower() for name in match.groups()]
                return None if names[-1] in self.reserved or FILE.search(names[-1]) else site.format(*names, host=host)
        return None


class SiteTable:
    def __init__(self, table: dict[str, Any]) -> None:
        self.platforms = [Platform.of(host, row) for host, row in table["platforms"].items()]
        self.platforms += [Platform.of(None, row) for row in table["shared"]]
        self.anywhere = Platform.of(None, table["anywhere"])
        self.mirrors: dict[str, str] = table["mirrors"]
        self.hosts = re.compile("|".join(f"(?:{platform.hosts})()" for platform in self.platforms))
        self.mirror = re.compile("|".join(self.mirrors))
        self.version = re.compile(rf"(?:^|(?<=\.))(?:{table['versions']})\.")
        self.archive, self.parameter = (
            rf"{SCHEME}(?:www\.)?(?:{expanded('|'.join(table[kind]))})" for kind in ("archives", "parameters")
        )
        self.wrapper = re.compile(f"{self.parameter}|{self.archive}")

    def platform(self, host: str) -> Platform | None:
        match = self.hosts.fullmatch(host)
        return self.platforms[match.lastindex - 1] if match and match.lastindex else None

    @cached_property
    def start(self) -> str:
        """A pattern for as much of a URL as decides its site."""
        shared = "|".join(platform.start for platform in self.platforms if platform.authors)
        plain = rf"(?:{HOST}){PORT}(?:/+(?:{'|'.join(self.anywhere.authors)}))?"
        start = rf"^(?:{self.archive})*(?:{self.parameter}|{ENCODED}.*|{ORIGIN}(?:{LABELS}(?:{shared})|{plain}))"
        return re.sub(r"\((?!\?)", "(?:", start)  # groups would make it ten times slower


def expanded(pattern: str) -> str:
    return re.sub(r"\s+|NAME|STAMP", lambda word: SHORTHAND.get(word[0], ""), pattern)


@cache
def site_table() -> SiteTable:
    return SiteTable(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))


@cache
def public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def registered_domain(host: str) -> str | None:
    """The name that someone registered, by the bundled Public Suffix List: `moth.co.uk` for `forum.moth.co.uk`."""
    domain: str | None = public_suffixes().privatesuffix(host)
    return domain


def is_address(text: str) -> bool:
    """Whether this is `moth.org/a`, say, and not `index.html`."""
    if WEB.match(text):
        return True
    match = ADDRESS.match(text)
    host = plain_host(match[1]) if match else ""
    return host.endswith(".example") or bool(public_suffixes().privatesuffix(host, accept_unknown=False))


def original(url: str) -> str:
    """The address of the page that an archive or a cache has copied. Any other address is its own original."""
    for _ in range(MOST_WRAPPERS):
        if not (match := site_table().wrapper.match(url)):
            break
        copied = match[match.lastindex] if match.lastindex else url[match.end() :]
        if match.lastindex or re.match("https?%3a", copied):
            copied = unquote(copied).lower()
        if not is_address(copied):
            break
        url = copied
    return url


def ascii_host(host: str) -> str:
    """In punycode, where a look-alike letter cannot pass one site off as another."""
    labels = unicodedata.normalize("NFKC", unquote(host)).lower().replace("。", ".").split(".")
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)


def plain_host(host: str) -> str:
    """A host without what only chooses a version of its site. `mobile.de` is a site, and no version of `de`."""
    host = (host if host.isascii() and "%" not in host else ascii_host(host)).rstrip(".")
    if host.endswith(TRANSLATED):
        host = "-".join(part.replace("-", ".") for part in host.removesuffix(TRANSLATED).split("--"))
    host, version = host.removeprefix("www."), site_table().version
    if version.search(host) and (domain := registered_domain(host)):
        return version.sub("", host.removesuffix(domain)) + domain
    return host


def site_of(url: str | None) -> str | None:
    """The host, or on a shared host the author, such as `t.me/name`. None if the URL has no host."""
    url = (url or "").strip().lower()
    match = ADDRESS.match("bsky.app/profile/" + url[5:] if url.startswith("at://") else url)
    if match and match[3]:
        match = ADDRESS.match(original(match[0]))
    if not match or (match[2] and not match[2][1:].isdigit()):
        return None
    table, host, path = site_table(), plain_host(match[1]), match[3]
    if mirror := table.mirror.fullmatch(host):
        group = mirror.lastindex or 0
        return list(table.mirrors.values())[group - 1].format(mirror[group])
    if platform := table.platform(host):
        host = platform.host or host
        if author := platform.author(host, path):
            return author
    return (table.anywhere.author(host, path) or host) if host and path else host or None


def sites_of(urls: pl.Series) -> pl.Series:
    """`site_of` for a column, worked out once for each distinct site."""
    starts = urls.str.strip_chars().str.to_lowercase().str.extract(site_table().start, 0)
    distinct = starts.drop_nulls().unique().to_list()
    return starts.replace_strict(distinct, [site_of(start) for start in distinct], default=None, return_dtype=pl.String)
