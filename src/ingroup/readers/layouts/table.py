"""Where each platform's export has a post's text, id, site, date, quotations and forwards.

Entries are paths, templates and conditions (see `paths.py`), and of several the first that fits counts. `^` is the
object that holds the post. A site that is a URL is named as that URL's site.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from ingroup.documents import SkipReason
from ingroup.readers.layouts.joins import with_crossposted_text, with_includes
from ingroup.readers.paths import Record

Entries = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """A kind of post in JSON."""

    signs: Entries  # conditions that tell it from any other row; each starts with its rarest key
    text: Entries = ()  # with none, the post is read as any other row is
    written: Literal["plain", "runs", "escaped", "html", "twice encoded"] = "plain"
    title: Entries = ()  # the writer's first line
    id: Entries = ()
    site: Entries = ()
    host: str = ""  # where it names no site, one on this host that its file's path tells (see `downloads.py`)
    url: Entries = ()
    date: Entries = ()
    lang: Entries = ()
    quoted: Entries = ()  # a post that it quotes, with its text in the same place
    embeds: Entries = ()  # cards under the text, which have EMBED_TEXTS
    original: Entries = ()  # the post that it passes on, with its text in the same place
    forwarded: Entries = ()  # other conditions that make it a forward
    skipped: Mapping[str, SkipReason] = field(default_factory=dict)  # by condition
    replies: Entries = ()  # further posts inside it
    join: Callable[[Record], Record] | None = None  # fetches what the export stores elsewhere
    awaits: str = ""  # a key of its holder that it needs, and that may come after the list of posts


@dataclass(frozen=True)
class ColumnLayout:
    """A kind of row whose fields are all flat, so that it is read a column at a time and from any format."""

    signs: Entries  # fields that all have a value
    site: Entries  # `{file}` is the name of the file, without its suffixes
    url: Entries = ()
    origin: str = ""  # before a URL that is only a path
    date: Entries = ()  # a number is seconds since 1970
    forwarded: Entries = ()


REDDIT_COLUMNS = ColumnLayout(
    signs=("subreddit",),
    site=("https://www.reddit.com/r/{subreddit}",),
    url=("permalink",),
    origin="https://www.reddit.com",
    date=("created_utc",),
    forwarded=("crosspost_parent",),
)
DISCORD_CSV = ColumnLayout(signs=("authorid", "author", "date"), site=("file",))  # the file is named for its channel
TWARC_CSV = ColumnLayout(
    signs=("author_id",),
    site=("https://x.com/{author.username}", "https://x.com/i/user/{author_id}"),
    date=("created_at",),
    forwarded=("referenced_tweets.retweeted.id",),
)
COLUMN_LAYOUTS = (REDDIT_COLUMNS, DISCORD_CSV, TWARC_CSV)

TELEGRAM_CHAT = (
    "^.type=public_channel|private_channel|public_supergroup|private_supergroup|private_group|personal_chat|bot_chat"
    "|saved_messages|replies|verification_codes"
)
TELEGRAM = Layout(
    signs=(
        *(TELEGRAM_CHAT, "^.messages & type=message|service & id & text"),
        *("date_unixtime & text", "text_entities", "forwarded_from & text", "text.0 & type=message"),
    ),
    text=("text", "poll.question"),
    written="runs",
    id=("id",),
    site=("{^.name} (t.me/c/{^.id})", "t.me/c/{^.id}", "^.name", "^.type"),
    date=("date", "date_unixtime"),
    forwarded=("forwarded_from", "forwarded_from? & ^.messages"),  # an export has null where that account is gone
    skipped={"type=service": SkipReason.SERVICE_MESSAGE},
    awaits="type",
)
TELEGRAM_ACCOUNT = replace(TELEGRAM, signs=("^.^.list & ^.type",), id=("{^.id}/{id}", "{^.name}/{id}"))

REDDIT = Layout(
    signs=("^.kind=t1|t3 & !kind", "crosspost_parent_list", "^.data & subreddit"),
    replies=("replies",),
    join=with_crossposted_text,
)

DISCORD_NOTICES = (
    "type=RecipientAdd|RecipientRemove|Call|ChannelNameChange|ChannelIconChange|ChannelPinnedMessage|GuildMemberJoin"
    "|ThreadCreated"
)
DISCORD = Layout(
    signs=("^.guild & ^.channel", "embeds & content", "forwardedMessage & content"),
    text=("content",),
    id=("id",),
    site=(
        "{^.guild.name} #{^.channel.name} (discord.com/channels/{^.guild.id}/{^.channel.id})",
        "{^.guild.name} #{^.channel.name}",
        "https://discord.com/channels/{guild_id}/{channel_id}",
    ),
    url=("https://discord.com/channels/{^.guild.id}/{^.channel.id}/{id}",),
    date=("timestamp",),
    embeds=("embeds",),
    original=("forwardedMessage", "message_snapshots.message"),
    forwarded=("reference.type=Forward",),
    skipped={DISCORD_NOTICES: SkipReason.SERVICE_MESSAGE},
)
EMBED_TEXTS = ("title", "description", "fields.name", "fields.value", "footer.text")

X_1 = Layout(  # API 1.1, twarc 1, and tweets.js in an account's archive
    signs=("id_str & text", "id_str & full_text", "extended_tweet", "retweeted_status", "quoted_status"),
    text=("extended_tweet.full_text", "full_text", "text"),
    written="escaped",
    id=("id_str", "id"),
    site=("https://x.com/{user.screen_name}", "https://x.com/i/user/{user.id_str}"),
    host="x.com",
    url=("https://x.com/{user.screen_name}/status/{id_str}", "https://x.com/{user.screen_name}/status/{id}"),
    date=("created_at",),
    quoted=("quoted_status",),
    original=("retweeted_status",),
    forwarded=("full_text^=RT @", "text^=RT @"),
)
X_2 = Layout(  # API 2 and twarc 2, in pages or flattened
    signs=(
        *("edit_history_tweet_ids", "referenced_tweets", "note_tweet", "public_metrics & text", "__twarc & text"),
        *("^.includes & text", "^.meta.result_count & text", "^.__twarc & text", "^.data & author_id & text"),
    ),
    text=("note_tweet.text", "text"),
    written="escaped",
    id=("id",),
    site=("https://x.com/{author.username}", "https://x.com/i/user/{author_id}"),
    url=("https://x.com/{author.username}/status/{id}",),
    date=("created_at",),
    quoted=("referenced_tweets[type=quoted]",),
    original=("referenced_tweets[type=retweeted]",),
    forwarded=("text^=RT @",),
    join=with_includes,
    awaits="includes",
)
X_NOTE = Layout(  # note-tweet.js in an account's archive, which has the whole text of long posts
    signs=("noteTweetId",),
    text=("core.text", "noteTweetResults.text"),
    written="escaped",
    id=("noteTweetId",),
    host="x.com",
    date=("createdAt",),
)

MASTODON = Layout(
    signs=("spoiler_text & content?", "reblog & content?", "account.acct & content?"),
    text=("content",),
    written="html",
    title=("spoiler_text",),
    id=("id",),
    site=("{account.url}/statuses/0",),
    url=("url", "uri"),
    date=("created_at",),
    lang=("language",),
    quoted=("quote.quoted_status", "quote"),
    original=("reblog",),
)
ACTIVITY = Layout(  # outbox.json in a Mastodon archive
    signs=("actor & type=Create|Announce & object",),
    text=("object.content",),
    written="html",
    title=("object.summary",),
    id=("object.id", "id"),
    site=("{actor}/statuses/0",),
    url=("object.url", "id"),
    date=("published", "object.published"),
    forwarded=("type=Announce",),
)

BLUESKY_VIEW = Layout(  # a post as the API shows it, alone or in a feed or a thread
    signs=("record.text & uri^=at://", "record.text & author.handle"),
    text=("record.text", "value.text"),
    id=("^.reason.uri", "uri"),
    site=(
        "at://{^.reason.by[handle!=handle.invalid].handle}",
        "at://{^.reason.by.did}",
        "at://{author[handle!=handle.invalid].handle}",
        "uri",
    ),
    url=("uri",),
    date=("^.reason.indexedAt", "record.createdAt"),
    lang=("record.langs",),
    quoted=("embed.record.record", "embed.record"),
    forwarded=("^.reason.by", "^.reason.$type=app.bsky.feed.defs#reasonRepost"),
)
BLUESKY_RECORD = Layout(  # as a repository stores it, bare or from listRecords
    signs=("$type=app.bsky.feed.post|app.bsky.feed.repost", "value.createdAt & uri^=at://", "value.text & uri^=at://"),
    text=("value.text", "text"),
    id=("uri",),
    url=("uri",),
    date=("value.createdAt", "createdAt"),
    lang=("value.langs", "langs"),
    forwarded=("$type=app.bsky.feed.repost", "value.$type=app.bsky.feed.repost"),
)
JETSTREAM = Layout(
    signs=("time_us & did", "commit.collection & did"),
    text=("commit.record.text",),
    id=("at://{did}/{commit.collection}/{commit.rkey}",),
    site=("at://{did}",),
    url=("at://{did}/{commit.collection}/{commit.rkey}",),
    date=("commit.record.createdAt", "time_us"),
    lang=("commit.record.langs",),
    forwarded=("commit.collection=app.bsky.feed.repost",),
    skipped={
        "!commit": SkipReason.SERVICE_MESSAGE,
        "commit.collection!=app.bsky.feed.post|app.bsky.feed.repost": SkipReason.SERVICE_MESSAGE,
        "commit.operation=delete": SkipReason.DELETED,
    },
)

FOUR_CHAN = Layout(  # its `id` is the poster's, and only collectors add the board
    signs=("no & com", "no & resto", "no & time & now", "no & time & ^.posts"),
    text=("com",),
    written="html",
    title=("sub",),
    id=("no",),
    site=("https://boards.4chan.org/{board}/", "https://boards.4chan.org/{^.board}/"),
    host="boards.4chan.org",
    date=("time",),
    replies=("last_replies",),
)

MESSENGER = Layout(  # Instagram's messages too
    signs=("sender_name & timestamp_ms", "senderName & timestamp"),
    text=("content", "text", "share_text"),
    written="twice encoded",
    site=("{^.title} ({^.thread_path})", "^.title", "^.threadName"),
    date=("timestamp_ms", "timestamp"),
    quoted=("share",),
    skipped={"is_unsent=True & !content": SkipReason.DELETED, "call_duration": SkipReason.SERVICE_MESSAGE},
    awaits="thread_path",
)
FACEBOOK = Layout(  # posts and comments, whose `title` is Facebook's own sentence about them
    signs=(
        *("data.post & timestamp", "data.comment.comment", "data.update_timestamp", "attachments.data & timestamp"),
        "title & timestamp & data & !data.0 & !text & !content & !body",
    ),
    text=("data.post", "data.comment.comment", "attachments.data.media.description"),
    written="twice encoded",
    site=("data.comment.group",),
    host="facebook.com",
    date=("timestamp",),
)
INSTAGRAM = Layout(  # posts, reels and stories, whose `title` is the caption; and comments
    signs=("media.creation_timestamp", "creation_timestamp & uri", "string_map_data.Comment"),
    text=("string_map_data.Comment.value", "title", "media.title"),
    written="twice encoded",
    host="instagram.com",
    date=("creation_timestamp", "media.creation_timestamp", "string_map_data.Time.timestamp"),
)

PLACEHOLDERS = Layout(  # what the platforms put where there is no post, and Mastodon's lists of liked links
    signs=(
        *("^.kind=more", "delete.status", "limit.track", "meta.result_count=0"),
        *("notFound & uri", "blocked & uri", "^.orderedItems & text"),
    ),
    text=("record.text",),
    skipped={"delete": SkipReason.DELETED, "notFound": SkipReason.DELETED, "!record": SkipReason.SERVICE_MESSAGE},
)

LAYOUTS = (
    *(TELEGRAM_ACCOUNT, TELEGRAM, REDDIT, DISCORD, X_1, X_2, X_NOTE, MASTODON, ACTIVITY),
    *(BLUESKY_VIEW, BLUESKY_RECORD, JETSTREAM, FOUR_CHAN, MESSENGER, FACEBOOK, INSTAGRAM, PLACEHOLDERS),
)

# Keys under which exports have a list of posts that can be long, and those under which they have a post or a few.
POST_LISTS = ("messages", "data", "posts", "records", "statuses", "orderedItems", "feed", "comments_v2")
HOLDERS = (
    *POST_LISTS,
    *("chats", "left_chats", "list", "children", "tweet", "tweets", "noteTweet", "ancestors", "descendants"),
    *("thread", "parent", "post", "replies", "threads", "comments", "status_updates", "group_posts_v2"),
    *("group_comments_v2", "comments_media_comments", "comments_reels_comments", "ig_reels_media", "ig_stories"),
    "text_post_app_text_posts",
)
DELETED_TEXTS = ("[removed]", "[deleted]", "[deleted by user]", "[ Removed by Reddit ]", "[ Removed by moderator ]")
