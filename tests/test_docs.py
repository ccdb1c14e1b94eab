import re
from pathlib import Path

import click
import pytest

from ingroup import cli

ROOT = Path(__file__).parents[1]
PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}


def options(name):
    command = cli.ingroup.get_command(click.Context(cli.ingroup), name)
    return [option for option in command.params if isinstance(option, click.Option)]


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_and_option_is_documented(name):
    manual = "\n".join(PAGES.values())
    assert f"`ingroup {name}" in PAGES[ROOT / "docs" / "reference.md"]
    assert [o.name for o in options(name) if not any(flag in manual for flag in o.opts + o.secondary_opts)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_in_the_docs_use_only_real_options(page):
    for name, rest in re.findall(rf"ingroup ({'|'.join(cli.COMMANDS)})\b([^\n`|#]*)", PAGES[page]):
        real = {flag for option in options(name) for flag in option.opts + option.secondary_opts}
        assert set(re.findall(r"(?<= )--?[a-z][\w-]*", rest)) <= real | {"--help"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
