"""Putting into a post what its export stores elsewhere."""

from typing import Any

from ingroup.readers.paths import OUTER, Record, getter, listed


def with_includes(tweet: Record) -> Record:
    """X's API 2 has authors, and the posts that others quote or repost, once on each page."""
    if not isinstance(includes := getter(f"{OUTER}.includes")(tweet), dict):
        return tweet
    author = included(includes.get("users"), tweet.get("author_id"))
    return {"author": author} | with_references(tweet, includes.get("tweets"), depth=2)


def with_references(tweet: Record, tweets: Any, depth: int) -> Record:
    """A repost of a post that quotes another needs a depth of two."""
    if not depth:
        return tweet
    references = [one for one in listed(tweet.get("referenced_tweets")) if isinstance(one, dict)]
    joined = [with_references(included(tweets, one.get("id")), tweets, depth - 1) | one for one in references]
    return tweet | {"referenced_tweets": joined} if joined else tweet


def included(items: Any, key: Any) -> Record:
    return next((item for item in listed(items) if isinstance(item, dict) and item.get("id") == key), {})


def with_crossposted_text(post: Record) -> Record:
    """A crosspost on Reddit has a title of its own, over the text of the post that it shares."""
    if not isinstance(original := getter("crosspost_parent_list.0")(post), dict):
        return post
    return post | {"selftext": post.get("selftext") or original.get("selftext"), "crosspost_parent": "yes"}
