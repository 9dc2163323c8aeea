"""Numerals to values: digits in either decimal convention, English words and Chinese characters."""

import re

_FULL_WIDTH = str.maketrans("０１２３４５６７８９．％＄￥￡（）／－−\u00a0\u202f\u2009", "0123456789.%$¥£()/--   ")
_LOOKALIKES = str.maketrans("İıſ\u212a", "IisK")

_UNDER_TWENTY = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: value for value, word in enumerate(_UNDER_TWENTY.split())}
_SMALL |= {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
_LARGE = {"thousand": 1e3, "lakh": 1e5, "crore": 1e7, "million": 1e6, "billion": 1e9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "eighth": 8, "tenth": 10, "twentieth": 20, "hundredth": 100}
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
ORDINALS = {word: value for value, word in enumerate(_ORDINALS.split(), 1)} | {"thirtieth": 30}
ORDINAL = rf"(?:(?:twenty|thirty)[\s-])?(?:{'|'.join(ORDINALS)})"

_WORD = "|".join(sorted(_SMALL, key=len, reverse=True))
_PART = "|".join(_PARTS)
_FRACTION = rf"\sand\s(?:(?P<parts>a|(?:{_WORD})(?:-(?:{_WORD}))?)[\s-](?P<part>{_PART})s?|(?P<cents>\d\d|no|xx)/100)"
SHARE = rf"(?P<count>{_WORD})-(?P<size>{_PART})s?(?=\sof\b)"
ENGLISH = (
    rf"(?:{_WORD})\b(?:(?:[\s-]|(?<=hundred)\sand\s|(?<=thousand),\s|(?<=illion),\s)"
    rf"(?:{_WORD}|hundred|{'|'.join(_LARGE)})\b){{0,40}}(?:{_FRACTION}|\spoint(?:\s(?:{_WORD})\b)+)?"
)

_HAN_DIGITS = {
    han: value for row in ("〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖") for value, han in enumerate(row)
} | {"两": 2}
_HAN_TENS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000}
_HAN = "".join(_HAN_DIGITS)
CHINESE = rf"[{_HAN}十拾](?:(?!千[瓦伏])[{_HAN}十拾百佰千仟万亿])*(?:点[{_HAN}]+[万亿]?)?"

FIRST_WORD = "|".join(sorted({word[:3] for word in (*_SMALL, *ORDINALS)}))
FIRST_HAN = f"{_HAN}十拾"
"""How a numeral in words opens. Trying these first spares a pattern most places in a text."""

DIGITS = (
    r"\d{1,3}(?:,\d\d){1,5},\d{3}(?:\.\d+)?(?!,?\d)"  # In lakhs and crores.
    r"|\d(?:[.,]\d+)?[Ee][-+]\d\d|\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d{1,3}(?:\.\d{3}){2,}(?:,\d+)?(?!\d)|\d{1,3}\.\d{3},\d+"
    r"|\d{1,3}(?:['’]\d{3})+(?:[.,]\d+)?|\d+,\d{1,2}(?![\d,])|\d+,\d{4,}|\d+(?:\.\d+)?"
)


def plain_letters(text: str) -> str:
    """Letters such as the Turkish İ match ASCII ones in a pattern that ignores case, but not once lower-cased."""
    return text if text.isascii() else text.translate(_LOOKALIKES)


def narrow(text: str) -> str:
    """Full-width digits and signs as ASCII. The length is unchanged, so spans still hold."""
    if text.isascii():
        return text
    # A full-width comma groups thousands only between full-width digits; elsewhere it ends a clause.
    text = re.sub(r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))", ",", plain_letters(text)).translate(_FULL_WIDTH)
    return re.sub(r"(?<=\d)·(?=\d)", ".", text)  # Some journals raise the decimal point.


def from_digits(written: str, *, decimal_comma: bool = False) -> tuple[float, float]:
    """The value, and the size of its last written digit."""
    mantissa, _, exponent = written.upper().partition("E")
    if exponent:
        return float(written.replace(",", ".")), 10.0 ** (int(exponent) - len(mantissa[2:]))
    digits = re.sub(r"['’ ]", "", written)
    marks = re.findall(r"[.,]", digits)
    head, tail = digits, ""
    if marks:
        before, _, after = digits.rpartition(marks[-1])
        could_group = digits == written and len(after) == 3 and len(set(marks)) == 1 and not before.startswith("0")
        groups = could_group and (len(marks) > 1 or (len(before) <= 3 and (marks[-1] == ".") == decimal_comma))
        if not groups:
            head, tail = before, after
    return float(f"{re.sub('[.,]', '', head)}.{tail}0"), 10.0 ** -len(tail)


def from_english(written: str) -> float:
    words = written.lower()
    words, _, decimals = words.partition(" point ")
    fraction = float("0." + "".join(str(_SMALL[word]) for word in decimals.split()) + "0")
    if found := re.search(_FRACTION, words):
        fraction = (from_english(found["parts"]) or 1) / _PARTS[found["part"]] if found["part"] else 0
        fraction += int(found["cents"]) / 100 if (found["cents"] or "").isdigit() else 0
        words = words[: found.start()]
    total = group = 0.0
    for word in re.findall(r"[a-z]+", words):
        if word == "hundred":
            group *= 100
        elif word in _LARGE:
            size = _LARGE[word]  # In "two thousand million", it multiplies all before it.
            total, group = (total + group) * size if total < size else total + group * size, 0
        else:
            group += _SMALL.get(word, 0)
    return total + group + fraction


def from_share(count: str, size: str) -> float:
    """A share such as one-eighth, as a percentage."""
    return 100 * _SMALL[count.lower()] / _PARTS[size.lower()]


def from_ordinal(written: str) -> int:
    return sum(ORDINALS.get(word) or _SMALL[word] for word in re.findall(r"[a-z]+", written.lower()))


def from_chinese(written: str) -> float:
    whole, point, decimals = written.partition("点")
    if point:
        scale = {"万": 1e4, "亿": 1e8}.get(decimals[-1], 1)
        digits = "".join(str(_HAN_DIGITS[han]) for han in decimals if han in _HAN_DIGITS)
        return (from_chinese(whole) + float(f"0.{digits}")) * scale
    if spoken := re.search("([百千万亿])[一二三四五六七八九]$", whole):  # 一万五 leaves out its last unit.
        whole += {"百": "十", "千": "百", "万": "千", "亿": "千万"}[spoken[1]]
    for mark, size in (("亿", 1e8), ("万", 1e4)):
        if mark in whole:
            high, _, low = whole.rpartition(mark)
            return from_chinese(high) * size + from_chinese(low)
    total = digit = 0.0
    for han in whole:
        if han in _HAN_TENS:
            total, digit = total + (digit or 1) * _HAN_TENS[han], 0
        else:
            digit = digit * 10 + _HAN_DIGITS[han]  # Years are written digit by digit.
    return total + digit
