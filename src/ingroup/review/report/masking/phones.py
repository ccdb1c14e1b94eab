"""Finding phone numbers in normalized text, and leaving other numbers alone.

Digits in groups are a phone number unless they are plainly something else, such as a date or an amount. An unbroken run
is more often an id, so a word must announce it, or `phonenumbers` must know it.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import phonenumbers
import regex
from phonenumbers import PhoneNumber, PhoneNumberType, is_valid_number

from ingroup.review.report.masking.spans import CONTACTS, ENCODED_SPACE, Span

FEWEST_ANNOUNCED, FEWEST, FEWEST_UNBROKEN, MOST = 5, 7, 9, 13  # digits, without a country's code
MOST_PARTS = 7
NEAR = 40  # characters
# Where an unbroken number with no 0 in front may be, by the script of the words around it.
REGION_OF_SCRIPT = {"Latin": "US", "Cyrillic": "RU", "Han": "CN", "Devanagari": "IN", "Greek": "GR"}
GROUPED_LIKE_AMOUNTS = ("ES", "PL", "PT", "CZ")  # 612 345 678

RUN = regex.compile(rf"(?:\(?\+ ?)?\(?\d(?:(?: ?\))?[ {ENCODED_SPACE}]?[-./]?[ {ENCODED_SPACE}]?\(?\d)*")
PART = regex.compile(rf"[^ /{ENCODED_SPACE}]*\d\)?")

# What stands around a number.
CUE = regex.compile(rf"(?x) (?:{CONTACTS['phone_cues']}) (?P<gap> [^\d\n.!?。]{{0,24}} [.:\s]{{0,3}} ) \Z")
ID_CUE = regex.compile(rf"(?x) (?:{CONTACTS['id_cues']}) \Z")
IN_ADDRESS = regex.compile(r"(?:://|[a-z]\.[a-z]{2,}/)[!-~]*\Z|[a-z]/\Z")
IN_CODE = regex.compile(r"(?:(?<!\pL)no\.|[#№\p{Sc}] ?|[a-z_=]|[a-z\d][-_.]|\d[,:])\Z")
UNIT = regex.compile(r"[a-z_%]|-[a-z]|[,:]\d{1,3}(?!\d)| ?(?:\p{Sc}|usd|eur|dollar|руб|元|人|دولار|ريال|שקל)")
AND = regex.compile(r"[ ,;/|،、-]*(?:(?:or|and|ou|oder|или|и|أو|او|و|או|或) ?)?")

# How it is written.
NO_PHONE = regex.compile(
    r"""(?x) (?: (?:1[5-9]|20)\d\d([-./\ ])[01]?\d\1[0-3]?\d
        | (?:\d\d?-(?=\d+\.))? [0-3]?\d([-./])[0-3]?\d\2(?:1[5-9]|20)?\d\d ) (?:\ .*|-.{5,})?  # a date, and its time
    | 20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d(?:[-\ ]?[0-2]\d[0-5]\d(?:[0-5]\d)?)?  # the same, unbroken
    | (?:\W*(?:1[5-9]|20)\d\d\b)+ | (?:1[5-9]|20)\d\d\W+\d\d? | \d\d?\W+(?:1[5-9]|20)\d\d  # years
    | \+?\d+\.\d+ | (?:[12]?\d?\d\.){3}[12]?\d?\d  # a decimal, an IP address
    | \+?[1-9]\d{0,2}(?:[\ .]\d{3})*[\ .]?000 | [1-9]\d*00000 | \d+00[\ -]+\d+00  # a round amount, a range
    | \d{5}-\d{4} | 97[89](?:-?\d){10}  # a ZIP code, an ISBN
    | .*\([^)]*  # a bracket that does not close
    """
)
UNMISTAKABLE = regex.compile(r"\(\d{3}\) ?\d{3}-\d{4}|\d{3}-\d{3}-\d{4}[a-z]{3}|1\d\d[ -]\d{4}[ -]\d{4}(?![-\d])")
THOUSANDS = regex.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})+")
GROUPED = regex.compile(
    r"""(?x) (?: (?:\d\ ?\()? \d{2,5} \ ?\)[\ -]? | 0\d{1,4}\ ?[-/]\ ? | \d{3}[-/]\ ?(?=\d{3}-) )?  # an area's code
        (?: \d{1,5} (?:[\ -]\d)? (?:\ \d{2,8})* (?:-\d{2,8})* | \d{2,4} (?:\.\d{2,4})+ | (?<=\D)\d{4,9} )"""
)
FIGURES = regex.compile(  # only where no area's code comes first
    r"""(?x) 1\d{2,3}\W\d{4} | \d+0\W\d+0  # a range
    | (?:.*\W)?(?:1[5-9]|20)\d\d(?:\W.*)?  # a year beside a count
    | \d\d?\W\d{5,} | \d{4,}\W\d{1,3} | \d\W\d\W.*  # groups of uneven length
    """
)
DASHED_PAIRS = regex.compile(r"[2-9]\d?-\d\d-\d\d")  # a town's number in much of Europe


def phones(text: str, unbroken: bool = True) -> Iterator[Span]:
    """Without `unbroken`, such a run of digits is taken for an id unless something calls it a phone number."""
    previous = -1  # where the last one ended
    for run in RUN.finditer(text):
        parts = [part.span() for part in PART.finditer(text, *run.span())]
        for first, (start, _) in enumerate(parts):  # a run may hold several numbers, or a number and a date
            start = start if first else run.start()
            is_listed = previous >= 0 and bool(AND.fullmatch(text, previous, start))
            before = text[max(0, start - 5 * NEAR) : start]
            for _, end in reversed(parts[first : first + MOST_PARTS]) if start >= previous else ():
                written = text[start:end].replace(ENCODED_SPACE, " ").lstrip("(")
                stands_out = is_set_off(written, start == run.start(), end == run.end())
                if stands_out and is_phone(written, before, text[end : end + NEAR], is_listed, unbroken):
                    yield Span(start + (text[start] == "(" and ")" not in written), end, "phone")
                    previous = end
                    break


def is_set_off(written: str, is_first: bool, is_last: bool) -> bool:
    """Whether it stands out from the rest of its run, as no stretch of a table of figures does."""
    is_distinct = regex.search(r"^\+|^[^\s/]+$|\)|-\d{3}|\d{3}-|^0[1-9]\d|^\d{3} \d{3,4} \d{3,4}$", written)
    return bool(is_distinct) or (is_first and (is_last or written.startswith("0")))


def is_phone(written: str, before: str, after: str, is_listed: bool, unbroken: bool) -> bool:
    """`is_listed` if it comes straight after a phone number."""
    digits, near = regex.sub(r"\(0\)|\D", "", written), before[-NEAR:]
    if len(digits) < FEWEST_ANNOUNCED or NO_PHONE.fullmatch(written):
        return False
    if written.startswith("+"):
        return len(digits) >= FEWEST and not before[-1:].isdigit() and is_international(digits)
    cue = CUE.search(near)
    is_announced = cue is not None and len(cue["gap"]) <= len(" number: #")
    is_other = UNIT.match(after) or ID_CUE.search(near) or (IN_CODE.search(near) and not is_announced)
    if IN_ADDRESS.search(before) or (is_other and not UNMISTAKABLE.match("(" * (")" in written) + written + after)):
        return False
    if len(digits) > MOST:
        return bool(cue or is_listed or digits.startswith("00")) and is_international(digits.removeprefix("00"))
    if len(digits) < FEWEST:
        return not THOUSANDS.fullmatch(written) and (is_announced or is_listed or bool(DASHED_PAIRS.fullmatch(written)))
    if cue or is_listed:
        return True
    if not written.isdigit():
        return is_grouped_as_phone(written, digits)
    regions = [region for script, region in REGION_OF_SCRIPT.items() if regex.search(rf"\p{{{script}}}", near + after)]
    return unbroken and len(digits) >= FEWEST_UNBROKEN and is_known(digits, tuple(regions or ["US"]))


def is_grouped_as_phone(written: str, digits: str) -> bool:
    if not THOUSANDS.fullmatch(written):
        has_area = len(digits) >= 10 or digits.startswith("0") or ")" in written
        return bool(GROUPED.fullmatch(written)) and (has_area or not FIGURES.fullmatch(written))
    if len(digits) == 9:
        return any(is_mobile(parsed(digits, region)) for region in GROUPED_LIKE_AMOUNTS)
    return len(digits) > 10 and is_mobile(parsed(f"+{digits}"))


@lru_cache(4096)
def is_known(digits: str, regions: tuple[str, ...]) -> bool:
    """Whether it is a number in one of these regions, or in any if it begins with 0 or a country's code."""
    if digits.startswith("00"):
        return is_valid_number(parsed(f"+{digits[2:]}"))
    if digits.startswith("0"):
        return any(is_valid_number(parsed(digits, region)) for region in sorted(phonenumbers.SUPPORTED_REGIONS))
    if digits.startswith("1"):  # far more ids begin so than unbroken American numbers
        return "CN" in regions and is_mobile(parsed(digits, "CN"))
    is_abroad = len(digits) > 10 and is_mobile(parsed(f"+{digits}"))
    return is_abroad or any(is_valid_number(parsed(digits, region)) for region in regions)


def parsed(digits: str, region: str | None = None) -> PhoneNumber:
    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.parse(digits, region)
    return PhoneNumber(0, 0)


def is_international(digits: str) -> bool:
    """Its length is enough, since the library's ranges lag behind the networks'."""
    return phonenumbers.is_possible_number(parsed(f"+{digits}"))


def is_mobile(number: PhoneNumber) -> bool:
    return phonenumbers.number_type(number) in (PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE)
