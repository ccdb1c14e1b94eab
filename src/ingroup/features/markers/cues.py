"""The lists of cues.toml: everyday words that show how the word beside them is used."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from ingroup.features.markers.matcher import PhraseMatcher
from ingroup.text.languages import language

PRONOUNS = {"own": "us", "other": "them"}


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def matcher_of(name: str, codes: tuple[str, ...]) -> PhraseMatcher | None:
    return PhraseMatcher.of(listed, codes) if (listed := cues(name, codes)) else None


def cues(name: str, codes: Sequence[str]) -> list[str]:
    """A list of cues.toml, or else of the table of languages, in all of these languages."""
    if name in table():
        return entries(table()[name])
    return [
        cue
        for code in codes
        for cue in entries(table().get(code, {}).get(name, ""))
        or getattr(language(code), PRONOUNS.get(name, name), "").split()
    ]


def entries(listed: str) -> list[str]:
    return [entry.strip() for entry in listed.split(",") if entry]
