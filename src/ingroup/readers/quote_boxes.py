"""Which elements of a parsed page are quotations, and which of its `blockquote`s are only posts.

This runs in the parser's process, and so imports nothing of the package. The table is `quotations.toml`.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

with open(__file__.replace("quote_boxes.py", "quotations.toml"), "rb") as file:  # noqa: PTH123  (pathlib loads slowly)
    TABLE = tomllib.load(file)
SELECTORS = {  # each with the names that it needs
    role: {
        selector: set(re.findall(r"[.#]([\w-]+)", selector.lower()))
        for program in TABLE["programs"].values()
        for selector in program.get(role, ())
    }
    for role in ("quotes", "posts")
}
QUOTATION, POST, BODY = ("|".join(TABLE["classes"][kind]) for kind in ("quotation", "post", "body"))
UNRELATED = frozenset(TABLE["classes"]["unrelated"].split())
POST_NAME = re.compile(rf"(?:{POST})[-_0-9]*|.*(?:{POST})[-_]*(?:{BODY})[-_0-9]*", re.IGNORECASE)
CONTENT_NAME = re.compile(rf"{POST_NAME.pattern}|(?:{POST}|article|page|main)[-_]*(?:{POST}|{BODY})")
LETTER = re.compile(r"\w")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
LINK, INLINE_TAG, LINE_END = re.compile(r"<a\b.*?</a>"), re.compile(r"</?span\b[^>]*>"), re.compile(r"<[^>]*>|\f")
DATED = re.compile(r"\d:\d\d|\d[-/.]\d\d?[-/.]\d|\b(?:19|20)\d\d\b|(?:No\.|#|№) ?\d|\bago\b")
SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?…。！？؟][\"”)]?$")
LONGEST_LABEL = 7  # words in a line that is no sentence
LEAST_POSTS, LEAST_UNDATED_POSTS = 2, 3


def mark_quote_boxes(tree: LexborHTMLParser, html: bytes) -> None:
    """Give each quotation that is no `blockquote` the attribute `q`, and each post the attribute `p`."""
    named = tree.css("[class], [id]")
    present = {name.lower() for node in named for name in names_of(node)}
    posts, quotes = selected(tree, "posts", present), selected(tree, "quotes", present)
    decided = {node.mem_id for node in (*posts, *quotes)}
    mark(posts, "p")
    mark([node for node in named if node.mem_id not in decided and is_quote_box(node)], "q")
    mark([*quotes, *labelled_boxes(tree, html)], "q")
    blockquotes = [node for node in tree.tags("blockquote") if node.mem_id not in decided and may_be_post(node)]
    if not posts and tree.body:
        mark([node for node in blockquotes if is_named_post(node)] or page_holders(blockquotes, tree.body), "p")


def mark(nodes: list[Node], attribute: str) -> None:
    for node in nodes:
        node.attrs[attribute] = ""


def selected(tree: LexborHTMLParser, role: str, present: set[str]) -> list[Node]:
    return [node for selector, needed in SELECTORS[role].items() if needed <= present for node in tree.css(selector)]


def names_of(node: Node) -> list[str]:
    return f"{node.attrs.sget('class')} {node.attrs.sget('id')}".split()


@lru_cache(1024)
def is_quotation_name(name: str) -> bool:
    """True of `bbCodeQuote` and `quotemain`. Not of `has-quote`, `quotelink` or `SelectQuoteContainer`."""
    parts = re.split(f"(?i)(?:{QUOTATION})d?", name)
    return len(parts) > 1 and UNRELATED.isdisjoint(word.lower() for part in parts for word in WORD.findall(part))


def says_quotation(node: Node) -> bool:
    return any(map(is_quotation_name, names_of(node)))


def may_be_post(blockquote: Node) -> bool:
    return not (says_quotation(blockquote) or "cite" in blockquote.attrs or inside(blockquote, "blockquote"))


def is_named_post(blockquote: Node) -> bool:
    """An article may call what it quotes a `comment` too, but brings it in with a paragraph, or goes on after it."""
    if not any(map(POST_NAME.fullmatch, names_of(blockquote))):
        return False
    before, after = (neighbour(blockquote, side) for side in ("prev", "next"))
    introduced = before is not None and before.tag == "p" and before.text().strip().endswith(":")
    return not (introduced or (after is not None and after.tag == "p" and is_prose(after.text().strip())))


def neighbour(node: Node, side: str) -> Node | None:
    """The nearest sibling, `prev` or `next`, that is more than white space."""
    sibling: Node | None = getattr(node, side)
    while sibling is not None and sibling.is_text_node and not sibling.text().strip():
        sibling = getattr(sibling, side)
    return sibling


def labelled_boxes(tree: LexborHTMLParser, html: bytes) -> Iterator[Node]:
    """What follows a line such as "Quote:"."""
    for label in TABLE["boxes"]["labels"]:
        for holder in tree.css(f':lexbor-contains("{label}" i)') if label.encode()[1:] in html else ():
            for node in holder.iter(include_text=True):
                if node.is_text_node and node.text().strip().rpartition("\f")[2].strip().lower() == label.lower():
                    while neighbour(node, "next") is None and neighbour(node, "prev") is None and node.parent:
                        node = node.parent
                    if (box := neighbour(node, "next")) is not None and box.tag in ("table", "tr", "div"):
                        yield box


def is_quote_box(node: Node) -> bool:
    """In `class="post quoted-post"` the second name is only a state of the post."""
    if node.tag in ("blockquote", "a", "main") or not says_quotation(node):
        return False
    names = [name.lower() for name in names_of(node)]
    if any(CONTENT_NAME.fullmatch(name) for name in names) and not any(re.fullmatch(QUOTATION, name) for name in names):
        return False
    return node.css_first("form, blockquote[p]") is None


def ancestors(node: Node) -> list[Node]:
    found = []
    while (parent := node.parent) is not None and parent.tag != "body":
        found.append(node := parent)
    return found


def inside(node: Node, tag: str) -> bool:
    return any(ancestor.tag == tag for ancestor in ancestors(node))


def lines_of(html: str) -> list[str]:
    """The lines of some markup that have words outside links."""
    lines = LINE_END.split(INLINE_TAG.sub("", LINK.sub("", html)).replace("&nbsp;", " "))
    return [line.strip() for line in lines if LETTER.search(line)]


def is_prose(line: str) -> bool:
    """Whether a line reports, answers or brings in a quotation, as a name, a date or a menu does not."""
    if line.endswith(":"):
        return True
    return bool(SENTENCE_END.search(line)) or (len(line.split()) > LONGEST_LABEL and not DATED.search(line))


def page_holders(blockquotes: list[Node], body: Node) -> list[Node]:
    """These `blockquote`s if they hold the page itself, as a thread of posts or as a margin. Otherwise none."""
    headed = any(node.css_first("h1, h2, h3") for node in blockquotes)
    if not (headed or len(blockquotes) >= LEAST_POSTS):
        return []
    if 3 * sum(len(node.text()) for node in blockquotes) < len(body.text()):
        return []
    held = [node.html or "" for node in blockquotes]
    gaps, rest = [], body.html or ""
    for html in held:
        gap, _, rest = rest.partition(html)
        gaps.append(lines_of(gap))
    prose = [line for gap in (*gaps, lines_of(rest)) for line in gap if is_prose(line)]
    if not prose and headed and len(lines_of(rest)) < 3:
        return blockquotes
    outweighs = sum(map(len, held)) > 2 * sum(map(len, prose))
    return blockquotes if outweighs and is_thread(blockquotes, gaps) else []


def is_thread(blockquotes: list[Node], gaps: list[list[str]]) -> bool:
    """Whether all have the same form, and nobody speaks between them. `gaps` has the lines before each."""
    if len(blockquotes) < LEAST_POSTS or any(is_prose(line) for gap in gaps[1:] for line in gap):
        return False
    paths = [ancestors(node) for node in blockquotes]
    if (
        len(
            {
                (node.attrs.sget("class"), *(up.tag for up in path))
                for node, path in zip(blockquotes, paths, strict=True)
            }
        )
        > 1
    ):
        return False
    shared = Counter(ancestor.mem_id for path in paths for ancestor in path)
    boxes = [[ancestor for ancestor in path if shared[ancestor.mem_id] == 1] for path in paths]
    if not all(boxes):
        return all(gap and DATED.search(gap[-1]) for gap in gaps) and all(len(gap) == 1 for gap in gaps[1:])
    parts = [(box[-1].html or "").partition(node.html or "") for node, box in zip(blockquotes, boxes, strict=True)]
    if any(not DATED.search(line) for _, _, after in parts for line in lines_of(after)) or inside(
        blockquotes[0], "figure"
    ):
        return False
    bylines = [LINE_END.sub(" ", before).strip() for before, _, _ in parts]
    return all(bylines) and (len(bylines) >= LEAST_UNDATED_POSTS or all(map(DATED.search, bylines)))
