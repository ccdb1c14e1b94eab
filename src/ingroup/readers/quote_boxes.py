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
UNRELATED, LEADING = (frozenset(TABLE["classes"][kind].split()) for kind in ("unrelated", "leading"))
POST_NAME = re.compile(rf"(?:{POST})[-_0-9]*|.*(?:{POST})[-_]*(?:{BODY})[-_0-9]*", re.IGNORECASE)
CONTENT_NAME = re.compile(rf"{POST_NAME.pattern}|(?:{POST}|article|page|main)[-_]*(?:{POST}|{BODY})")
LABEL_ENDING = 4  # bytes before its colon, by which a label is first looked for
LABELS = {label: label.encode()[:-1][-LABEL_ENDING:].lower() for label in TABLE["boxes"]["labels"]}
LETTER = re.compile(r"\w")
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
LINK, INLINE_TAG, LINE_END = re.compile(r"<a\b.*?</a>"), re.compile(r"</?span\b[^>]*>"), re.compile(r"<[^>]*>|\f")
CLOCK = re.compile(r"\d:\d\d")
DATED = re.compile(rf"{CLOCK.pattern}|\d[-/.]\d\d?[-/.]\d|\b(?:19|20)\d\d\b|(?:No\.|#|№) ?\d|\bago\b")
SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?…。！？؟][\"”)]?$")
LONGEST_LABEL = 7  # words in a line that is no sentence
LONGEST_NAME = 4  # words; a longer name is made from a heading
LONGEST_FOOTER = 2  # lines
LEAST_UNDATED_POSTS = 3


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
    before, *after = ([*map(str.lower, WORD.findall(part))] for part in re.split(f"(?i)(?:{QUOTATION})d?", name))
    words = [word for part in (before, *after) for word in part]
    is_slug = len(words) >= LONGEST_NAME and re.fullmatch("[a-z]+(?:-[a-z]+)+", name)
    if not after or is_slug or ":" in name:  # Tailwind styles what is within by `blockquote:italic`
        return False
    return UNRELATED.isdisjoint(words) and LEADING.isdisjoint(before)


def says_quotation(node: Node) -> bool:
    return any(map(is_quotation_name, names_of(node)))


def may_be_post(blockquote: Node) -> bool:
    return not (says_quotation(blockquote) or "cite" in blockquote.attrs or inside(blockquote, "blockquote"))


def is_named_post(blockquote: Node) -> bool:
    """An article may call what it quotes a `comment` too, but brings it in, or has paragraphs beside it."""
    if not any(map(POST_NAME.fullmatch, names_of(blockquote))) or blockquote.parent is None:
        return False
    before = neighbour(blockquote, "prev")
    opening = before.text().strip() if before else ""
    if opening.endswith(":") and len(opening.split()) > LONGEST_LABEL:
        return False
    return not any(node.tag == "p" and is_prose(node.text().strip()) for node in blockquote.parent.iter())


def neighbour(node: Node, side: str) -> Node | None:
    """The nearest sibling, `prev` or `next`, that is more than white space."""
    sibling: Node | None = getattr(node, side)
    while sibling is not None and sibling.is_text_node and not sibling.text().strip():
        sibling = getattr(sibling, side)
    return sibling


def is_only_child(node: Node) -> bool:
    return neighbour(node, "prev") is None and neighbour(node, "next") is None


def outermost(node: Node) -> Node:
    """The highest element that holds nothing but this node, or else the node."""
    while node.parent and is_only_child(node):
        node = node.parent
    return node


def labelled_boxes(tree: LexborHTMLParser, html: bytes) -> Iterator[Node]:
    """What follows a line such as "Quote:", or the `fieldset` of which it is the legend."""
    endings = {part[-LABEL_ENDING:].lower() for part in html.split(b":")}
    for label in [label for label, ending in LABELS.items() if ending in endings]:
        for holder in tree.css(f':lexbor-contains("{label}" i)'):
            if holder.tag == "fieldset" and holder.text().strip().lower().startswith(label.lower()):
                yield holder
            for node in holder.iter(include_text=True):
                if node.is_text_node and node.text().strip().rpartition("\f")[2].strip().lower() == label.lower():
                    box = neighbour(outermost(node), "next")
                    if box is not None and box.tag in ("table", "tr", "div"):
                        yield box


def is_quote_box(node: Node) -> bool:
    """In `class="post quoted-post"` the second name is only a state of the post."""
    if node.tag in ("blockquote", "a", "main") or not says_quotation(node):
        return False
    names = [name.lower() for name in names_of(node)]
    if any(CONTENT_NAME.fullmatch(name) for name in names) and not any(re.fullmatch(QUOTATION, name) for name in names):
        return False
    return node.css_first("form, main, blockquote[p]") is None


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
    """Whether a line reports, answers or brings in a quotation, as a name, a date, a subject or a menu does not."""
    if line.lower().startswith("re:"):
        return False
    if line.endswith(":"):
        return True
    return bool(SENTENCE_END.search(line)) or (len(line.split()) > LONGEST_LABEL and not DATED.search(line))


def page_holders(blockquotes: list[Node], body: Node) -> list[Node]:
    """These `blockquote`s if they hold the page itself, as a thread of posts or as a margin. Otherwise none."""
    if not blockquotes or 3 * sum(len(node.text()) for node in blockquotes) < len(body.text()):
        return []
    headed = any(node.css_first("h1, h2, h3") for node in blockquotes)
    signed = have_bylines(blockquotes) if len(blockquotes) > 1 else has_timed_byline(blockquotes[0])
    if not (headed or signed):
        return []
    gaps = lines_around(blockquotes, body)
    prose = [line for gap in gaps for line in gap if is_prose(line)]
    if headed and not prose and len(gaps[-1]) <= LONGEST_FOOTER:
        return [margin for node in blockquotes for margin in margins(node)]
    outweighs = sum(len(node.html or "") for node in blockquotes) > 2 * sum(map(len, prose))
    return blockquotes if signed and outweighs and not is_discussed(blockquotes, gaps) else []


def lines_around(nodes: list[Node], body: Node) -> list[list[str]]:
    """The lines before each node, and then those after the last."""
    gaps, rest = [], body.html or ""
    for node in nodes:
        gap, _, rest = rest.partition(node.html or "")
        gaps.append(lines_of(gap))
    return [*gaps, lines_of(rest)]


def margins(blockquote: Node) -> list[Node]:
    """It, and those within it that only indent it further."""
    inner = [node for node in blockquote.iter() if node.tag == "blockquote" and is_only_child(node)]
    return [blockquote, *(margins(inner[0]) if inner else ())]


def has_timed_byline(blockquote: Node) -> bool:
    """Whether a lone post shares its box with nothing but a byline that has the time of day."""
    box = outermost(blockquote).parent
    if box is None or box.tag in ("body", "html", "figure"):
        return False
    before, after = around(blockquote, box)
    return bool(CLOCK.search(as_text(before))) and not any(map(is_prose, lines_of(before))) and not lines_of(after)


def have_bylines(blockquotes: list[Node]) -> bool:
    """Whether all have the same form, and each stands under a name or a date."""
    forms = [tuple(ancestor.tag for ancestor in ancestors(node)) for node in blockquotes]
    if len(set(forms)) > 1 and (len(forms) < 3 or len(set(forms[1:])) > 1):  # the opening post may have its own form
        return False
    if not (boxes := own_boxes(blockquotes)):
        return all(DATED.search(line_above(node)) for node in blockquotes)
    if "figure" in forms[0] or any(map(is_answered, blockquotes)):
        return False
    bylines = [as_text(before) for before, _ in map(around, blockquotes, boxes)]
    return all(bylines) and (len(bylines) >= LEAST_UNDATED_POSTS or all(map(DATED.search, bylines)))


def line_above(node: Node) -> str:
    """Among its siblings."""
    while (sibling := node.prev) is not None:
        if lines := lines_of(sibling.html or ""):
            return lines[-1]
        node = sibling
    return ""


def own_boxes(nodes: list[Node]) -> list[Node]:
    """For each node, the highest element that holds it and none of the others. Empty unless all have one."""
    paths = list(map(ancestors, nodes))
    shared = Counter(ancestor.mem_id for path in paths for ancestor in path)
    boxes = [[ancestor for ancestor in path if shared[ancestor.mem_id] == 1] for path in paths]
    return [box[-1] for box in boxes] if all(boxes) else []


def is_discussed(blockquotes: list[Node], gaps: list[list[str]]) -> bool:
    """Whether anybody speaks between them, or after a lone one. `gaps` is from `lines_around`."""
    if len(blockquotes) == 1:
        return any(map(is_prose, gaps[-1][:1]))
    template, between = template_lines(gaps[:-1]), gaps[1:-1]
    if any(is_prose(line) and line not in template for gap in between for line in gap):
        return True
    if not (boxes := own_boxes(blockquotes)):
        return not all(len(gap) == 1 and DATED.search(gap[0]) for gap in between)
    below = [line for _, after in map(around, blockquotes, boxes) for line in lines_of(after)]
    return not all(line in template or DATED.search(line) for line in below)


def template_lines(gaps: list[list[str]]) -> set[str]:
    """The labels and buttons that stand between any two posts, such as `Posts:`. One gap cannot show them."""
    if len(gaps) < 3:
        return set()
    always = set(gaps[1]).intersection(*gaps[2:]) - {gap[-1] for gap in gaps if gap and gap[-1].endswith(":")}
    return {line for line in always if not is_prose(line) or (line.endswith(":") and len(line.split()) < 3)}


def is_answered(blockquote: Node) -> bool:
    """Whether running text follows it."""
    after = neighbour(blockquote, "next")
    return after is not None and (after.is_text_node or after.tag == "p") and bool(lines_of(after.html or ""))


def around(node: Node, box: Node) -> tuple[str, str]:
    """The markup of a box before one of its nodes, and after it."""
    before, _, after = (box.html or "").partition(node.html or "")
    return before, after


def as_text(html: str) -> str:
    return LINE_END.sub(" ", html).strip()
