"""Which field of a row fills which column of a document."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from ingroup.documents import DOCUMENT, TARGETS, SkipReason
from ingroup.errors import IngroupError
from ingroup.readers.encodings import codec_named

PLAIN = ("id", "text", "html", "title", "url", "site", "date", "lang")
REDDIT = ("subreddit", "permalink", "created_utc", "crosspost_parent")
DISCORD = ("authorid", "author")
TWARC = ("referenced_tweets.retweeted.id", "author_id", "author.username", "created_at")
TRAINING = (*TARGETS, "fold", "split")
TEXTS = ("text", "html", "body", "selftext")
OTHER_TEXTS = ("content", "message", "full_text", "tweet", "comment", "post")
ROW_LISTS = ("messages", "data", "posts", "items", "records", "rows", "results", "documents")  # that wrap rows in JSON
OWN = frozenset({"source", "sections", "reason", "forwarded"})  # a batch's columns that no field of the input fills
PASSTHROUGH = "keep:"  # before the name of a passthrough field, so that it is not taken for a column of the document

# The fields of a flat row that a reader made from a nested one, each under its key.
INTERNAL = {key: f"ingroup:{key}" for key in ("shown", "markup", "sections", "forwarded", "reason")}
SHOWN, MARKUP, SECTIONS, FORWARDED, SKIPPED = INTERNAL.values()
NOT_ONE_TEXT = f"{SkipReason.BROKEN_ROW}: its text is a list or an object"


class NoText(IngroupError):
    """No column is plainly the text."""


@dataclass(frozen=True)
class Fields:
    """What to read from each row."""

    text: str | None = None  # the field that holds the text, if it has an unusual name
    keep: tuple[str, ...] = ()  # other fields to carry along
    targets: bool = False  # whether to read labels, ratings, `fold` and `split`
    encoding: str | None = None  # of every text file and page, in place of what is declared or guessed
    file_site: str | None = None  # the site that the file's path tells, for a platform's posts that name none
    reads_posts: ClassVar[bool] = True  # whether posts are read by their layouts, and texts as they were shown
    requires_kept: ClassVar[bool] = True  # if not, a field to keep may be absent, and is always read as a string

    def __post_init__(self) -> None:
        if self.encoding is not None:
            codec_named(self.encoding)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """Those of the named fields that may be paths into a nested row."""
        return tuple(name for name in (self.text, *self.keep) if name and ("." in name or "[" in name))

    @cached_property
    def extra(self) -> list[str]:
        """The passthrough fields that a batch would not have anyway."""
        present = (*DOCUMENT.keys() - OWN, *(TRAINING if self.targets else ()))
        return [name for name in dict.fromkeys(self.keep) if name not in present]

    def field_map(self, names: Iterable[str], where: str) -> dict[str, str]:
        """For each key, such as `text` or `url`, the name of the field that holds it."""
        names = list(names)
        spelled = {tidy(name): name for name in reversed(names)} | {name: name for name in names}
        platform = [name for group in (REDDIT, DISCORD, TWARC) if group[0] in spelled for name in group]
        wanted = (*PLAIN, *TEXTS, *platform, *(TRAINING if self.targets else ()))
        field_map = {key: spelled[key] for key in wanted if key in spelled}
        held = ((name, spelled.get(name, spelled.get(tidy(name)))) for name in self.extra)
        field_map |= {PASSTHROUGH + name: found for name, found in held if found}
        alike = [name for name in names if tidy(name) == tidy(self.text or "text")]
        if len(alike) > len(set(alike)):
            raise IngroupError(f"{where} has more than one column {alike[0]!r}. Rename those that are not the text.")
        if self.text is None and any(key in field_map for key in TEXTS):
            return field_map
        choices = [self.text if self.text in spelled else tidy(self.text)] if self.text else OTHER_TEXTS
        if len(texts := [spelled[name] for name in choices if name in spelled]) != 1:
            if SHOWN in spelled:  # flat rows have their text already
                return field_map
            lack = f"has no field {self.text!r}" if self.text else "has no field that is plainly the text"
            listed = ", ".join(repr(name[:40]) for name in names[:40] if name not in INTERNAL.values())
            raise NoText(f"{where} {lack}. Its fields are: {listed}. Name the one to read with --text-field.")
        others = {
            key: name for key, name in field_map.items() if key not in TEXTS and (key, name) != ("title", texts[0])
        }
        return others | {"html" if "html" in tidy(texts[0]) else "text": texts[0]}

    def possible_field_map(self, names: Iterable[str], where: str) -> dict[str, str]:
        """The same for the first rows of a file whose later rows may bring more fields."""
        names = list(names)
        field_map = self.field_map(names or [self.text or "text"], where)
        late = [*PLAIN, *TEXTS, *REDDIT, *(TRAINING if self.targets else ())]
        late = [name for name in late if not (self.text and name in (*TEXTS, self.text))]
        return {name: name for name in late} | {PASSTHROUGH + name: name for name in self.extra} | field_map


@dataclass(frozen=True)
class StoredFields(Fields):
    """Reads each text as it is stored, which is how the results of earlier releases have it."""

    reads_posts = False


def tidy(name: str) -> str:
    """A field's name without the differences that a spreadsheet's author does not see."""
    return "_".join(name.replace("\ufeff", "").lower().split())


def passthrough_column(name: str) -> str:
    """The column in which a batch carries a passthrough field."""
    return f"input_{name}" if name in OWN else name
