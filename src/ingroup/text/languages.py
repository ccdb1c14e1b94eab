"""The table of languages, which is languages.toml."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

UNDETERMINED = "und"


@dataclass(frozen=True)
class Language:
    """Word lists are strings of words in ordinary spelling. The defaults are the neutral fallback."""

    name: str = "undetermined"
    script: str = ""
    stemmer: str = ""
    unspaced: list[str] = field(default_factory=list)
    fold: dict[str, str] = field(default_factory=dict)
    common: str = ""
    stop: str = ""
    keep: str = ""
    us: str = ""
    them: str = ""
    threat: str = ""
    praise: str = ""


@cache
def languages() -> dict[str, Language]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {code: Language(**row) for code, row in table.items()}


def language(code: str) -> Language:
    return languages().get(code) or Language(name=code if code != UNDETERMINED else "undetermined")


@cache
def letter_folds() -> dict[int, str]:
    return {ord(letter): plain for row in languages().values() for letter, plain in row.fold.items()}


@cache
def unspaced_scripts() -> frozenset[str]:
    """The scripts that are cut into single characters, since spaces do not part their words."""
    return frozenset(script for row in languages().values() for script in row.unspaced)
