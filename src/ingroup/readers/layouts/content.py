"""A post's text as its reader saw it: its own words, then what it passes on, embeds and quotes."""

import re
from collections.abc import Callable
from html import escape
from struct import pack
from typing import Any

from ingroup.documents import Section
from ingroup.readers.fields import FORWARDED, MARKUP, NOT_ONE_TEXT, SECTIONS, SHOWN, SKIPPED
from ingroup.readers.layouts.table import EMBED_TEXTS, Layout
from ingroup.readers.paths import Getter, Record, getter, listed
from ingroup.readers.shown import repaired, unescaped, with_line_breaks
from ingroup.readers.values import as_text

Run = tuple[str, bool]  # a piece of the text, and whether it is quoted
BREAK = ("\n\n", False)
LINK = re.compile(r"https?://\S+")
# More than may be a quotation, so that a word which is left is surely the writer's.
NOT_OWN_WORDS = re.compile(
    r"""<(a|q|blockquote)\b.*?(?:</\1>|\Z) | <[^<>]*> | https?://\S+
    | (?:(?:^|(?<=>))[ \t]*(?:>|&gt;) | \[quote | original\ message).*
    | (?:["“”„«»‹›「『《〈‘‚] | (?<!\w)['’] | &(?:quot|\#39);) (?:.*["“”«»‹›」』》〉‘’'] | .*)
    | [@\#&]\S+""",
    re.DOTALL | re.MULTILINE | re.IGNORECASE | re.VERBOSE,
)
WORD = re.compile(r"[^\W\d_]")
DECODERS: dict[str, Callable[[str], str]] = {"escaped": unescaped, "twice encoded": repaired, "html": with_line_breaks}


class Content:
    def __init__(self, layout: Layout) -> None:
        parts = (layout.text, layout.title, layout.quoted, layout.embeds, layout.original)
        self.text, self.title, self.quoted, self.embeds, self.original = ([*map(getter, paths)] for paths in parts)
        self.decode, self.is_html = DECODERS.get(layout.written, str), layout.written == "html"
        self.has_parts = bool(self.title or self.quoted or self.embeds or self.original)
        self.has_runs = layout.written == "runs"

    def of(self, post: Record) -> Record:
        """The fields of a flat row that hold the text."""
        text = first(self.text, post)
        if isinstance(text, str) and not self.has_parts:
            return {SHOWN: self.decode(text)}
        if isinstance(text, dict) or (isinstance(text, list) and text is post.get("text") and not self.has_runs):
            return {SHOWN: None, SKIPPED: NOT_ONE_TEXT}
        runs = self.runs(post)
        row = {SHOWN: None, MARKUP: as_markup(runs)} if self.is_html else as_plain(runs)
        shares_link = self.embeds and isinstance(text, str) and LINK.fullmatch(text.strip()) and row[SHOWN] != text
        return row | {FORWARDED: True} if shares_link else row

    def runs(self, post: Record) -> list[Run]:
        own = self.own_runs(post)
        original = next(iter(listed(first(self.original, post))), None)
        if isinstance(original, dict) and (shown := self.with_attached(original, self.own_runs(original))):
            is_copy = not self.embeds  # elsewhere than on Discord, a repost's text is the original's, cut short
            return shown if is_copy else joined([own, shown])
        return self.with_attached(post, own)

    def with_attached(self, post: Record, own: list[Run]) -> list[Run]:
        """A quoted post and the preview of a link are quotations, unless the link is shared without a word.

        A model takes a quotation with no word around it for the writer's own, so there they are left out.
        """
        parts, theirs = [own], [self.own_runs(quoted) for quoted in listed(first(self.quoted, post))]
        remarks_on_link = self.embeds and LINK.search(text := text_of(own)) and LINK.sub("", text).strip()
        for embed in listed(first(self.embeds, post)):
            texts = [text for path in EMBED_TEXTS for text in listed(getter(path)(embed)) if isinstance(text, str)]
            is_preview = remarks_on_link and getter("url")(embed)
            (theirs if is_preview else parts).extend([(text, False)] for text in texts if text)
        if theirs and WORD.search(NOT_OWN_WORDS.sub(" ", text_of(own))):
            parts += [[(text, True) for text, _ in runs] for runs in theirs]
        return joined(parts)

    def own_runs(self, post: Any) -> list[Run]:
        title, text = first(self.title, post), first(self.text, post)
        if self.has_runs:
            return [*map(telegram_run, listed(text))]
        texts = [self.decode(str(one)) for one in listed(text) if not isinstance(one, dict | list)]
        if isinstance(title, str):
            texts.insert(0, escape(unescaped(title)))
        return joined([[(one, False)] for one in dict.fromkeys(texts) if one])


def first(getters: list[Getter], post: Any) -> Any:
    for get in getters:
        if value := get(post):
            return value
    return None


def telegram_run(run: Any) -> Run:
    text, quoted = (run.get("text"), run.get("type") == "blockquote") if isinstance(run, dict) else (run, False)
    return text if isinstance(text, str) else "", quoted


def text_of(runs: list[Run]) -> str:
    return "".join([text for text, _ in runs])


def joined(parts: list[list[Run]]) -> list[Run]:
    return [run for part in parts if part for run in (BREAK, *part)][1:]


def as_markup(runs: list[Run]) -> str:
    return "".join(f"<div><q>{html}</q></div>" if quoted else f"<div>{html}</div>" for html, quoted in runs)


def as_plain(runs: list[Run]) -> Record:
    if not any(quoted for _, quoted in runs):
        return {SHOWN: text_of(runs)}
    content, sections = bytearray(), b""
    for text, quoted in runs:
        start = len(content)
        content += (as_text(text) or "").encode()
        sections += pack("=3i", start, len(content), Section.QUOTE) if quoted and text else b""
    return {SHOWN: content.decode(), SECTIONS: sections.hex()}
