"""Each platform's export is read with no options."""

import gzip
import io
import json
import sys
from struct import iter_unpack

import polars as pl
import pytest
from invented import prose, screen
from platforms import (
    ANN,
    BOARD,
    CHAT,
    COMMENT,
    EXPORTS,
    FACEBOOK,
    MASTODON,
    MOTHS,
    NO,
    NOON,
    OPENER,
    OUTBOX,
    PAGE,
    POSTS,
    SECONDS,
    SERVICE,
    STATUS,
    TWEET,
    UPDATE,
    VIEW,
    X_1,
    Row,
    chat_rows,
    expected,
    posts,
)

from ingroup.documents import Section
from ingroup.errors import IngroupError
from ingroup.readers import Fields, from_memory, one_document, read_all, site_of


def rows(batch):
    def quoted(row):
        sections = iter_unpack("=3i", row["sections"] or b"")
        return "|".join(row["text"].encode()[a:b].decode() for a, b, kind in sections if kind == Section.QUOTE)

    return [
        Row(
            *(row["text"], None if row["id"] == row["source"] else row["id"], row["site"], row["date"]),
            *(quoted(row), row["forwarded"], row["reason"]),
        )
        for row in batch.iter_rows(named=True)
    ]


def as_lines(values):
    return "".join(json.dumps(value) + "\n" for value in values)


@pytest.mark.parametrize("name", POSTS)
def test_posts_read_alike_in_every_form(read, monkeypatch, name):
    given, wanted = posts(POSTS[name]), expected(POSTS[name])
    assert rows(read("a.jsonl", as_lines(given))) == wanted
    assert rows(read("a.json", json.dumps(given, indent=1))) == wanted
    assert rows(from_memory(given, Fields())) == wanted
    assert [rows(pl.DataFrame([one_document(post)]))[0] for post in given] == wanted
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(as_lines(given).encode()))))
    assert rows(read_all(["-"], Fields())[0]) == wanted


@pytest.mark.parametrize("name", ["Reddit", "X 1.1", "Mastodon", "Bluesky feed", "Jetstream", "4chan"])
def test_posts_in_parquet(tmp_path, name):
    pl.read_ndjson(as_lines(posts(POSTS[name])).encode()).write_parquet(path := tmp_path / "a.parquet")
    assert rows(read_all([str(path)], Fields())[0]) == expected(POSTS[name])


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_read_alike_however_they_were_saved_or_cut(read, cut_finely, name):
    export, wanted = EXPORTS[name]
    whole = read("a.json", json.dumps(export, indent=1, ensure_ascii=False))
    assert rows(whole) == wanted
    assert read("a.json", json.dumps(export)).equals(whole)
    assert sorted(map(repr, rows(read("a.json", json.dumps(export, sort_keys=True))))) == sorted(map(repr, wanted))
    assert rows(read("a.jsonl", as_lines([export] * 2))) == wanted * 2
    assert rows(read("a.json", json.dumps([export] * 2))) == wanted * 2
    cut_finely(7)
    assert read("a.json", json.dumps(export)).equals(whole)


def test_a_post_is_read_the_same_far_into_a_file_of_plain_rows(read):
    pairs = [pair for pairs in POSTS.values() for pair in pairs]
    plain = [{"text": "an ordinary row of words"}] * 40_000
    batch = read("a.jsonl", as_lines([*plain, *posts(pairs), *plain[:50]]))
    assert rows(batch[40_000:-50]) == expected(pairs)
    assert rows(from_memory([*plain[:2], OPENER], Fields())[2:]) == expected(BOARD)[:1]
    assert batch["source"].to_list() == [f"a.jsonl:{line + 1}" for line in range(batch.height)]


def test_the_archive_of_an_account_on_x(write):
    tweets = [{"tweet": {"id_str": "9", "full_text": "RT @bo: a &amp; b", "created_at": TWEET["created_at"]}}]
    write("data/tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=2)}")
    write("data/note-tweet.js", 'window.YTD.note_tweet.part0 = [{"noteTweet":{"noteTweetId":1,"core":{"text":"all"}}}]')
    write("data/block.js", 'window.YTD.block.part0 = [{"blocking": {}}]')
    assert read_all(["data"], Fields())[0]["site"].null_count() == 3
    write("data/account.js", 'window.YTD.account.part0 = [{"account": {"username" : "Ann"}}]')
    assert rows(read_all(["data"], Fields())[0]) == [
        *[Row(None, reason="not a page: .js")] * 2,
        Row("all", "1", "x.com/ann"),
        Row("RT @bo: a & b", "9", "x.com/ann", NOON, forwarded=True),
    ]


@pytest.mark.parametrize(
    ("path", "site"),
    [
        *[(path, "boards.4chan.org/po") for path in ("po/thread/1.json", "po/catalog.json", "po_1.json")],
        ("4chan/out/1/1.json", "boards.4chan.org/out"),
        *[(path, None) for path in ("out/1.json", "data/1.json", "po/notes/1.json")],
    ],
)
def test_a_thread_is_on_the_board_that_its_path_names(write, path, site):
    write(path, json.dumps({"posts": [OPENER, OPENER | {"board": "an"}, {"text": "not from there"}]}))
    assert read_all([path], Fields())[0]["site"].to_list()[-3:] == [site, "boards.4chan.org/an", None]


def test_a_whole_download_is_read_past_its_files_with_no_posts(write):
    folder, no_text = "instagram-Ann.B-2024-01-02-x1", Row(None, reason="not a page: .json with no text field")
    write(f"{folder}/ads/seen.json", json.dumps([{"label_values": [], "fbid": "1"}]))
    with pytest.raises(IngroupError, match="--text-field"):
        read_all([folder], Fields())
    write(f"{folder}/content/posts_1.json", json.dumps([{"media": [{"creation_timestamp": SECONDS, "title": "a"}]}]))
    assert rows(read_all([folder], Fields())[0]) == [no_text, Row("a", None, "instagram.com/ann.b", NOON)]
    write("archive/actor.json", json.dumps({"type": "Person", "summary": "<p>a</p>"}))
    write("archive/likes.json", json.dumps({"type": "OrderedCollection", "orderedItems": ["https://m.example/1"]}))
    write("archive/outbox.json", json.dumps({"orderedItems": posts(OUTBOX)}))
    assert rows(read_all(["archive"], Fields())[0]) == [no_text, Row(None, reason=SERVICE), *expected(OUTBOX)]


def test_a_poll_is_read_by_its_question():
    message = {"id": 1, "date_unixtime": "1", "text": "", "poll": {"question": "Lamps?"}, "text_entities": []}
    assert one_document(message)["text"] == "Lamps?"


def test_twarc_as_a_table(read):
    header = "id,referenced_tweets.retweeted.id,author_id,created_at,text,author.username"
    assert rows(read("a.csv", f"{header}\n1,9,4,{NOON},a &amp; b,Ann\n2,,4,,own,\n")) == [
        Row("a & b", "1", "x.com/ann", NOON, forwarded=True),
        Row("own", "2", site_of("https://x.com/i/user/4")),
    ]
    assert rows(read("b.csv", "id,author_id,text\n1,4,a\n")) == [Row("a", "1")]


def test_tables_from_discord_and_reddit(read):
    content = f'AuthorID,Author,Date,Content,Attachments,Reactions\n"1","ann","{NOON}","a","",""\n'
    assert rows(read("Lamps - general [2] (after 2020-01-02) [part 2].csv", content)) == [
        Row("a", None, "Lamps - general [2]", NOON)
    ]
    content = f"id,subreddit,created_utc,body\nc,r/Moths,{SECONDS}.0,&gt; a\nd,,,[deleted]\n"
    assert rows(read("a.csv", content)) == [Row("> a", "c", MOTHS, NOON), Row(None, "d", reason="deleted")]


@pytest.mark.parametrize(
    ("post", "url"),
    [
        (COMMENT, "https://old.reddit.com/r/moths/comments/1/a/"),
        (COMMENT | {"subreddit": "u_Ann"}, "https://www.reddit.com/user/ann/"),
        (X_1[0][0], "https://mobile.twitter.com/ANN/status/1"),
        (MASTODON[0][0], "https://m.example/@pat/1"),
        (OUTBOX[0][0], "https://m.example/@pat/1"),
        (VIEW, "https://bsky.app/profile/ann.example/post/1"),
        (OPENER | {"board": "po"}, "https://boards.4channel.org/po/thread/1"),
    ],
)
def test_a_dump_and_a_url_have_one_site(post, url):
    assert one_document(post)["site"] == site_of(url)


def test_a_post_gets_its_address():
    found = [COMMENT | {"permalink": "/r/moths/1"}, X_1[0][0], VIEW]
    assert from_memory(found, Fields())["url"].to_list() == [
        "https://www.reddit.com/r/moths/1",
        "https://x.com/Ann/status/9",
        "https://bsky.app/profile/did:plc:a/post/3k",
    ]


def test_what_a_user_added_to_a_post_is_read(read):
    batch = read(
        "a.jsonl", as_lines([X_1[1][0] | {"site": "mine", "label": "moth", "n": 2}]), targets=True, keep=("n",)
    )
    assert batch.select("text", "site", "label", "n").rows() == [("all & more", "mine", "moth", 2)]


def test_fields_are_kept_from_a_post_or_from_what_holds_it(read):
    assert read("a.json", json.dumps(CHAT), keep=("from", "name")).select("from", "name").row(1) == ("Ann", "Moths")
    assert read("a.json", json.dumps(PAGE), keep=("author.username",))["author.username"][0] == "Ann"


def test_keeping_a_field_changes_no_text(read):
    pairs = [*FACEBOOK, *MASTODON]
    batch = read("a.jsonl", as_lines(posts(pairs)), keep=("title", "content"))
    assert rows(batch) == expected(pairs)
    assert batch["title"][0] == UPDATE["title"]


def test_posts_that_went_through_a_table(read):
    saved = [
        {"date_unixtime": SECONDS, "text": "a", "forwarded_from": None},
        {"id_str": "1", "text": "b", "retweeted_status": False},
        {"edit_history_tweet_ids": ["1"], "body": "c"},
    ]
    assert read("a.jsonl", as_lines(saved)).select("text", "forwarded").rows() == [(text, False) for text in "abc"]


def test_no_input_sets_the_fields_of_a_flat_row(read):
    row = {"text": "a", "ingroup:shown": "b", "ingroup:sections": "not hex", "ingroup:forwarded": True}
    assert rows(read("a.json", json.dumps([row]))) == rows(from_memory([row], Fields())) == [Row("a")]
    assert rows(read("a.jsonl", as_lines([row, row]) + "{"))[:2] == [Row("a")] * 2


@pytest.mark.parametrize("key", ["data", "other"])
def test_any_depth_of_nesting_gives_a_row(read, key):
    items = [f'{{"{key}":' * depth + "1" + "}" * depth for depth in range(100, 1100, 3)]
    assert read("a.json", f'[{{"text": "a"}}, {",".join(items)}]').height == 1 + len(items)


def test_another_field_of_a_post_can_be_its_text(read):
    assert rows(read("a.jsonl", as_lines([X_1[1][0]]), text="user.screen_name")) == [Row("Ann", *ANN)]
    assert rows(read("a.json", json.dumps(CHAT), text="text")) == chat_rows("", "Moths (t.me/c/5)")


def test_a_page_that_is_cut_off_keeps_its_whole_posts(read):
    batch = read("a.json", json.dumps(PAGE).partition("RT @bo")[0])
    assert batch["text"].to_list() == ["all of it", NO, None]
    assert batch["reason"][-1].startswith("cut off")


def test_in_memory_a_document_is_one_post():
    assert from_memory([OPENER | {"last_replies": [OPENER]}], Fields()).height == 1
    with pytest.raises(IngroupError, match="holds 4 posts"):
        one_document(PAGE)


@pytest.mark.parametrize("odd", [None, 7, "a", [], [None, 1, [2]], {}, {"text": {"a": 1}}], ids=repr)
def test_a_value_of_the_wrong_type_anywhere_is_no_crash(read, odd):
    def altered(value):
        for key, item in (
            value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
        ):
            for new in (odd, *altered(item)):
                yield value | {key: new} if isinstance(value, dict) else [*value[:key], new, *value[key + 1 :]]

    values = [*(post for pairs in POSTS.values() for post in posts(pairs)), *(export for export, _ in EXPORTS.values())]
    lines = [{"text": "a"}, *(other for value in values for other in altered(value))]
    batch = read("a.jsonl", as_lines(lines))
    assert batch["source"].n_unique() == len(lines)
    assert not batch["text"].str.contains(r"""\{["']""").any()


@pytest.mark.parametrize(
    ("remark", "frames"),
    [
        *[(remark, False) for remark in ("", "🤮 !!", "@a @b #g https://a.example/b/c/d", f'"{NO}"')],
        *[(remark, False) for remark in ("'so true'", "‘so true’", "「あ」", "&gt; so\ntrue", "&quot;so true&quot;")],
        *[(remark, True) for remark in ("Vile.", "wtf", "@a no", f'"{NO}" Sure', NO)],
    ],
)
def test_whoever_quotes_a_post_is_not_flagged_for_it(remark, frames):
    theirs = prose("fervent", 12)
    tweet = TWEET | {"text": remark, "quoted_status": {"text": theirs}}
    status = STATUS | {"content": f"<p>{remark}</p>", "quote": {"content": f"<p>{theirs}</p>"}}
    *quoting, repost = screen().scan([tweet, status, TWEET | {"text": "RT…", "retweeted_status": {"text": theirs}}])
    assert [(bool(row["flagged"]), bool(row["quoted"])) for row in quoting] == [(False, frames)] * 2
    assert (repost["flagged"], repost["forwarded"]) == (True, True)
