"""How a report names sites and pages: with no handle and no folder, yet so that each can be told apart and found."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from ingroup.readers.chats import address_of
from ingroup.readers.hosts import is_address, site_of
from ingroup.readers.inputs import URL
from ingroup.review.report.masking import LONGEST, MARGIN, mask, personal
from ingroup.review.report.masking.spans import Span, replaced

Page = Mapping[str, Any]  # it has a site, id, url, source and digest

LONGEST_NAME, LONGEST_ADDRESS = 60, 400
PLACE = re.compile(r":\d{1,20}$")
MEMBER = re.compile(r"(?i)(?<=\.zip):|(?<=\.wacz):")  # parts an archive's path from a path inside it
FOLDERS = re.compile(r"(?s)^.*[/\\]")
PATH = re.compile(
    r"(?s)file:|[/\\~](?!u(?:ser)?/|r/|\w+/?$)|\.\.?[/\\]|[A-Za-z]:[/\\]|.*\\|.*/.*\.\d?[A-Za-z]\w{0,6}(?::.*)?$"
)
FILE = re.compile(r"\.\d?[A-Za-z]\w{0,6}$")
WRITTEN_AS_HANDLE = re.compile(r"(?i)[@＠]|(?:^|/)u(?:ser)?/")
ORIGIN = re.compile(r"(?i)https?:|[\w.-]+(?::\d+)?/")
WORD = re.compile(r"\w+(?:[.-]\w+)*")


class Citation(NamedTuple):
    address: str  # the URL, or else the id, or else the source
    source: str


class Citations:
    """A masked site's pseudonym is its number in `numbers`, which confirms no guess at its name, as a hash would.

    `pages` are all that the report cites. `key` gathers what was shown, what it stands for, and the page's digest.
    """

    def __init__(
        self, numbers: Mapping[str, int], pages: Iterable[Page], unit: str = "site", reviewers: Sequence[str] = ()
    ) -> None:
        self.numbers, self.unit, self.reviewers = numbers, unit, reviewers
        self.key: dict[tuple[str, str, str | None], None] = {}
        self.namesakes: dict[str, list[str]] = defaultdict(list)  # the paths of the files that have one name
        for path in dict.fromkeys(PLACE.sub("", page["source"] or "") for page in pages):
            self.namesakes[file_name(path)].append(path)

    @property
    def has_pseudonyms(self) -> bool:
        """Among the sites shown so far."""
        return any(f"[{self.unit} " in shown for shown, _, _ in self.key)

    def site(self, site: str) -> str:
        shown = replaced(site, self.renamed(hidden_in(site), site), LONGEST)
        if hidden_in(site):
            self.key[shown, site, None] = None
        return shown

    def reviewer(self, name: str) -> str:
        """One who goes by an e-mail address or a handle has a number instead. A file of labels goes by its name."""
        if not personal(name[: LONGEST + MARGIN]):
            return mask(file_name(name) if is_path(name) else name, LONGEST_NAME)
        shown = f"[reviewer {self.reviewers.index(name) + 1}]"
        self.key[shown, name, None] = None
        return shown

    def note(self, note: str, longest: int = LONGEST) -> str:
        """The author's own words, in which an address on a scanned site is a citation."""
        return mask(note, longest, self.numbers)

    def scan(self, number: int, name: str) -> str:
        """A scan goes by the name of its file. That of a folder gives way to the scan's number."""
        return self.name(file_name(name), "") if FILE.search(name) else f"scan {number}"

    def renamed(self, spans: Iterable[Span], site: str) -> list[Span]:
        return [span._replace(kind=f"{self.unit} {self.numbers[address_of(site)]}") for span in spans]

    def page(self, page: Page) -> Citation:
        site, source = page["site"] or "", page["source"] or "unknown"
        name, shown = page["url"] or page["id"] or source, {source: self.source(source, site)}
        if name != source:
            shown[name] = self.name(file_name(name) if is_path(name) else name, site)
        self.key |= dict.fromkeys((now, was, page["digest"]) for was, now in shown.items() if now != was)
        return Citation(shown[name], shown[source])

    def source(self, source: str, site: str) -> str:
        """The file's name and the place in it. Files of one name are told apart by a number for their folder."""
        path = PLACE.sub("", source)
        namesakes = self.namesakes[name := file_name(path)]
        folder = f"[folder {namesakes.index(path) + 1}]/" if len(namesakes) > 1 else ""
        return folder + self.name(name, site) + source[len(path) :]

    def name(self, name: str, site: str) -> str:
        """An id, a URL or a file's name. The account that is the page's site is shown as that site is."""
        name = name[: LONGEST_ADDRESS + MARGIN]
        spans = personal(name, unbroken_phones=False)
        own = [span for span in spans if names_site(name, span, site)]
        others = [span for span in spans if span not in own]
        masked = self.renamed([*own, *repeats(site, name)], site) if hidden_in(site) else []
        return replaced(name, others + masked, LONGEST_ADDRESS)


@lru_cache(1024)
def hidden_in(site: str) -> list[Span]:
    """A channel is what the report ranks, so its name stays, unless it is written as a handle or is a path."""
    if is_path(site):
        return [Span(0, len(site), "folder")]
    name = site.removesuffix(f" ({address_of(site)})")[: LONGEST + MARGIN]  # a chat's number is nobody's name
    is_channel = " " not in name and not WRITTEN_AS_HANDLE.search(name)
    return [span for span in personal(name) if not (is_channel and span.kind in ("profile", "handle"))]


def names_site(name: str, span: Span, site: str) -> bool:
    """Whether a span of an address is the account that the page is ranked under."""
    if span.kind not in ("profile", "handle"):
        return name[span.start : span.end] == site
    if "/" in site and site_of(name[: span.end]) == address_of(site).lower() != site_of(name[: span.start]):
        return True
    words = WORD.findall(unquote(name[span.start : span.end]).lower())
    return bool(words) and words[-1] in (site.lower(), *WORD.findall(site.lower())[-1:], site.partition(".")[0])


def repeats(site: str, name: str) -> list[Span]:
    """Where a masked site's name comes again with no sign before it, as in `keeper.jsonl`."""
    words = (WORD.findall(site[span.start : span.end].lstrip("@＠").partition("@")[0])[-1:] for span in hidden_in(site))
    patterns = [rf"(?i)(?<![^\W_]){re.escape(word)}(?![^\W_])" for last in words for word in last if len(word) > 2]
    return [Span(*match.span(), "") for pattern in patterns for match in re.finditer(pattern, name)]


def is_path(name: str) -> bool:
    """Whether an id, a URL or a site is the place of a file, and no address on the web."""
    name = name[: LONGEST_ADDRESS + MARGIN]
    return bool(PATH.match(name)) and not (ORIGIN.match(name) and is_address(name.lower()))


def file_name(path: str) -> str:
    """Without folders, also those inside an archive, and without a query, which may be a signature."""
    path = unquote(path.partition("?")[0]) if URL.match(path) else path
    return ":".join(FOLDERS.sub("", part) for part in MEMBER.split(path))
