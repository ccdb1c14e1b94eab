"""A text as a post, or as a quotation, in the markup of each program in `forums.toml`."""

import html
import textwrap
import tomllib
from pathlib import Path

MARKUP = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
CASES = [(role, form, name) for role in MARKUP for form in MARKUP[role] for name in MARKUP[role][form]]
WELCOME = "<title>Sunday</title><div>Welcome to the board. You must register before you can post, so please do.</div>"
ANSWER = "I strongly disagree with this and have reported it to the moderators."


def document(role, form, name, text):
    markup = MARKUP[role][form][name].replace("ANSWER", ANSWER)
    if form == "html":
        return {"html": WELCOME + markup.replace("TEXT", html.escape(text))}
    return {"text": markup.replace("WRAPPED", textwrap.fill(text, 72)).replace("TEXT", text)}
