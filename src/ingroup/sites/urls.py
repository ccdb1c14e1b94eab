"""The address of a page: one for all the ways in which its URL is written."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import unquote

import polars as pl

from ingroup.readers.hosts import HOST, ORIGIN, PORT, original, plain_host, site_table

PARTS = rf"(?is)^{ORIGIN}(?P<host>{HOST})(?P<port>{PORT})/*(?P<rest>.*)"
PLAIN = r"^https?://[a-z0-9.-]+(?:/[^/]|/?$)"
STAMP = r"/([0-9]{8,14})(?:[a-z]{2}_)?/"  # the time of capture, as web archives write it
# Parameters that name a visitor or a campaign. `s` and `sid` may also be a page's, so only a hash is dropped.
VISITOR = re.compile(
    r"(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|igshid|mc_[ce]id|_ga|ref_src|phpsessid|jsessionid|aspsessionid\w*)=.*"
    r"|s(?:id)?=[0-9a-f]{32}",
    re.IGNORECASE,
)
SESSION = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)
RESERVED = re.compile(r"%(?=2[356bf]|3[bdf])", re.IGNORECASE)  # which mean something else when they are not escaped
TELLING_FRAGMENT = re.compile(r"^[!/]|[0-9]")  # as `#post-12` and `#!/about` are, and `#top` is not


def page_addresses(urls: pl.Series) -> pl.DataFrame:
    """Each URL's `address`; the `variant` of it, which a few servers tell apart; and an archive's `stamp`."""
    urls = urls.cast(pl.String).str.strip_chars().replace("", None)
    if not urls.count():
        return pl.DataFrame(dict.fromkeys(["address", "variant", "stamp"], urls))
    is_copy = urls.str.to_lowercase().str.contains(f"^(?:{site_table().wrapper.pattern})")
    parts = split(mapped(urls, is_copy, unwrapped))
    host, rest = parts["host"].str.to_lowercase(), parts["rest"]
    rest = mapped(rest, rest.str.contains("[%?#;]"), plain_path)
    port = parts["port"].str.replace(r"^:(?:80|443)?$", "")
    address = mapped(host, host.is_not_null(), usual_host) + port + "/" + rest.str.replace(r"/+($|[?#])", "$1")
    return pl.select(
        address=address.str.replace(r"^t\.me/s/", "t.me/").fill_null(urls),
        variant=host + "/" + rest,
        stamp=pl.when(is_copy).then(pl.when(is_copy).then(urls).str.extract(STAMP).fill_null("")),
    )


def split(urls: pl.Series) -> pl.DataFrame:
    """Each URL's PARTS. Most are cut at their slashes, which is ten times as fast."""
    url, is_plain = pl.col("url"), pl.col("url").str.contains(PLAIN)
    cut, matched = url.str.splitn("/", 4).struct, pl.when(~is_plain).then(url).str.extract_groups(PARTS).struct
    plain = {"host": cut[2], "port": pl.lit(""), "rest": cut[3].fill_null("")}
    parts = (pl.when(is_plain).then(part).otherwise(matched[name]).alias(name) for name, part in plain.items())
    return urls.to_frame("url").lazy().select(parts).collect()


def mapped(values: pl.Series, chosen: pl.Series, change: Callable[[str], str]) -> pl.Series:
    """The chosen values are changed, each distinct one once."""
    distinct = values.filter(chosen).unique().to_list()
    return values.replace(distinct, list(map(change, distinct))) if distinct else values


def unwrapped(url: str) -> str:
    """`original`, with the capitals of its path."""
    copied = original(url.lower())
    return url[-len(copied) :] if url[-len(copied) :].lower() == copied else copied


@lru_cache(1 << 17)
def usual_host(host: str) -> str:
    """Of a platform's hosts only the usual one; but a host that names its author stays."""
    platform = site_table().platform(host := plain_host(host))
    return (platform and platform.host) or host


def plain_path(rest: str) -> str:
    """What follows the host, with its parameters in order, and without what does not choose a page."""
    rest, _, fragment = unquote(RESERVED.sub("%25", rest), errors="backslashreplace").partition("#")
    path, _, query = rest.partition("?")
    kept = [pair for pair in query.split("&") if pair and not VISITOR.fullmatch(pair)]
    query = "&".join(sorted(kept, key=lambda pair: pair.partition("=")[0]))
    return SESSION.sub("", path) + f"?{query}" * bool(query) + f"#{fragment}" * bool(TELLING_FRAGMENT.search(fragment))
