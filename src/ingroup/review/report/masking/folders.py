"""Finding the folders in paths, which show whose disk a file was on and what the work was called."""

from collections.abc import Iterator
from functools import cache

import regex

from ingroup.readers.hosts import is_address
from ingroup.review.report.masking.spans import Span
from ingroup.text.languages import languages

SLASH = r"[/\\]++"
WORD = r"""[^\s/\\:*?"<>|“”«»，。]++"""
EXTENSION = r"(?<=[^\s.]\.(?=\d?[a-z])[a-z0-9]{1,7}[.,;!)\]'`]*)"  # the word before it is a file's name
FOLDER = rf"{WORD}(?:(?!{EXTENSION})(?<!\w{{4}}[.;!])\ {WORD}){{0,5}}"  # no sentence ends in it

# How a path may begin.
HOME = r"""file:/*(?:[a-z]:)?
    | (?<![a-z0-9])[a-z]:(?=\\|/[^/])  # a drive
    | \\(?=\\[\w.$-]+\\)  # a share
    | (?<![\w/~])~[a-z0-9]*(?=/\pL|\\\pL\w) | %[a-z]+%(?=[/\\]) | \$home(?=/)
    | (?<![a-z0-9/.\]-])(?=/(?:home|users|mnt|media|volumes|root|tmp|srv)/)"""
ROOT = rf"""{HOME}
    | (?<![\w/\\.])\.\.?(?=[/\\])
    | (?<![\w/\\.\]-])(?=/(?!u/|r/|user/)\w[^/]{{0,80}}(?<!\s)/\S)  # from the root, but not "/pol/" or "/u/name"
    | (?<![\w:/])/(?=/)
    | (?:s3a?|gs|gcs|az|abfss?|hdfs|s?ftp|ssh|smb|afp|nfs):(?=//)"""
FIRST = rf"""(?<=(?<!\w)["'`“«]){FOLDER} | (?<![^\s(\[=:]){WORD}"""  # of a relative path

REST = rf"""(?P<folders> (?:{FOLDER}{SLASH})*+ )
    (?: (?P<file> (?:{WORD}\ ){{0,4}}?{WORD}{EXTENSION} ) | (?P<last> {WORD} ) )?"""
FROM_HOME, FROM_ROOT = (regex.compile(rf"(?ix)(?:{root})[/\\]*+{REST}") for root in (HOME, ROOT))
LOCATED = regex.compile(r"(?i)\b(?:in|under|folder|directory|path):? ['\"`]?$")
RELATIVE = regex.compile(rf"(?ix)(?!\d+/\d+/\d+(?![\w/]))(?P<first>{FIRST}){SLASH}{REST}")

# Nothing marks where a path begins or ends, so up to three words beside it may be part of a folder's name.
WORD_BEFORE, WORD_AFTER = (
    regex.compile(r"(?r)(?<![\w/\\.'’@-])[\w&-]+ \Z"),
    regex.compile(r"(?<=\w) [\w&-]++(?![/\\'’])"),
)
MOST_WORDS = 3
POINTERS = (
    "see cf per saved stored file folder directory path open check compare voir siehe ver см смотри انظر راجع ראה"
)


def home_folders(text: str) -> Iterator[Span]:
    """Those that cannot be anything else, which is all that is hidden in a page's own words."""
    return (folders_of(path) for path in FROM_HOME.finditer(text) if path["folders"] or path["last"])


def folders(text: str) -> Iterator[Span]:
    """Also those of relative paths, and of paths from any root."""
    yield from map(folders_of, FROM_ROOT.finditer(text))
    for path in RELATIVE.finditer(text):
        if is_path(path) and not is_address(path["first"].split()[-1].lower()) and not FROM_HOME.search(path[0]):
            span = folders_of(path)
            start = run_on(text, span.start, WORD_BEFORE)
            yield span if start == span.start else Span(start, span.end - (not span.kind), "folder")


def is_path(path: regex.Match[str]) -> bool:
    """It has backslashes, leads to a file, ends in a slash or is called a place, unlike "he/she/they"."""
    if "\\" in path[0]:
        return True
    if path["file"] and (path["folders"] or " " not in path["file"]):
        return True
    return bool(path["folders"] and (not path["last"] or LOCATED.search(path.string, 0, path.start())))


def folders_of(path: regex.Match[str]) -> Span:
    if path["file"]:
        return Span(path.start(), path.start("file"), "")
    end = path.start() + len(path[0].rstrip(".,;!)'`"))
    return Span(path.start(), run_on(path.string, end, WORD_AFTER), "folder")


def run_on(text: str, place: int, neighbour: regex.Pattern[str]) -> int:
    """`place`, moved over the neighbouring words as far as punctuation, or a word that belongs to the sentence."""
    words, backwards = set(text.lower().split()), neighbour is WORD_BEFORE
    stops = max(function_words(), key=lambda one: len(one & words))  # those of the text's language
    for _ in range(MOST_WORDS):
        word = neighbour.search(text, 0, place) if backwards else neighbour.match(text, place)
        if not word or word[0].strip().lower() in stops:
            break
        place = word.start() if backwards else word.end()
    return place


@cache
def function_words() -> list[frozenset[str]]:
    lists = ((POINTERS, one.common, one.stop, one.keep, one.us, one.them) for one in languages().values())
    return [frozenset(" ".join(words).split()) for words in lists]
