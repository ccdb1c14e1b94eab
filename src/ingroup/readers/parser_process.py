"""The HTML parser, as a program of its own that may be ended at any time. It imports nothing of the package.

It answers each pickled request on standard input with one on standard output, and ends when its input does.
"""

import faulthandler
import pickle
import signal
import sys
from contextlib import suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from types import ModuleType

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

if sys.platform != "win32":
    import resource

BOXED = b"<!--boxed-->"  # starts a page that may hold quote boxes, or posts in a `blockquote`


@cache
def quote_boxes() -> ModuleType:
    """The module beside this one, loaded without its package."""
    module = ModuleType("quote_boxes")
    module.__file__ = __file__.replace("parser_process.py", "quote_boxes.py")
    SourceFileLoader(module.__name__, module.__file__).exec_module(module)
    return module


def balance(html: bytes) -> tuple[str, str, bytes]:
    """A page's title, its keywords, and its body as balanced markup."""
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    if html.startswith(BOXED):
        quote_boxes().mark_quote_boxes(tree, html)
    titles = [node for node in tree.tags("title") if node.parent and node.parent.tag != "svg"]
    metas = [meta.attributes for meta in tree.tags("meta")]
    keywords = [meta.get("content") or "" for meta in metas if (meta.get("name") or "").lower() == "keywords"]
    heading = titles[0].text() if titles else ""
    for title in titles:
        title.decompose()
    body = tree.body.html if tree.body else None
    return heading, " ".join(keywords), (body or "").encode()


def links(html: bytes) -> tuple[str, list[str]]:
    """A page's base address and the targets of its links, as written."""
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    base = tree.css_first("base[href]")
    nodes = tree.css("a[href], area[href], frame[src]")
    targets = [node.attrs.sget("src" if node.tag == "frame" else "href") for node in nodes]
    return base.attrs.sget("href") if base else "", targets


def reply(answers: object) -> None:
    pickle.dump(answers, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def serve(memory: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        with suppress(ValueError, OSError):  # a lower limit is already set, or the system keeps none
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    reply([])  # ready
    with suppress(EOFError):
        while True:
            operation, seconds, pages = pickle.load(sys.stdin.buffer)
            faulthandler.dump_traceback_later(seconds, exit=True)  # a watchdog that needs no interpreter lock
            answers = list(map({"balance": balance, "links": links}[operation], pages))
            faulthandler.cancel_dump_traceback_later()
            reply(answers)


if __name__ == "__main__":
    serve(int(sys.argv[1]))
