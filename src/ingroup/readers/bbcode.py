"""The tags in which forums store their posts. Their names would count as words, and water down what a post says."""

import re

INLINE = "b|i|u|s|strike|sub|sup|color|colour|size|font|highlight|url|email|user"
BLOCKS = "center|left|right|indent|list|spoiler|code"
VALUE = r"(?:[=: ][^\[\]\n]*)?"  # as in [url=...], and phpBB's [b:1x2y]
CLOSING_TAG = r"\[/[A-Za-z]+[\]:]"
STYLE = re.compile(rf"\[(/?)(?:({INLINE})|({BLOCKS})){VALUE}\]", re.IGNORECASE)
MEDIA = re.compile(rf"\[(img|attach|media|video|youtube){VALUE}\][^\[\]]*\[/\1{VALUE}\]", re.IGNORECASE)
QUOTE = re.compile(rf"\[(/?)quote{VALUE}\]", re.IGNORECASE)


def without_styles(text: str) -> str:
    """Only a tag that is closed somewhere counts, so `a[i]` and `[left blank]` stay."""
    closed = {(tag[2] or tag[3]).lower() for tag in STYLE.finditer(text) if tag[1]}

    def shown(tag: re.Match[str]) -> str:
        return tag[0] if (tag[2] or tag[3]).lower() not in closed else "" if tag[2] else "\n"

    return STYLE.sub(shown, MEDIA.sub(" ", text))


def quote_tags(text: str) -> list[re.Match[str]]:
    """Those that have a partner."""
    opened: list[re.Match[str]] = []
    paired: list[re.Match[str]] = []
    for tag in QUOTE.finditer(text):
        if not tag[1]:
            opened.append(tag)
        elif opened:
            paired += opened.pop(), tag
    return paired


def with_quote_boxes(html: str) -> str:
    boxes = {tag.start(): "</blockquote>" if tag[1] else "<blockquote class=quote>" for tag in quote_tags(html)}
    return QUOTE.sub(lambda tag: boxes.get(tag.start(), tag[0]), html)
