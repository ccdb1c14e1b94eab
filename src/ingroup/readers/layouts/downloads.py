"""What the place of a file tells: that it is part of an account's download, or whose posts it holds."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ingroup.readers.hosts import site_of
from ingroup.readers.inputs import Source
from ingroup.readers.limits import HEAD

# The files and folders that show a download from Mastodon, X or Meta. Most files of one hold no posts.
DOWNLOAD = re.compile(
    r"/(?:outbox\.json|tweets?\.js|your_(?:facebook|instagram)_activity/|your_activity_across_facebook/"
    r"|(?:inbox|archived_threads)/[^/]+/message_\d+\.json|your_posts\w*\.json|(?:content|media)/posts_\d+\.json"
    r"|comments_and_reactions/|post_comments\w*\.json)"
)
BOARDS = (  # but for `out` and `news`, which name many another folder
    "a|aco|adv|an|b|bant|biz|c|cgl|ck|cm|co|d|diy|e|f|fa|fit|g|gd|gif|h|hc|his|hm|hr|i|ic|int|jp|k|lgbt|lit|m|mlp|mu|n"
    "|o|p|po|pol|pw|qa|qst|r|r9k|s|s4s|sci|soc|sp|t|tg|toy|trash|trv|tv|u|v|vg|vip|vm|vmg|vp|vr|vrpg|vst|vt|w|wg|wsg|wsr"
    "|x|xs|y"
)
BOARD_FILE = r"(?:catalog|[0-9]+)\.json"
SITE_IN_PATH = {
    re.compile(pattern): url
    for pattern, url in {
        rf"(?:4chan|4cdn\.org)[/_-](\w{{1,4}})[/_-](?:threads?/|[0-9]+/)?{BOARD_FILE}": "boards.4chan.org/{}",
        rf"/({BOARDS})[/_-](?:threads?[/_-])?{BOARD_FILE}": "boards.4chan.org/{}",
        r"/instagram-([\w.]+)-\d{4}-\d\d-\d\d": "instagram.com/{}",
        r"/facebook-([\w.]+)-\d{4}-\d\d-\d\d": "facebook.com/{}",
    }.items()
}
USERNAME = re.compile(rb'"username"\s*:\s*"(\w+)"')


def path_of(source: Source) -> str:
    return source.location.replace(os.sep, "/")


def is_in_download(source: Source) -> bool:
    return source.found and bool(DOWNLOAD.search(path_of(source)))


def site_of_file(source: Source) -> str | None:
    """The board or the account that the path names. An archive from X names its account in a file beside the posts."""
    if source.suffix == ".js" and not source.remote:
        with suppress(OSError), Path(source.location).with_name("account.js").open("rb") as file:
            if account := USERNAME.search(file.read(HEAD)):
                return site_of(f"x.com/{account[1].decode()}")
    path = path_of(source)
    return next((site_of(url.format(at[1])) for form, url in SITE_IN_PATH.items() if (at := form.search(path))), None)
