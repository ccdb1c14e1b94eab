"""Finding phone numbers in normalized text, and leaving other numbers alone.

Almost any run of digits is a phone number in some country. So how it is written, the words before it and the script
around it say where to look, and `phonenumbers` says whether it is a number there.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import phonenumbers
import regex
from phonenumbers import PhoneNumber, PhoneNumberFormat, PhoneNumberType

from ingroup.review.report.masking.spans import ENCODED_SPACE, Span

FEWEST, MOST = 7, 15  # digits
LEAST_UNANNOUNCED = 9  # digits, or one fewer in groups; a shorter number looks like a range or a code
LONGEST_NATIONAL = 13
MOST_PARTS = 7
NEAR = 40  # characters
# Where a number with no 0 in front may be, however it is grouped, by the script of the words around it.
REGION_OF_SCRIPT = {"Latin": "US", "Cyrillic": "RU", "Han": "CN", "Devanagari": "IN", "Greek": "GR"}
GROUPED_LIKE_AMOUNTS = ("ES", "PL", "PT", "CZ")  # 612 345 678
REGIONS = sorted(phonenumbers.SUPPORTED_REGIONS)

RUN = regex.compile(rf"(?:\(?\+ ?)?\(?\d(?:(?: ?\))?[ {ENCODED_SPACE}]?[-./]?[ {ENCODED_SPACE}]?\(?\d)*")
PART = regex.compile(rf"[^ /{ENCODED_SPACE}]*\d\)?")
# What comes before a phone number, and before other numbers.
CUE = regex.compile(
    r"""(?x) (?:
        (?<!\pL) (?: t[eé]l | tlf | ph | fon | mob | cell | fax | sms | te?xt | dial | ring | wa | hotline | handy
            | portable | m[oó]vil | celular | viber | signal | тел | моб | факс | טל | נייד | פקס | ت ) (?!\pL)
        | phone | t[eé]l[eé]f[oó]n | mobil | whats\ ?app | \bcall(?!ed) | contact | \bappel | \bllam | \bruf | anruf
        | телефон | звони(?!л) | ватсап | вайбер
        | هاتف | جوال | موباي?ل | تلي?فو?ن | اتصا?ل(?!ات) | للتواصل | واتس | فاكس | تماس
        | טלפון | התקשר | חייג | וו?א?טסאפ
        | 电话 | 電話 | 手机 | 手機 | 致电 | 拨打 | 热线 | 联系 | 传真 | 전화 | फ़?ोन | [☎📞📱]
    ) (?P<gap> [^\d\n.!?。]{0,24} [.:\s]{0,3} ) $"""
)
OTHER_CUE = regex.compile(
    r"""(?x) (?:
        (?<!\pL) (?P<word> thread | post | topic | comment | message | status | tweet | id | isbn(?:-1[03])? | issn
            | doi | order | ref | case | item | ticket | invoice | serial | version | timestamp | тред | пост | инн
        ) s? \W{0,3} (?:(?:no|nr|number)\W{1,2})?
        | (?P<word> >> | (?:帖子|编号|订单号?|منشور|פוסט)\W{0,2} )
        | (?<!\pL)no\. | [#№\p{Sc}]\ ? | [a-z_=] | [a-z\d][-_.] | \d[,:]
    ) $"""
)
IN_ADDRESS = regex.compile(r"(?:://|[a-z]\.[a-z]{2,}/)[!-~]*$|[a-z]/$")
AND = regex.compile(r"[ ,;/|،、-]*(?:(?:or|and|ou|oder|или|и|أو|او|و|או|或) ?)?")
# What comes after a quantity, or inside a code.
UNIT = regex.compile(r"[a-z_%]|-[a-z]|[,:]\d{1,3}(?!\d)| ?(?:\p{Sc}|usd|eur|dollar|руб|元|人|دولار|ريال|שקל)")

# How numbers are written.
NO_PHONE = regex.compile(
    r"""(?x) (?: (?:1[5-9]|20)\d\d([-./])[01]?\d\1[0-3]?\d | [0-3]?\d([-./])[0-3]?\d\2(?:1[5-9]|20)?\d\d )
        (?:\ .*|-.{5,})?  # a date, and its time
    | 20[0-3]\d(?:0[1-9]|1[0-2])[0-3]\d(?:[-\ ]?[0-2]\d[0-5]\d(?:[0-5]\d)?)?  # the same, unbroken
    | (?:\W*(?:1[5-9]|20)\d\d\b)+  # years
    | \+?\d+\.\d+ | (?:[12]?\d?\d\.){3}[12]?\d?\d  # a decimal, an IP address
    | \+?[1-9]\d{0,2}(?:[\ .]\d{3})*[\ .]000 | [1-9]\d*00000 | \d+00[\ -]+\d+00  # a round amount, a range
    | \d{5}-\d{4} | 97[89](?:-?\d){10}  # a ZIP code, an ISBN
    | .*\([^)]*  # a bracket that does not close
    """
)
IRREGULAR = regex.compile(  # as in a table or a price. Only a cue makes this a phone number
    r"\..*[-/ ]|[-/ ].*\.|/.*/|-.+ .+-|^[1-9]\d*/(?!\d{3}-\d{4}$)|\d-\d+ \d$"
)
UNMISTAKABLE = regex.compile(r"\(\d{3}\) ?\d{3}-\d{4}|\d{3}-\d{3}-\d{4}[a-z]{3}|1\d\d[ -]\d{4}[ -]\d{4}(?![-\d])")
SET_OFF = regex.compile(r"^[^\s/]+$|\)|-\d{3}|\d{3}-|^0[1-9]\d|^\d{3} \d{3,4} \d{4}$")
THOUSANDS = regex.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})+")
LOCAL = regex.compile(r"[2-9]\d\d-\d{4}(?<!0-\d{3}0|-1\d{3}|-20\d\d)")  # North America's, with no area code


def phones(text: str, bare: bool = True) -> Iterator[Span]:
    """Without `bare`, an unbroken run of digits is taken for an id unless something calls it a phone number."""
    previous = None
    for run in RUN.finditer(text):
        parts = [part.span() for part in PART.finditer(text, *run.span())]
        for first, (start, _) in enumerate(parts):  # a run may hold several numbers, or a number and a date
            start = start if first else run.start()
            if previous is not None and start < previous:
                continue
            listed = previous is not None and bool(AND.fullmatch(text, previous, start))
            ends = [end for _, end in reversed(parts[first : first + MOST_PARTS])]
            found = (Candidate(text, start, end, run.span(), listed) for end in ends)
            if phone := next((candidate for candidate in found if candidate.is_phone(bare)), None):
                previous = phone.end
                yield Span(start + (text[start] == "(" and ")" not in phone.written), phone.end, "phone")


@dataclass(frozen=True)
class Candidate:
    text: str
    start: int
    end: int
    run: tuple[int, int]  # the bounds of the digits and separators that it is part of
    listed: bool  # it comes straight after a phone number

    @cached_property
    def written(self) -> str:
        return self.text[self.start : self.end].replace(ENCODED_SPACE, " ").lstrip("(")

    @property
    def before(self) -> str:
        return self.text[max(0, self.start - NEAR) : self.start]

    def is_phone(self, bare: bool) -> bool:
        written, digits = self.written, regex.sub(r"\(0\)|\D", "", self.written)
        if not FEWEST <= len(digits) <= MOST + 2 or NO_PHONE.fullmatch(written):
            return False
        if written.startswith("+"):
            return not self.before[-1:].isdigit() and is_international(digits)
        if self.is_something_else():
            return False
        if (self.listed and self.is_set_off()) or (self.start == self.run[0] and CUE.search(self.before)):
            return len(digits) <= LONGEST_NATIONAL or is_international(digits.removeprefix("00"))
        if (written.isdigit() and not bare) or IRREGULAR.search(written) or not self.is_set_off():
            return False
        around = self.text[max(0, self.start - NEAR) : self.end + NEAR]
        near = [region for script, region in REGION_OF_SCRIPT.items() if regex.search(rf"\p{{{script}}}", around)]
        return is_number(written, digits, tuple(near or ["US"]))

    def is_something_else(self) -> bool:
        """By what is around it: a part of an address or a code, a quantity, or the number of a post."""
        if IN_ADDRESS.search(self.text, max(0, self.start - 5 * NEAR), self.start):
            return True
        if UNMISTAKABLE.match(self.text, self.start):
            return False
        if UNIT.match(self.text, self.end):
            return True
        cue, other = CUE.search(self.before), OTHER_CUE.search(self.before)
        announced = cue is not None and len(cue["gap"]) <= len(" number: #")
        return other is not None and (bool(other["word"]) or not announced)

    def is_set_off(self) -> bool:
        """Whether it stands out from the rest of its run, as no stretch of a table of figures does."""
        leads = self.start == self.run[0] and (self.end == self.run[1] or self.written.startswith("0"))
        return leads or bool(SET_OFF.search(self.written))


@lru_cache(4096)
def is_number(written: str, digits: str, near: tuple[str, ...]) -> bool:
    """For a number that nothing announces."""
    groups = regex.findall(r"\d+", written)
    if THOUSANDS.fullmatch(written):
        return len(groups[0]) == 3 and any(is_mobile(valid(digits, region)) for region in GROUPED_LIKE_AMOUNTS)
    if LOCAL.fullmatch(written):
        return True
    is_grouped = len(groups) > 2 or (len(groups) == 2 and (digits[0] == "0" or "-" not in written))
    if len(digits) < LEAST_UNANNOUNCED - is_grouped:
        return False
    if digits.startswith("00"):
        return valid(f"+{digits[2:]}") is not None
    if digits.startswith("0"):
        return len(digits) <= LONGEST_NATIONAL and any(valid(digits, region) for region in REGIONS)
    if written.isdigit() and digits.startswith("1"):  # far more ids begin so than unbroken American numbers
        return "CN" in near and is_mobile(valid(digits, "CN"))
    if any(valid(digits, region) for region in near) or (len(digits) > 10 and is_mobile(valid(f"+{digits}"))):
        return True
    return len(groups) > 1 and any(groups in national_groups(valid(digits, region)) for region in REGIONS)


def parsed(digits: str, region: str | None = None) -> PhoneNumber | None:
    with suppress(phonenumbers.NumberParseException):
        return phonenumbers.parse(digits, region)
    return None


def valid(digits: str, region: str | None = None) -> PhoneNumber | None:
    number = parsed(digits, region)
    return number if number and phonenumbers.is_valid_number(number) else None


def is_international(digits: str) -> bool:
    """Its length is enough, since the library's ranges lag behind the networks'."""
    number = parsed(f"+{digits}")
    return number is not None and phonenumbers.is_possible_number(number)


def is_mobile(number: PhoneNumber | None) -> bool:
    mobile = PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE_OR_MOBILE
    return number is not None and phonenumbers.number_type(number) in mobile


def national_groups(number: PhoneNumber | None) -> list[list[str]]:
    """How its digits are grouped at home, and after a country's code."""
    forms = PhoneNumberFormat.NATIONAL, PhoneNumberFormat.INTERNATIONAL
    return [regex.findall(r"(?<![+\d])\d+", phonenumbers.format_number(number, form)) for form in forms if number]
