"""Reading platforms' exports, made here from the same short posts.

    python benchmarks/exports.py CORPORA

Times are CPU seconds on one thread, without start-up. Linux or macOS.
"""

import gzip
import json
import sys
import tempfile
from html import escape
from pathlib import Path

from reading import read

POSTS = 100_000
REDDIT_FIELDS = """archived author author_flair_css_class author_flair_text author_flair_type author_fullname can_gild
collapsed collapsed_reason controversiality distinguished edited gilded is_submitter link_id locked no_follow parent_id
retrieved_on score send_replies stickied subreddit_id subreddit_type total_awards_received"""


def plain(number, text):
    return {"id": str(number), "text": text}


def reddit(number, text):
    return dict.fromkeys(REDDIT_FIELDS.split(), "t1_abcdef") | {
        "author_flair_richtext": [],
        "body": "[removed]" if number % 20 == 0 else "&gt; " * (number % 20 == 1) + text,
        "created_utc": 1_600_000_000 + number,
        "id": str(number),
        "permalink": f"/r/board{number % 500}/comments/abcdef/a_title/{number}/",
        "subreddit": f"board{number % 500}",
    }


def telegram(number, text):
    runs = [{"type": "plain", "text": text}, {"type": "link", "text": "https://a.example"}][: 1 + (number % 4 == 0)]
    sent = {"date": "2020-09-13T12:26:40", "date_unixtime": "1600000000", "from": "Ann", "from_id": "user1"}
    return {
        "id": number,
        "type": "message",
        **sent,
        "text": [text, runs[1]] if runs[1:] else text,
        "text_entities": runs,
    }


def tweet(number, text):
    user = {"id_str": str(number % 5000), "screen_name": f"user{number % 5000}", "description": "A few words " * 5}
    return {"id_str": str(number), "created_at": "Sun Sep 13 12:26:40 +0000 2020", "full_text": text, "user": user}


def status(number, text):
    account = {"acct": "ann", "url": f"https://m.example/@user{number % 5000}"}
    return {"id": str(number), "spoiler_text": "", "content": f"<p>{escape(text)}</p>", "account": account}


def main(corpora, folder):
    with gzip.open(corpora / "gab.jsonl.gz") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    print(f"| {POSTS:,} short posts | Reading |\n|---|---|")
    makers = {"JSON Lines": plain, "Reddit": reddit, "Telegram": telegram, "X": tweet, "Mastodon": status}
    for title, make in makers.items():
        rows = [make(number, texts[number % len(texts)]) for number in range(POSTS)]
        if make is telegram:
            chat = {"name": "Moths", "type": "public_channel", "id": 1, "messages": rows}
            content = json.dumps(chat, indent=1, ensure_ascii=False)
        else:
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (path := folder / "posts.json").write_text(content, "utf-8")
        print(f"| {title} | {read(path)[0]:.3f} s |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
