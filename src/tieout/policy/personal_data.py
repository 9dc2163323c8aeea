"""Finding personal data in text that is full of other numbers. Names and street addresses are not found."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

# One character for one, so that a span found in the plain text is the same span of the original.
_PLAIN = {0xFEE0 + code: chr(code) for code in range(0x21, 0x7F)} | str.maketrans(
    "\u00a0\u2009\u202f\u3000‐‑–", "    ---"
)
_ID_WEIGHTS, _ID_CHECKS = (7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2), "10X98765432"
_START, _END = r"(?<![A-Za-z0-9])(?<!\d\.)(?<![A-Za-z]-)", r"(?![A-Za-z0-9])(?!\.\d)"
_NOT_MONEY = r"(?<![$€£¥￥])(?<![$€£¥￥] )(?<!人民币)(?<!RMB )(?<!CNY )(?<!USD )"
_NO_UNIT = r"(?! ?(?:[元股%]|美元|万|亿|yuan|shares|dollars))"
_LINK = r"(?:\s?(?:no\.?|number|#|is|at|on|me|us|him|her|号码|号|为|是|[:.,(])){0,5}\s?"
_OF_A_THING = re.compile(
    r"(?i:serial|order|invoice|contract|reference|registration|tracking|ticket|part|S/N|ref|序列|订单|发票|合同|注册|编|单)"
    rf"{_LINK}$"
)
_BORN = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"


@dataclass(frozen=True)
class Span:
    what: str
    start: int
    end: int


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_a_chinese_id(text: str) -> bool:
    plain = re.sub(r"[ -]", "", text).upper()
    return _ID_CHECKS[sum(int(d) * weight for d, weight in zip(plain, _ID_WEIGHTS, strict=False)) % 11] == plain[-1]


def _is_a_hong_kong_id(text: str) -> bool:
    *body, check = (36 if one == " " else int(one, 36) for one in re.sub(r"[ ()]", "", text).rjust(9))
    return (sum(value * weight for value, weight in zip(body, range(9, 1, -1), strict=True)) + check) % 11 == 0


def _is_a_card(text: str) -> bool:
    digits = list(map(int, reversed(_digits(text))))
    is_years = all(re.fullmatch(r"(?:19|20)\d\d", group) for group in re.split(r"[ -]", text))
    return not is_years and (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _is_an_iban(text: str) -> bool:
    plain = text.replace(" ", "")
    return int("".join(str(int(character, 36)) for character in plain[4:] + plain[:4])) % 97 == 1


def _is_not_round(text: str) -> bool:
    """A bare 13800000000 is far more often ¥13.8 billion than a telephone."""
    return not text.endswith("00000")


def _is_no_date_or_year(text: str) -> bool:
    return not re.fullmatch(r"(?:19|20)\d\d[-. ](?:\d\d?[-.]\d\d?|(?:19|20)\d\d)|\d\d?[-.]\d\d?[-.](?:19|20)\d\d", text)


def _could_be_dialled(text: str) -> bool:
    return 7 <= len(_digits(text)) <= 15 and _is_no_date_or_year(text)


# Where a pattern has the group `it`, the rest is a cue, without which the number could be anything.
_KINDS: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    (
        "e-mail address",
        r"(?<![A-Za-z0-9._%+-])[A-Za-z0-9._%+-]{1,64}@(?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}",
        bool,
    ),
    (
        "e-mail address",
        r"(?i:(?<![\w.+-])[\w.+-]{1,64} ?[\[(]at[\])] ?[\w-]{1,63} ?(?:[\[(]dot[\])]|\.) ?[a-z]{2,24})",
        bool,
    ),
    ("Chinese ID number", rf"{_START}[1-9]\d{{5}}[ -]?(?:19|20)\d\d{_BORN}[ -]?\d{{3}}[\dXx]{_END}", _is_a_chinese_id),
    ("Chinese ID number", rf"(?i:身份证件?|身份号码|\bID(?: card)?){_LINK}(?P<it>\d{{15}}(?:\d\d[\dXx])?){_END}", bool),
    ("Hong Kong ID number", rf"{_START}[A-Z]{{1,2}}\d{{6}}(?: ?\([\dA]\)|A{_END})", _is_a_hong_kong_id),
    ("Hong Kong ID number", rf"(?i:HKID|identity card|身份证){_LINK}(?P<it>[A-Z]{{1,2}}\d{{6}} ?\(?[\dA]\)?)", bool),
    ("US Social Security number", rf"{_START}(?<!-)(?!000|666|9)\d{{3}}-(?!00)\d\d-(?!0000)\d{{4}}{_END}(?!-)", bool),
    (
        "US Social Security number",
        rf"(?i:\bSSN|social security){_LINK}(?P<it>\d{{3}}[ -]?\d\d[ -]?\d{{4}}){_END}",
        bool,
    ),
    ("passport number", rf"(?i:passport|护照){_LINK}(?P<it>(?=[A-Z]*\d)[A-Z\d]{{6,11}}){_END}", bool),
    ("bank account", rf"{_START}[A-Z]{{2}}\d\d(?: ?[A-Z\d]{{4}}){{2,7}}(?: ?[A-Z\d]{{1,3}})?{_END}", _is_an_iban),
    (
        "bank account",
        rf"(?i:\b(?:account|acct|a/c|sort code|routing)|账号|帐号|账户|户口|卡号){_LINK}"
        rf"(?P<it>\d[\d -]{{4,26}}\d){_END}{_NO_UNIT}",
        _is_no_date_or_year,
    ),
    ("card number", rf"{_START}{_NOT_MONEY}[3-6]\d{{3}}(?:[ -]?\d){{11,15}}{_END}{_NO_UNIT}", _is_a_card),
    (
        "telephone number",
        rf"(?i:\b(?:tel|telephone|phone|mobile|mob|cell|fax|call|whatsapp|reached|dial|text|direct line)"
        rf"|电话|手机|手提|传真|联系方式|致电){_LINK}(?P<it>\+?\(?\d[\d ().-]{{5,20}}\d){_END}",
        _could_be_dialled,
    ),
    (
        "telephone number",
        rf"{_START}(?:\+|00(?=[1-9]\d? ))\d{{1,3}}[ .-]?(?:\(\d{{1,4}}\)[ .-]?)?\d(?:[ .-]?\d){{6,11}}{_END}{_NO_UNIT}",
        bool,
    ),
    (
        "telephone number",
        rf"{_START}{_NOT_MONEY}(?:86[ -]?)?1[3-9]\d([ -]?)\d{{4}}\1\d{{4}}{_END}{_NO_UNIT}",
        _is_not_round,
    ),
    ("telephone number", rf"{_START}(?<!-)(?:0\d{{2,3}}-|\(0\d{{2,3}}\) ?)\d{{3,4}}[ -]?\d{{4}}{_END}", bool),
    ("telephone number", rf"{_START}(?:1-)?(?:\([2-9]\d\d\) ?\d{{3}}-|[2-9]\d\d([.-])\d{{3}}\1)\d{{4}}{_END}", bool),
    # As most of Europe writes them: no amount begins with a zero.
    (
        "telephone number",
        rf"{_START}(?<!-)\(?0[1-9]\d{{0,3}}\)?(?:[ ./]\d{{2,8}}){{1,4}}{_END}",
        lambda text: 10 <= len(_digits(text)) <= 12,
    ),
    ("telephone number", rf"{_START}(?<!-)07\d{{9}}{_END}", bool),
)
_PATTERNS = tuple((what, re.compile(pattern), is_sound) for what, pattern, is_sound in _KINDS)


def personal_data_in(text: str) -> Iterator[Span]:
    """No two overlap."""
    plain, taken = text.translate(_PLAIN), set[int]()
    for what, pattern, is_sound in _PATTERNS:
        for found in pattern.finditer(plain):
            start, end = found.span("it" if "it" in pattern.groupindex else 0)
            is_of_a_thing = what == "telephone number" and _OF_A_THING.search(
                plain, max(0, found.start() - 30), found.start()
            )
            if is_sound(plain[start:end]) and not is_of_a_thing and taken.isdisjoint(range(start, end)):
                taken.update(range(start, end))
                yield Span(what, start, end)
