"""The site of a URL: its host, with the channel on platforms where a host holds many."""

import re

import polars as pl

# Each platform, and the start of a path that names a channel on it.
PLATFORMS = {
    r"t\.me|telegram\.me": r"(?:s/)?(?:c/|joinchat/)?",
    r"reddit\.com": r"(?:r|u|user)/",
    r"youtube\.com": r"(?:@|c/|channel/|user/)",
    r"facebook\.com": r"(?:groups/)?",
    r"gab\.com": r"(?:groups/)?",
    r"twitter\.com|x\.com|vk\.com|instagram\.com|minds\.com|boards\.4chan\.org": "",
    r"tiktok\.com|medium\.com|odysee\.com|truthsocial\.com|threads\.net": "@",
    r"bitchute\.com": "channel/",
    r"rumble\.com": "(?:c|user)/",
    r"bsky\.app": "profile/",
}
NOT_CHANNELS = frozenset({"i", "p", "reel", "watch", "share", "search", "hashtag", "home", "login", "explore", "s"})
CHANNEL = "|".join(rf"(?:{hosts})/{path}[^/?#\s]+" for hosts, path in PLATFORMS.items())
ORIGIN = r"^(?:[a-z][a-z0-9+.-]*://|//)?(?:[^/?#@\s]*@)?"
# Python and polars read this pattern alike.
SITE = rf"{ORIGIN}(?:(?:www\.|m\.|mobile\.|old\.)?(?:{CHANNEL})|\[[0-9a-f:.]+\]|[^/?#:\s]+(?::[^/]?)?)"


def site_of(url: str | None) -> str | None:
    """The host without `www.`, or for instance `t.me/name`. None if the URL has no host."""
    match = re.match(SITE, (url or "").strip().lower())
    if not match:
        return None
    host, _, channel = re.sub(ORIGIN, "", match[0]).partition("/")
    if not channel:
        name, colon, port = (host, "", "") if host.startswith("[") else host.partition(":")
        return None if colon and not port.isdigit() else name.removeprefix("www.").rstrip(".") or None
    host = re.sub(r"^(?:www|m|mobile|old)\.", "", host).replace("telegram.me", "t.me")
    channel = channel.removeprefix("s/")
    return host if channel in NOT_CHANNELS or channel.endswith(".php") else f"{host}/{channel}"


def sites_of(urls: pl.Series) -> pl.Series:
    """`site_of` for a column, worked out once for each distinct site."""
    starts = urls.str.strip_chars().str.to_lowercase().str.extract(SITE, 0)
    distinct = starts.drop_nulls().unique().to_list()
    return starts.replace_strict(distinct, [site_of(start) for start in distinct], default=None, return_dtype=pl.String)
