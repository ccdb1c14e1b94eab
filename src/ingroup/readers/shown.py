"""A text field as its reader saw it, if it was stored as HTML or BBCode, with entities, or as UTF-8 encoded twice."""

import importlib
import re
from contextlib import suppress
from functools import cache
from html import escape
from typing import Any

import polars as pl

from ingroup.readers.bbcode import CLOSING_TAG, quote_tags, with_quote_boxes, without_styles

FEW_BYTES = 1 << 16  # are not worth loading compiled code for
TRAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"  # a later byte of a character, read as Latin-1 or Windows-1252
TWICE_ENCODED = re.compile(f"[Â-ß]{TRAIL}|[à-ô]{TRAIL}{TRAIL}")
CONTROL = re.compile("[\x80-\x9f]")  # a later byte that no one writes
LOOK_ALIKE = re.compile(r"(?:(?<=[A-Z]{2})Ã|[ÉÊÍÓÚß])[“”’»…](?!\w)")  # as in “IRMÃ” or „Fuß“
# Python and polars read this pattern alike.
STORED = re.compile(rf"&#?[0-9A-Za-z]+;|</|<[bB][rR]|<[pP]>|{CLOSING_TAG}|{TWICE_ENCODED.pattern}")

BLOCKS = "p|div|blockquote|h[1-6]|[uod]l|li|pre|table|article|section|figure|aside|center|details"
INLINE = (
    "a|span|q|b|i|u|s|em|strong|del|ins|code|sub|sup|small|font|cite|img|br|wbr|hr|figcaption|t[rdh]|tbody|thead|d[dt]"
    "|abbr|big|mark|strike|tt|time|summary|header|footer|picture|source|video|audio"
)
PAGE = re.compile(rf"\s*<(?:!doctype html|!--|(?:html|body|{BLOCKS})[\s>])", re.IGNORECASE)
STRUCTURE = re.compile(rf"<(?:/(?:{BLOCKS}|a|span|q)>|(?<=[^\s(]<)(?:br|p)>|(?:br|p)>[^\s.,)]|br ?/>)", re.IGNORECASE)
EMPHASIS = re.compile(r"<(b|i|u|s|em|strong)>[^<]*</\1>", re.IGNORECASE)
ATTRIBUTES = r"(?:\s+(?:(?:async|controls|download|expandable|open)\s*)?(?:[\w:-]+\s*=[^<>]*)?)?/?"
# A tag between backticks, or a < that opens no tag of running text and would take words with it. `<3` takes none.
NO_MARKUP = re.compile(rf"`[^`\n]*<|<(?=[a-z/!?])(?!/?(?:{BLOCKS}|{INLINE}){ATTRIBUTES}>)", re.IGNORECASE)
HIDING = ("script", "style", "template", "svg", "title", "textarea", "iframe")  # unclosed, each takes all after it
LINE_TAG = re.compile(r"<(?:br|p|div|li)\b", re.IGNORECASE)


@cache
def ftfy() -> Any:
    """Imported when a text first needs it."""
    return importlib.import_module("ftfy")


def is_html(text: str) -> bool:
    """Whether it is markup throughout. Code, a tag that is only mentioned and `<i mean it>` are not."""
    if PAGE.match(text) and text.rstrip().endswith(">") and "</" in text:
        lower = text.lower()
        return not any(f"<{tag}>" in lower and f"</{tag}" not in lower for tag in HIDING)
    return (bool(STRUCTURE.search(text)) or "<" not in EMPHASIS.sub("", text)) and not NO_MARKUP.search(text)


def with_line_breaks(html: str) -> str:
    """A field that has no tags for its lines was shown with the line breaks that it has."""
    return html if LINE_TAG.search(html) else html.replace("\n", "<br>")


def unescaped(text: str) -> str:
    """Without entities. Only one that ends in a semicolon counts, so `?a=1&copy=2` stays."""
    return ftfy().fixes.unescape_html(text) if "&" in text else text


def repaired(text: str) -> str:
    """`café` for `cafÃ©`."""
    if text.isascii():
        return text
    if CONTROL.search(text):  # which leaves ftfy nothing to weigh, and it would take sixty times as long
        with suppress(UnicodeError):
            once = text.encode("latin-1").decode()
            return repaired(once) if "Ã" in text else once  # a text encoded three times has that letter
    if not TWICE_ENCODED.search(LOOK_ALIKE.sub("", text)):
        return text
    return str(ftfy().fix_encoding(text, restore_byte_a0=False, fix_c1_controls=False))


def as_shown(text: str) -> tuple[str, None] | tuple[None, str]:
    """Either the text that was shown, or the HTML to take it from."""
    text = repaired(without_styles(text) if "[/" in text else text)
    if not ("<" in text and is_html(text)):
        text = unescaped(text)
        if "[/" not in text or not quote_tags(text):
            return text, None
        text = escape(text, quote=False)
    return None, with_line_breaks(with_quote_boxes(text))


def stored_rows(texts: pl.Series) -> pl.Series:
    """The rows that `as_shown` may change. The pattern alone would add 7% to a scan of long texts."""
    if texts.estimated_size() < FEW_BYTES:
        return texts.str.contains(STORED.pattern).arg_true()
    from ingroup.readers.sieves import rows_with_markup

    rows = rows_with_markup(texts).arg_true()
    return rows.filter(texts.gather(rows).str.contains(STORED.pattern)) if len(rows) else rows


def shown_texts(texts: pl.Series) -> tuple[pl.Series, pl.Series | None]:
    """`as_shown` for a column. The second is None where no row is HTML."""
    if (rows := stored_rows(texts)).is_empty():
        return texts, None
    plain, html = zip(*map(as_shown, texts.gather(rows).to_list()), strict=True)
    pages = texts.clear(len(texts)).scatter(rows, pl.Series(html, dtype=pl.String)) if any(html) else None
    return texts.clone().scatter(rows, pl.Series(plain, dtype=pl.String)), pages


def shown_titles(titles: pl.Series) -> pl.Series:
    if (rows := stored_rows(titles)).is_empty():
        return titles
    return titles.clone().scatter(rows, [unescaped(repaired(title)) for title in titles.gather(rows).to_list()])
