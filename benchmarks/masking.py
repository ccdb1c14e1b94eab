"""What the report's masking misses and takes in real text, and how well its quotes leave out menus.

python benchmarks/masking.py CORPORA
"""

import gzip
import json
import random
import sys
from collections import Counter
from pathlib import Path

import phonenumbers

from ingroup.readers import Fields, read_all
from ingroup.review.report.masking import mask_pieces
from ingroup.review.report.menus import lines_of, without_menus

CORPORA = {  # each with a country whose numbers its readers write
    "ar_news": "EG",
    "he_abuse": "IL",
    "zh_abuse": "CN",
    "ru_topics": "RU",
    "fr_abuse": "FR",
    "parler": "US",
}
TRIALS = 500
HANDLES = [
    *("@{}", "＠{}", "t.me/{}", "https://t.me/+{}", "tg://resolve?domain={}", "patreon.com/{}", "discord.gg/{}"),
    *("www.facebook.com/groups/{}", "@{}@dials.example", "https://dials.example/@{}", "https%3A%2F%2Fx.com%2F{}"),
    *("https://web.archive.org/web/20240621120000/https://vk.com/{}", "{}@league.example"),
    "unlisted.example/{}",
]


def texts(path: Path) -> list[str]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line)["text"][:1500] for line in lines]


def phone(region: str, draw: random.Random) -> str:
    """The library's example, with other last digits."""
    number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
    number.national_number += draw.randrange(1000) - number.national_number % 1000
    written = phonenumbers.format_number(number, draw.choice([0, 1, 2, 2]))
    return written.translate(
        str.maketrans("0123456789", draw.choice(["0123456789", "٠١٢٣٤٥٦٧٨٩", "０１２３４５６７８９"]))
    )


def other_number(draw: random.Random) -> str:
    amount = f"{draw.randrange(10**4, 10**6) * 10 ** draw.randrange(2, 5):,}".replace(",", draw.choice(" .,"))
    moment = (
        f"20{draw.randrange(10, 27)}{draw.randrange(1, 13):02}{draw.randrange(1, 29):02}{draw.randrange(10, 24)}0512"
    )
    thread, post = draw.randrange(10**8, 5 * 10**8), draw.randrange(10**9, 10**19)
    return draw.choice(
        [
            amount,
            moment,
            f">>{thread}",
            str(thread),
            str(post),
            f"a.example/t/{post // 10**9}",
            str(draw.randrange(12 * 10**8, 18 * 10**8)),
        ]
    )


def hidden(text: str, planted: str, draw: random.Random, gap: str) -> tuple[str, int]:
    """What is left of a string put after a word of the text, and how many of the text's own letters went with it."""
    ends = [
        at
        for at in range(1, len(text) + 1)
        if text[at - 1].isalpha() and (text[at - 1] > "\u3000" or not text[at : at + 1].isalpha())
    ]
    at = draw.choice(ends or [0])
    head = text[:at] + (gap or " " * text[at - 1 : at].isascii())
    whole = head + planted + ("" if text[at : at + 1] > "\u3000" else " ") + text[at:]
    spans = [range(one["start"], one["end"]) for one in mask_pieces(whole, len(head), len(head) + len(planted))]
    own = range(len(head), len(head) + len(planted))
    covered = {place for span in spans if span.start < own.stop and span.stop > own.start for place in span}
    return "".join(whole[place] for place in own if place not in covered), sum(
        whole[place].isalpha() for place in covered - set(own)
    )


def masking(corpora: Path) -> None:
    print(f"Of {TRIALS} each: handles leaked, phone numbers leaked, other numbers masked, masks that took letters")
    for name, region in CORPORA.items():
        draw, found, counts = random.Random(1), texts(corpora / f"{name}.jsonl.gz"), Counter()
        for text in draw.sample(found, TRIALS):
            left, taken = hidden(text, draw.choice(HANDLES).format("dialkeeper"), draw, "")
            counts.update(handles="keeper" in left, letters=taken > 0)
            counts["phones"] += any(map(str.isdigit, hidden(text, phone(region, draw), draw, " ")[0]))
            counts["numbers"] += hidden(text, number := other_number(draw), draw, " ")[0] != number
        print(f"{name:10}", *(f"{counts[key]:4}" for key in ("handles", "phones", "numbers", "letters")))


def left_out(text: str, sections: bytes | None) -> set[int]:
    """Where each such line starts."""
    starts = {line.start for line in lines_of(text, None, 0, len(text))}
    return starts - {line.start for line in without_menus(text, sections, [], 0, len(text))}


def menus(corpora: Path) -> None:
    """Whole pages as passages, with their markup and without. A line that is only a link stands for a menu's."""
    counts, pages = Counter(), read_all([str(corpora / "pages.warc.gz")], Fields())[0].drop_nulls("text")
    for text, sections in pages["text", "sections"].rows():
        marked, bare = left_out(text, sections), left_out(text, None)
        for line in lines_of(text, sections, 0, len(text)):
            kind = "Links" if line.is_link else "Other lines"
            counts.update({kind: 1, (kind, "marked"): line.start in marked, (kind, "bare"): line.start in bare})
    for kind in ("Links", "Other lines"):
        print(f"{kind} left out: {counts[kind, 'marked']:,} of {counts[kind]:,}; unmarked, {counts[kind, 'bare']:,}")
    cut = [bool(left_out(text, None)) for name in CORPORA for text in texts(corpora / f"{name}.jsonl.gz")]
    print(f"Posts and articles that lose a line: {sum(cut):,} of {len(cut):,}")


if __name__ == "__main__":
    masking(Path(sys.argv[1]))
    menus(Path(sys.argv[1]))
