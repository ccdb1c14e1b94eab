"""Dotted paths into nested rows, and the conditions and templates that are made of them.

A path such as `embeds.title` goes through every item of a list, `embeds.0.title` through one, and
`embeds[type=rich].title` through those that meet a condition.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

Record = dict[str, Any]
Getter = Callable[[Any], Any]

OUTER = "^"  # the key under which a post has the object that holds it, such as its chat
STEP = re.compile(r"([^.\[]+)(?:\[([^\]]+)\])?(?:\.(.+))?")
COMPARISON = re.compile(r"((?:[^\[=]|\[[^\]]*\])+?)([!^]?=)(.*)")
PLACEHOLDER = re.compile(r"\{([^}]+)\}")
WORD_GAP = re.compile(r"\w \w|[^\x00-\u024f]")


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


@lru_cache(4096)
def getter(path: str) -> Getter:
    """A function that gives the value at a path, or None. A path through a list gives a list."""
    key, wanted, rest = match.groups() if (match := STEP.fullmatch(path)) else (path, None, None)
    if wanted and wanted.isdecimal():
        return getter(".".join(filter(None, [key, wanted, rest])))
    test, further, index = wanted and condition(wanted), rest and getter(rest), int(key) if key.isdecimal() else None

    def get(value: Any) -> Any:
        if isinstance(value, dict):
            found = value.get(key)
        elif not isinstance(value, list):
            return None
        elif index is None:
            return [one for item in value if isinstance(item, dict) for one in listed(get(item))] or None
        else:
            found = value[index] if index < len(value) else None
        if test:
            found = [item for item in listed(found) if isinstance(item, dict) and test(item)] or None
        return further(found) if further and found is not None else found

    return get


def condition(written: str) -> Callable[[Record], bool]:
    """A test of a record, of which ` & ` joins the parts.

    `a.b` has a value, `!a.b` has none, and `a?` is a key even if its value is null. `a=x|y` is one of those, `a!=x|y`
    has another value, and `a^=x` starts so.
    """
    first, _, others = written.partition(" & ")
    if others:
        one, rest = condition(first), condition(others)
        return lambda record: one(record) and rest(record)
    if written.endswith("?"):
        key = written[:-1]
        return lambda record: key in record
    if not (match := COMPARISON.fullmatch(written)):
        get, absent = getter(written.removeprefix("!")), written.startswith("!")
        return lambda record: (get(record) is None) == absent
    get, values = getter(match[1]), tuple(match[3].split("|"))
    if match[2] == "^=":
        return lambda record: isinstance(found := get(record), str) and found.startswith(values)
    equal = match[2] == "="
    return lambda record: (found := get(record)) is not None and (str(found) in values) == equal


def template(written: str) -> Getter:
    """A function that gives the value at a path, or fills those in braces into a text. None if any has no value."""
    if "{" not in written:
        return getter(written)
    form, getters = PLACEHOLDER.sub("{}", written), [getter(path) for path in PLACEHOLDER.findall(written)]

    def fill(record: Record) -> str | None:
        values = []
        for get in getters:
            if (value := single(get(record))) is None:
                return None
            values.append(value)
        return form.format(*values)

    return fill


def single(value: Any) -> Any:
    """The first of a list. None for an object or an empty text."""
    if type(value) is str:
        return value or None
    if isinstance(value, list):
        value = value[0] if value else None
    return None if value == "" or isinstance(value, (dict, list)) else value


def text_paths(records: Iterable[Record]) -> list[str]:
    """The paths that are likeliest to hold the text: those with the most words."""
    words: Counter[str] = Counter()
    for record in records:
        for path, text in strings_in(record):
            words[path] += len(WORD_GAP.findall(text[:2000]))
    return [path for path, count in words.most_common(3) if count]


def strings_in(value: Any, keys: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield ".".join(keys), value
    elif isinstance(value, list):
        yield from (found for item in value[:20] if isinstance(item, dict) for found in strings_in(item, keys))
    elif isinstance(value, dict) and len(keys) < 12:
        yield from (found for key, item in value.items() for found in strings_in(item, (*keys, str(key))))
