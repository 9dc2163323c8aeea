"""A number as the memo writes it."""

from datetime import date

from tieout.evidence import units

_CURRENCIES_IN_CHINESE = {"CNY": "元", "USD": "美元", "EUR": "欧元", "GBP": "英镑", "HKD": "港元", "JPY": "日元"}
_UNITS_IN_CHINESE = {"months": "个月", "years": "年", "days": "天", "hours": "小时", "x": "倍", "bps": "个基点"}


def shown(value: float, unit: str | None) -> str:
    if unit == "date":
        day = date.fromordinal(int(value))
        return f"{day.day} {day:%B %Y}"
    if unit in units.ISO_CODES:
        return _money(value, unit)
    if unit == "x":
        return f"{value:,.2f}x"
    decimals = 0 if abs(value) >= 1000 else 3 if (unit == "%" and 99 < value < 100) or unit == "MW" else 2
    digits = _trimmed(
        value, 1 if len(f"{value:.9g}".partition(".")[2]) > 3 and abs(value) >= 3 and decimals == 2 else decimals
    )
    if digits == "1" and unit in ("months", "years", "days"):
        unit = unit[:-1]
    return f"{digits}%" if unit == "%" else f"{digits} {unit or ''}".strip()


def shown_in_chinese(value: float, unit: str | None) -> str:
    if unit == "date":
        day = date.fromordinal(int(value))
        return f"{day.year}年{day.month}月{day.day}日"
    if unit in units.ISO_CODES:
        scale, word = next((step for step in ((1e8, "亿"), (1e5, "万")) if abs(value) >= step[0]), (1, ""))
        size = abs(value) / (1e4 if word == "万" else scale)
        digits = _trimmed(size, 0 if size >= 1000 else 2) if word else _plain(size)
        name = _CURRENCIES_IN_CHINESE.get(unit)
        return f"{'-' * (value < 0)}{f'{digits}{word}{name}' if name else f'{unit} {digits}{word}'}"
    if unit in _UNITS_IN_CHINESE:
        return (f"{value:,.2f}" if unit == "x" else shown(value, None)) + _UNITS_IN_CHINESE[unit]
    return shown(value, unit)


def _money(value: float, currency: str) -> str:
    sign, size = "-" * (value < 0), abs(value)
    for scale, word in ((1e9, "billion"), (1e6, "million")):
        if size >= scale:
            return f"{sign}{currency} {_trimmed(size / scale, 2)} {word}"
    return f"{sign}{currency} {_plain(size)}"


def _plain(size: float) -> str:
    return _trimmed(size, 4) if size < 0.5 else f"{size:.2f}" if size < 100 else f"{size:,.0f}"


def _trimmed(value: float, decimals: int) -> str:
    digits = f"{value * (1 + 1e-12):,.{decimals}f}"  # So that a half rounds up, as people round it.
    return digits.rstrip("0").rstrip(".") if decimals else digits
