"""Each platform's posts and exports, in the shape that its docs or its source give, with the expected rows."""

from dataclasses import dataclass

NOON, SECONDS = "2020-09-13T12:26:40Z", 1_600_000_000
SERVICE, NO = "service message", "I could not agree with this less."


@dataclass
class Row:
    text: str | None
    id: str | None = None  # unless it is the source
    site: str | None = None
    date: str | None = None
    quoted: str = ""
    forwarded: bool = False
    reason: str | None = None


def twice(text):
    return text.encode().decode("latin-1")


RUNS = ["é ", {"type": "bold", "text": "lamp"}, "s\n", {"type": "blockquote", "text": "thëirs"}, "\nNo &gt;"]
MESSAGES = [
    {"id": 1, "type": "service", "title": "Moths", "text": ""},
    {"id": 2, "type": "message", "date_unixtime": str(SECONDS), "from": "Ann", "text": RUNS},
    {"id": 3, "type": "message", "date": "2020-01-02", "forwarded_from": None, "text": "passed on"},
]
CHAT = {"name": "Moths", "type": "public_channel", "id": 5, "messages": MESSAGES}


def chat_rows(prefix, site):
    return [
        Row(None, f"{prefix}1", site, reason=SERVICE),
        Row("é lamps\nthëirs\nNo &gt;", f"{prefix}2", site, NOON, "thëirs"),
        Row("passed on", f"{prefix}3", site, "2020-01-02", forwarded=True),
    ]


MOTHS = "reddit.com/r/moths"
COMMENT = {"id": "c", "subreddit": "Moths", "created_utc": SECONDS, "body": "&gt; a &amp; b\n\nNo &lt;3 &amp;gt;"}
COMMENT_ROW = Row("> a & b\n\nNo <3 &gt;", "c", MOTHS, NOON)
SUBMISSION = {"id": "s", "subreddit": "moths", "title": "Q &amp; A", "selftext": "more", "url": "https://a.example/"}
REDDIT = [
    (COMMENT, COMMENT_ROW),
    (SUBMISSION, Row("Q & A\nmore", "s", MOTHS)),
    (SUBMISSION | {"selftext": "[removed]"}, Row("Q & A", "s", MOTHS)),
    (SUBMISSION | {"selftext": "[deleted]", "title": "[deleted by user]"}, Row(None, "s", MOTHS, reason="deleted")),
    (COMMENT | {"body": "[removed]"}, Row(None, "c", MOTHS, NOON, reason="deleted")),
    (COMMENT | {"body": "a&amp;nbsp;b\n\n&amp;#x200B;"}, Row("a\xa0b\n\n\u200b", "c", MOTHS, NOON)),
    (COMMENT | {"body": "[1] is [deleted]"}, Row("[1] is [deleted]", "c", MOTHS, NOON)),
    (
        SUBMISSION | {"selftext": "", "crosspost_parent_list": [{"selftext": "theirs"}]},
        Row("Q & A\ntheirs", "s", MOTHS, forwarded=True),
    ),
]


def listing(*things):
    return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in things]}}


def discord(**fields):
    return {"id": "7", "type": "Default", "timestamp": NOON, "content": "", "embeds": []} | fields


GENERAL = ("7", "Lamps #general (discord.com/channels/1/2)", NOON)
CARD = {"title": "News", "url": "https://a.example/", "description": "card", "fields": [{"name": "k", "value": "v"}]}
DISCORD = [
    (discord(content="<p>a</p> &gt;"), Row("<p>a</p> &gt;", *GENERAL)),
    (discord(embeds=[CARD]), Row("News\n\ncard\n\nk\n\nv", *GENERAL)),
    (
        discord(content=f"{NO} https://a.example/", embeds=[CARD | {"fields": []}]),
        Row(f"{NO} https://a.example/\n\nNews\n\ncard", *GENERAL, "News|card"),
    ),
    (
        discord(forwardedMessage={"content": "theirs", "embeds": [{"description": "card"}]}),
        Row("theirs\n\ncard", *GENERAL, forwarded=True),
    ),
    (discord(content="🤮 https://a.example/", embeds=[CARD]), Row("🤮 https://a.example/", *GENERAL)),
    (
        discord(content=CARD["url"], embeds=[CARD | {"fields": []}]),
        Row("https://a.example/\n\nNews\n\ncard", *GENERAL, forwarded=True),
    ),
    (discord(type="GuildMemberJoin", content="Joined the server."), Row(None, *GENERAL, reason=SERVICE)),
]

ANN = ("9", "x.com/ann", NOON)
TWEET = {"id": 9, "id_str": "9", "created_at": "Sun Sep 13 12:26:40 +0000 2020", "user": {"screen_name": "Ann"}}
LONG = {"text": "all…", "extended_tweet": {"full_text": "all &amp; more"}, "user": {"screen_name": "bo"}}
X_1 = [
    (TWEET | {"full_text": "&gt; a <br/>"}, Row("> a <br/>", *ANN)),
    (LONG | TWEET, Row("all & more", *ANN)),
    (TWEET | {"text": "RT @bo: al…", "retweeted_status": LONG}, Row("all & more", *ANN, forwarded=True)),
    (TWEET | {"text": NO, "quoted_status": LONG}, Row(f"{NO}\n\nall & more", *ANN, "all & more")),
    ({"delete": {"status": {"id": 1}}}, Row(None, reason="deleted")),
]
TWEET_2 = {"id": "9", "author_id": "1", "created_at": NOON, "edit_history_tweet_ids": ["9"]}
NOTE = {"id": "20", "text": "all…", "note_tweet": {"text": "all of it"}}
QUOTING = {"text": NO, "referenced_tweets": [{"type": "replied_to", "id": "21"}, {"type": "quoted", "id": "20"}]}
PAGE = {
    "data": [
        NOTE | TWEET_2,
        TWEET_2 | QUOTING,
        TWEET_2 | {"text": "RT @bo: N…", "referenced_tweets": [{"type": "retweeted", "id": "21"}]},
        TWEET_2 | {"text": "RT @bo: gone", "author_id": "2", "referenced_tweets": [{"type": "retweeted", "id": "0"}]},
    ],
    "includes": {"users": [{"id": "1", "username": "Ann"}], "tweets": [NOTE, {"id": "21"} | QUOTING]},
    "meta": {"result_count": 4},
}
PAGE_ROWS = [
    Row("all of it", *ANN),
    Row(f"{NO}\n\nall of it", *ANN, "all of it"),
    Row(f"{NO}\n\nall of it", *ANN, "all of it", forwarded=True),
    Row("RT @bo: gone", "9", "x.com/i/user/2", NOON, forwarded=True),
]
TWARC = TWEET_2 | {"author": {"username": "ann"}, "text": "RT…", "referenced_tweets": [NOTE | {"type": "retweeted"}]}

PAT = ("4", "m.example/@pat", NOON)
STATUS = {
    "id": "4",
    "created_at": NOON,
    "spoiler_text": "",
    "account": {"acct": "pat", "url": "https://m.example/@pat"},
}
THEIRS = {"content": "<p>theirs</p>", "url": "https://other.example/@bo/1"}
MASTODON = [
    (STATUS | {"content": "<p>a &lt;b&gt;</p><p>c</p>", "spoiler_text": "1 < 2"}, Row("1 < 2\na <b>\nc", *PAT)),
    (STATUS | {"content": "<blockquote><p>theirs</p></blockquote><p>No</p>"}, Row("theirs\nNo", *PAT, "theirs")),
    (STATUS | {"content": "", "reblog": THEIRS}, Row("theirs", *PAT, forwarded=True)),
    (STATUS | {"content": f"<p>{NO}</p>", "quote": {"quoted_status": THEIRS}}, Row(f"{NO}\ntheirs", *PAT, "theirs")),
]
ACTIVITY = {"id": "4", "actor": "https://m.example/users/pat", "published": NOON}
OUTBOX = [
    (ACTIVITY | {"type": "Create", "object": {"summary": "CW", "content": "<p>a</p>"}}, Row("CW\na", *PAT)),
    (ACTIVITY | {"type": "Announce", "object": THEIRS["url"]}, Row("", *PAT, forwarded=True)),
]

URI = "at://did:plc:a/app.bsky.feed.post/3k"
RECORD = {"$type": "app.bsky.feed.post", "text": "a &gt;", "createdAt": NOON}
VIEW = {"uri": URI, "author": {"did": "did:plc:a", "handle": "ann.example"}, "record": RECORD}
SKY, DID = (URI, "bsky.app/profile/ann.example", NOON), (URI, "bsky.app/profile/did:plc:a", NOON)
EMBEDDED = {"record": {"value": {"text": "theirs"}}}
REPOST = {"$type": "app.bsky.feed.defs#reasonRepost", "by": {"handle": "bo.example"}}
FEED = [
    ({"post": VIEW, "reply": {"parent": VIEW}}, Row("a &gt;", *SKY)),
    ({"post": VIEW | {"author": {"handle": "handle.invalid"}}}, Row("a &gt;", *DID)),
    (
        {"post": VIEW | {"record": {"text": NO, "createdAt": NOON}, "embed": EMBEDDED}},
        Row(f"{NO}\n\ntheirs", *SKY, "theirs"),
    ),
    (
        {"post": VIEW | {"record": {"text": NO, "createdAt": NOON}, "embed": {"record": EMBEDDED}}},
        Row(f"{NO}\n\ntheirs", *SKY, "theirs"),
    ),
    ({"post": VIEW, "reason": REPOST}, Row("a &gt;", URI, "bsky.app/profile/bo.example", NOON, forwarded=True)),
]
EVENT = {"did": "did:plc:a", "time_us": SECONDS * 10**6}
COMMIT = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "3k"}
JETSTREAM = [
    (EVENT | {"identity": {"seq": 1}}, Row(None, None, *DID[1:], reason=SERVICE)),
    (EVENT | {"commit": COMMIT | {"record": RECORD}}, Row("a &gt;", *DID)),
    (EVENT | {"commit": COMMIT | {"operation": "delete"}}, Row(None, *DID, reason="deleted")),
    (
        EVENT | {"commit": COMMIT | {"collection": "app.bsky.feed.like"}},
        Row(None, URI.replace("post", "like"), *DID[1:], reason=SERVICE),
    ),
]

OPENER = {"no": 1, "resto": 0, "time": SECONDS, "id": "poster", "sub": "Q &amp; A", "com": "it&#039;s lo<wbr>ng<br>b"}
BOARD = [(OPENER, Row("Q & A\nit's long\nb", "1", date=NOON)), ({"no": 2, "resto": 1}, Row("", "2"))]

THREAD = "Zoë (inbox/zoe_1)"
SENT = {"sender_name": "Ann", "timestamp_ms": SECONDS * 1000}
MESSENGER = [
    (SENT | {"content": twice("лампа 🦋")}, Row("лампа 🦋", None, THREAD, NOON)),
    (SENT | {"content": NO, "share": {"share_text": twice("é")}}, Row(f"{NO}\n\né", None, THREAD, NOON, "é")),
    (SENT | {"is_unsent": True}, Row(None, None, THREAD, NOON, reason="deleted")),
]
UPDATE = {"timestamp": SECONDS, "title": "Ann updated her status."}
PHOTO = [{"data": [{"media": {"description": "caption"}}]}]
FACEBOOK = [
    (UPDATE | {"data": [{"update_timestamp": 1}, {"post": twice("café")}]}, Row("café", date=NOON)),
    (UPDATE | {"data": [], "attachments": PHOTO}, Row("caption", date=NOON)),
    (UPDATE | {"data": []}, Row("", date=NOON)),
]
REMARK = UPDATE | {"data": [{"comment": {"comment": twice("да"), "group": twice("Zoë")}}]}
INSTAGRAM = [
    ({"media": [{"uri": "a.jpg", "creation_timestamp": SECONDS, "title": twice("né")}]}, Row("né", date=NOON)),
    ({"string_map_data": {"Comment": {"value": "a"}, "Time": {"timestamp": SECONDS}}}, Row("a", date=NOON)),
]


def posts(pairs):
    return [post for post, _ in pairs]


def expected(pairs):
    return [row for _, row in pairs]


POSTS = {
    "Reddit": REDDIT,
    "Reddit's API": [({"kind": "t1", "data": COMMENT | {"replies": ""}}, COMMENT_ROW)],
    "X 1.1": X_1,
    "twarc": [(TWARC, Row("all of it", *ANN, forwarded=True))],
    "X 2 stream": [(PAGE | {"data": PAGE["data"][1]}, PAGE_ROWS[1])],
    "Mastodon": MASTODON,
    "activities": OUTBOX,
    "Bluesky feed": FEED,
    "Bluesky records": [({"uri": URI, "value": RECORD}, Row("a &gt;", *DID)), (RECORD, Row("a &gt;", date=NOON))],
    "Jetstream": JETSTREAM,
    "4chan": [*BOARD, (OPENER | {"board": "po"}, Row("Q & A\nit's long\nb", "1", "boards.4chan.org/po", NOON))],
    "Facebook": FACEBOOK,
    "Instagram": INSTAGRAM,
}
EXPORTS = {
    "Telegram chat": (CHAT, chat_rows("", "Moths (t.me/c/5)")),
    "Telegram account": (
        {
            "about": "",
            "contacts": {"list": [{}]},
            "chats": {"list": [CHAT]},
            "left_chats": {"list": [CHAT | {"id": 6}]},
        },
        chat_rows("5/", "Moths (t.me/c/5)") + chat_rows("6/", "Moths (t.me/c/6)"),
    ),
    "Reddit listing": (
        listing(("t1", COMMENT | {"replies": listing(("t1", COMMENT), ("more", {"children": ["x"]}))})),
        [COMMENT_ROW, COMMENT_ROW, Row(None, reason=SERVICE)],
    ),
    "Discord": (
        {"guild": {"id": "1", "name": "Lamps"}, "channel": {"id": "2", "name": "general"}, "messages": posts(DISCORD)},
        expected(DISCORD),
    ),
    "X search": ({"statuses": posts(X_1), "search_metadata": {}}, expected(X_1)),
    "X page": (PAGE, PAGE_ROWS),
    "outbox": ({"id": "outbox.json", "type": "OrderedCollection", "orderedItems": posts(OUTBOX)}, expected(OUTBOX)),
    "Bluesky feed": ({"feed": posts(FEED), "cursor": "a"}, expected(FEED)),
    "Bluesky thread": ({"thread": {"post": VIEW, "replies": [{"post": VIEW}]}}, [Row("a &gt;", *SKY)] * 2),
    "4chan thread": ({"posts": posts(BOARD)}, expected(BOARD)),
    "4chan catalog": ({"page": 1, "threads": [OPENER | {"last_replies": posts(BOARD)[1:]}]}, expected(BOARD)),
    "Messenger": (
        {"participants": [], "messages": posts(MESSENGER), "title": twice("Zoë"), "thread_path": "inbox/zoe_1"},
        expected(MESSENGER),
    ),
    "Facebook comments": ({"comments_v2": [REMARK]}, [Row("да", None, "Zoë", NOON)]),
}
