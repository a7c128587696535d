"""Shows a spreadsheet's number as Excel does: 0.75 in the format `0%` is 75%.

The one Python library for this, ssf, fails with current Babel and brings LGPL code.
"""

from __future__ import annotations

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

# Formats that a file names only by number, as Chinese Excel shows them.
LOCAL_FORMATS = {
    14: "yyyy/m/d",
    22: "yyyy/m/d h:mm",
    **dict.fromkeys((5, 6), '"¥"#,##0;"¥"-#,##0'),
    **dict.fromkeys((7, 8), '"¥"#,##0.00;"¥"-#,##0.00'),
    **dict.fromkeys((27, 36, 50, 52, 57), 'yyyy"年"m"月"'),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), 'm"月"d"日"'),
    30: "m-d-yy",
    31: 'yyyy"年"m"月"d"日"',
    32: 'h"时"mm"分"',
    33: 'h"时"mm"分"ss"秒"',
    **dict.fromkeys((34, 55), '上午/下午h"时"mm"分"'),
    **dict.fromkeys((35, 56), '上午/下午h"时"mm"分"ss"秒"'),
}
# The day that serial number 0 stands for, from March 1900 on.
EPOCH = datetime(1899, 12, 30)
_SECONDS_A_DAY = 86_400
_SECONDS_IN = {"h": 3600, "m": 60, "s": 1}
# Excel keeps this many significant digits.
_STORED_DIGITS = 15
# The General format shows this many.
_GENERAL_DIGITS = 10
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|g/通用格式|am/pm|上午/下午|e[+-]0+'
    r"|y+|m+|d+|h+|s+|a{3,4}|.",
    re.IGNORECASE | re.DOTALL,
)
_GENERAL = ("general", "g/通用格式", "@")
# The placeholders for digits.
_PLACES = ("0", "#", "?")
_TIME_PART = re.compile(r"[ymdhs]+|a{3,4}|am/pm|上午/下午|\[(?:h+|m+|s+)\]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
_COMPARISONS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
# These stand for the computer's own long date and time, whatever follows them.
_SYSTEM_FORMATS = {"[$-f800]": 'yyyy"年"m"月"d"日"', "[$-f400]": "h:mm:ss"}
_WEEKDAYS = "一二三四五六日"


class UnknownFormatError(ValueError):
    """A format that cannot be shown as Excel would."""


def shown_number(value: float, code: str, epoch: datetime = EPOCH) -> str:
    """Return a number in a format. A date or a time is its days since `epoch`."""
    code = _SYSTEM_FORMATS.get(code[: len("[$-f800]")].lower(), code)
    # [DBNum1] and its like write Chinese numerals.
    if re.search(r"\[dbnum", code, re.IGNORECASE):
        raise UnknownFormatError(code)
    tokens, needs_sign = _section_for(value, _sections(code))
    if any(_TIME_PART.fullmatch(token) for token in tokens):
        return _shown_time(value, tokens, epoch, code).strip()
    number = Decimal(f"{abs(value):.{_STORED_DIGITS}g}")
    number *= 100 ** tokens.count("%")
    sign = "-" if needs_sign else ""
    return sign + _shown_digits(number, tokens).strip()


def shown_text(text: str, code: str) -> str:
    """Return text in a format, which may add to it: `@"片"`."""
    tokens = _sections(code)[-1] if "@" in code else []
    if "@" not in tokens:
        return text
    return "".join(text if token == "@" else _literal(token) for token in tokens)


def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _section_for(value: float, sections: list[list[str]]) -> tuple[list[str], bool]:
    """Return the section that shows a value, and whether a minus sign must be added."""
    if len(sections) > 1 and "@" in sections[-1]:
        sections = sections[:-1]
    conditions = [_CONDITION.search("".join(section)) for section in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS[condition[1]](value, float(condition[2])):
                return section, value < 0
        return ["General"], value < 0
    if value < 0 and len(sections) > 1:
        return sections[1], False
    if value == 0 and len(sections) > 2:
        return sections[2], False
    return sections[0], value < 0


def _literal(token: str) -> str:
    """Return the text that a token shows, whatever the number."""
    # A currency, such as [$¥-804].
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    # Colours, conditions and padding.
    if token[0] in "[_*":
        return ""
    if token[0] == '"':
        return token[1:-1]
    return token.removeprefix("\\")


def _general(number: Decimal) -> str:
    if number != number.to_integral_value():
        whole_digits = number.adjusted() + 1
        # Even a large number keeps two decimals.
        digits = max(_GENERAL_DIGITS, whole_digits + 2)
        number = Decimal(f"{number:.{digits}g}")
    return f"{number.normalize():f}"


def _shown_digits(number: Decimal, tokens: list[str]) -> str:
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return "".join(
            _general(number) if token.lower() in _GENERAL else _literal(token) for token in tokens
        )
    if fraction := re.search(r"([#0]+ )?[#0?]+/([#0?]+|[1-9]\d*)", "".join(tokens)):
        before, _, after = "".join(tokens).partition(fraction[0])
        shown = _shown_fraction(number, fraction[2], is_mixed=bool(fraction[1]))
        return shown_text(shown, f"{before}@{after}")
    tokens = list(tokens)
    for at, token in enumerate(tokens):
        if re.fullmatch(r"[eE][+-]0+", token):
            power = number.adjusted() if number else 0
            number = number.scaleb(-power)
            tokens[at] = f'"E{power:+0{len(token) - 1}}"'
    # Each comma after the last digit divides by a thousand.
    while tokens[places[-1] + 1 : places[-1] + 2] == [","]:
        number /= 1000
        del tokens[places[-1] + 1]
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimals = len([at for at in places if at > point])
    rounded = number.scaleb(decimals).to_integral_value(ROUND_HALF_UP).scaleb(-decimals)
    whole, _, rest = f"{rounded:.{decimals}f}".partition(".")
    return _whole_part(whole.lstrip("0"), tokens[:point]) + _decimal_part(rest, tokens[point:])


def _whole_part(digits: str, tokens: list[str]) -> str:
    """Fill the places from the right. The leftmost takes all the digits that are left."""
    places = [at for at, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return "".join(map(_literal, tokens)) + digits
    if "," in tokens[places[0] : places[-1]]:
        grouped = f"{int(digits or 0):,}" if digits or "0" in tokens else ""
        before = tokens[: places[0]]
        after = tokens[places[-1] + 1 :]
        return "".join([*map(_literal, before), grouped, *map(_literal, after)])
    parts = list(map(_literal, tokens))
    for at in reversed(places):
        taken = digits if at == places[0] else digits[-1:]
        digits = digits.removesuffix(taken)
        parts[at] = taken or tokens[at].strip("#?")
    return "".join(parts)


def _decimal_part(digits: str, tokens: list[str]) -> str:
    remaining = list(digits.rstrip("0"))
    parts = []
    for token in tokens:
        if token not in _PLACES:
            parts.append(_literal(token))
        elif remaining:
            parts.append(remaining.pop(0))
        elif token == "0":
            parts.append("0")
    return "".join(parts)


def _shown_fraction(number: Decimal, below: str, *, is_mixed: bool) -> str:
    """`below` is what the format has after its slash: placeholders, or a fixed denominator."""
    if below[0] in _PLACES:
        nearest = Fraction(number).limit_denominator(10 ** len(below) - 1)
        numerator = nearest.numerator
        denominator = nearest.denominator
    else:
        denominator = int(below)
        numerator = int((number * denominator).to_integral_value(ROUND_HALF_UP))
    if not is_mixed:
        return f"{numerator}/{denominator}"
    whole, numerator = divmod(numerator, denominator)
    if not numerator:
        return str(whole)
    return f"{whole} {numerator}/{denominator}" if whole else f"{numerator}/{denominator}"


def _shown_time(days: float, tokens: list[str], epoch: datetime, code: str) -> str:
    seconds = round(days * _SECONDS_A_DAY)
    # Excel would show ####, or parts of a second.
    if not 0 <= days < (datetime.max - epoch).days or "0" in tokens:
        raise UnknownFormatError(code)
    moment = epoch + timedelta(seconds=seconds)
    parts = {at: token.lower() for at, token in enumerate(tokens) if _TIME_PART.fullmatch(token)}
    has_am_pm = any("/" in part for part in parts.values())
    # Padded, so that every part has a neighbour on both sides.
    letters = ["", *(part.lstrip("[")[0] for part in parts.values()), ""]
    shown = list(map(_literal, tokens))
    for order, (at, part) in enumerate(parts.items(), 1):
        # `m` is minutes after hours or before seconds, and else the month.
        if part in ("m", "mm") and (letters[order - 1] == "h" or letters[order + 1] == "s"):
            shown[at] = f"{moment.minute:0{len(part)}}"
        elif part[0] == "[":
            # [h] is the time elapsed, which may pass 24 hours.
            shown[at] = str(seconds // _SECONDS_IN[part[1]])
        elif part[0] == "h" and has_am_pm:
            shown[at] = f"{moment.hour % 12 or 12:0{len(part)}}"
        else:
            shown[at] = _time_part(moment, part)
    return "".join(shown)


def _time_part(moment: datetime, part: str) -> str:
    if "/" in part:
        morning, afternoon = part.upper().split("/")
        return morning if moment.hour < 12 else afternoon
    names = {
        "y": f"{moment:%y}",
        "yy": f"{moment:%y}",
        "mmm": calendar.month_abbr[moment.month],
        "mmmm": calendar.month_name[moment.month],
        "mmmmm": calendar.month_name[moment.month][0],
        "ddd": calendar.day_abbr[moment.weekday()],
        "dddd": calendar.day_name[moment.weekday()],
        "aaa": _WEEKDAYS[moment.weekday()],
        "aaaa": "星期" + _WEEKDAYS[moment.weekday()],
    }
    if part in names:
        return names[part]
    numbers = {
        "y": moment.year,
        "m": moment.month,
        "d": moment.day,
        "h": moment.hour,
        "s": moment.second,
    }
    return f"{numbers[part[0]]:0{min(len(part), 2)}}"
