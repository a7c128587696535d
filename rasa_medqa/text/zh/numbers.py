"""Numbers and units in Chinese."""

from __future__ import annotations

import re

import cn2an

from rasa_medqa.text import units
from rasa_medqa.text.language import Numbers
from rasa_medqa.text.quantities import AGE, DAYS_A_YEAR

_DIGIT = "[零一二两三四五六七八九]"
_DIGIT_OR_PLACE = "[零一二两三四五六七八九十百千万]"
# 两三 and 十七八 are "two or three" and "seventeen or eighteen".
_NEIGHBOURS = re.compile(rf"(.*?)({_DIGIT})({_DIGIT})([十百]?)")
# Chinese keyboards give 39。2 and 2点8. 9点30 and 9点5分 are times of day.
_MIXED_DECIMAL = r"\d{1,3}[。点]\d(?![\d分.、])"
_FEW = {
    "半": (0.5, 0.5),
    "几": (2.0, 9.0),
    "俩": (2.0, 2.0),
    "仨": (3.0, 3.0),
    "几十": (20.0, 90.0),
}


def value_of(words: str) -> tuple[float, float] | None:
    """Return the least and the most that a number in words may mean."""
    if words in _FEW:
        return _FEW[words]
    if re.fullmatch(_MIXED_DECIMAL, words):
        value = float(re.sub("[。点]", ".", words))
        return value, value
    readings = words, words
    if words.endswith("几"):
        readings = words[:-1] + "一", words[:-1] + "九"
    elif (pair := _NEIGHBOURS.fullmatch(words)) and not {"零", "点"} & set(words):
        before, first_digit, second_digit, place = pair.groups()
        readings = before + first_digit + place, before + second_digit + place
    try:
        low, high = sorted(float(cn2an.cn2an(reading, "smart")) for reading in readings)
    except (ValueError, KeyError, IndexError):
        return None
    return low, high


def fraction_of(filler: str, unit: str, rest: str) -> float:
    """Return what 一个半月, 一岁半, 38度5 and 一岁三个月 add to their whole number."""
    if "半" in filler or rest == "半":
        return 0.5
    if not rest:
        return 0.0
    amount = value_of(rest.strip("零个多月"))
    if not amount:
        return 0.0
    # Months follow an age in years, and tenths follow degrees.
    return amount[0] / 12 if unit == "岁" else amount[0] / 10


NUMBERS = Numbers(
    in_words=(
        rf"[一二两三四五六七八九十]{_DIGIT_OR_PLACE}{{0,7}}(?:点{_DIGIT}{{1,2}}(?![十刻]))?(?:(?<=十)几)?"
        rf"|零点{_DIGIT}{{1,2}}|几十?|[半俩仨]|{_MIXED_DECIMAL}"
    ),
    value_of=value_of,
    fraction_of=fraction_of,
    stands_alone=re.compile(rf"\d.*|.+点.+|.?十{_DIGIT}|[二三四五六七八九]十|.百.*"),
    idioms=re.compile(
        r"几[^十个天]|几个?[天月](?![了前])|一[点下些]|十分(?!钟)|半天|一度|十二指|一天到晚"
    ),
    units={
        **units.SYMBOLS,
        "岁": (AGE, DAYS_A_YEAR),
        "周岁": (AGE, DAYS_A_YEAR),
        "月龄": (AGE, units.DAYS_A_MONTH),
        "月大": (AGE, units.DAYS_A_MONTH),
        "周大": (AGE, 7.0),
        "天大": (AGE, 1.0),
        "分钟": units.MINUTE,
        "小时": units.HOUR,
        "钟头": units.HOUR,
        "天": units.DAY,
        "日": units.DAY,
        "周": units.WEEK,
        "星期": units.WEEK,
        "礼拜": units.WEEK,
        "月": units.MONTH,
        "年": units.YEAR,
        "公斤": units.KILOGRAM,
        "千克": units.KILOGRAM,
        "斤": ("weight", 0.5),
        "克": units.GRAM,
        "毫克": units.MILLIGRAM,
        "微克": units.MICROGRAM,
        "毫升": units.MILLILITRE,
        "毫米": units.MILLIMETRE,
        "厘米": units.CENTIMETRE,
        "公分": units.CENTIMETRE,
        "度": units.DEGREE,
        "摄氏度": units.DEGREE,
        "毫米汞柱": units.SYMBOLS["mmhg"],
        "毫摩尔": units.SYMBOLS["mmol/l"],
        "克每升": units.SYMBOLS["g/l"],
        "克/升": units.SYMBOLS["g/l"],
        "单位": units.INTERNATIONAL_UNIT,
        **dict.fromkeys("片粒颗丸", units.TABLET),
        **dict.fromkeys("盒瓶板", units.PACK),
        **dict.fromkeys("元块", ("money", 1.0)),
        **dict.fromkeys("针剂", ("doses", 1.0)),
        **dict.fromkeys("楼层", ("floor", 1.0)),
        **dict.fromkeys("类级", ("grade", 1.0)),
        "次": ("times", 1.0),
        "号": ("number", 1.0),
        "型": ("type", 1.0),
        "价": ("valency", 1.0),
        "期": ("stage", 1.0),
    },
    filler=" ?[多来余几]?个?[多半]?",
    rest=(
        rf"半|(?<=度)(?:\d|{_DIGIT})(?![\d天次直个小周多般样点])"
        rf"|(?<=岁)零?(?:\d\d?|{_DIGIT_OR_PLACE}{{1,2}})个多?月"
    ),
    range_joint="[-~—至到]",
    at_least_before="超过|大于|高于|[>≥]",
    at_most_before="不满|未满|不足|不到|小于|低于|不超过|[<≤]",
    at_least_after="[及或]?以上|[以之]?后",
    at_most_after="[及或]?以下|[以之]?内",
)
