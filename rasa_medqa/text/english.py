"""What the code knows about English wording. Every pattern reads normalised text."""

from __future__ import annotations

import re

from .english_words import (  # noqa: F401
    UNIT,
    is_common,
    part_of_speech,
    rarity,
    search_grams,
    search_word,
    units,
    word_edges,
)


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b")


CODE, SPACE, LIST_SEPARATOR = "en", " ", " and "
SPELLING_GRAMS = (3, 4)
LONGEST_MESSAGE, LONGEST_REPLY, TRIAGE_WINDOW = 2000, 700, 220
_NEVER = re.compile(r"(?!)")
_NUMBER = r"(?:\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|few|several|couple(?: of)?)"


def is_written_in(text: str) -> bool:
    """A few Latin words in Chinese text, such as CT or MRI, do not make it English."""
    return bool(
        re.search(
            r"[a-z']+ [a-z']+ [a-z']+" if re.search("[\u3400-\u9fff]", text) else "[a-z]", text
        )
    )


def about(topic: str, text: str) -> str:
    """Return a follow-up as a question about the topic."""
    pronoun = _words(r"(?:this|that|the) (?:disease|condition|medicine|drug|one)|it|this|that|them")
    return (
        pronoun.sub(lambda _: topic, text, 1)
        if pronoun.search(text)
        else f"{text.rstrip('?. ')} for {topic}"
    )


# Clauses and questions

CLAUSE_BREAK = re.compile(
    r"[.!?;\n]|, (?=(?:and|i|he|she|my|his|her|it)\b)|\b(?:but|just|only|however|although|except)\b"
)
SENTENCE = re.compile(r"[^.!?;\n]+[.!?;\n]*")
QUESTION = re.compile(
    r"\?|^\W*(?:and |also |so )?(?:what|how|why|when|where|which|who|is|are|can|could|"
    r"should|do|does|will)\b"
)
QUESTION_JOINT = re.compile(r"(?=\b(?:and|also),? (?:what|how|why|when) (?!about)\w+ \w+)")
LEAD_IN = re.compile(r"^(?:\W|(?:and|also|so|ok|okay|then|please|by the way)\b)+")
SAME_AGAIN = re.compile(r"(?:what|how) about (?:for |in |with )?(.{1,40}?)\W*")
WHAT_TO_DO, CHILD = " what should i do", "child"
OPENERS = ("please", "doctor", "hi", "quick question", "so")
ORDINALS = tuple(
    map(
        _words,
        (
            "1|1st|first|number one",
            "2|2nd|second|two",
            "3|3rd|third|three",
            "4|4th|fourth",
            "5|5th|fifth",
        ),
    )
)
LAST = "last"
VAGUE = re.compile(r"(?:feel(?:ing)? )?(?:unwell|sick|ill|bad|awful|poorly|off|not well)")
MYSELF = re.compile(r"^i\b")
DURATION = _words(
    rf"{_NUMBER} (?:minute|hour|day|week|month|year)s?(?![ -]old| pregnant)|yesterday|"
    r"last night|this morning|ages"
)
LONG_LASTING = _words(
    r"(?<!\b1 )(?:weeks)|months?|years?|fortnight|(?:1[4-9]|[2-9]\d) days|ages|long time"
)

# Paging, where a platform allows one reply a message

CONTINUE = ("more", "continue")
MORE, STILL_WORKING = '(Reply "more" for the rest.)', 'Still working. Reply "more" in a moment.'

# Negation

_DENIAL = r"\b(?:no|not|without|never|denies|(?:do|does|did|have|has|had|is|are|was)n['’]?t)"
_BETWEEN = (
    r"(?: (?:have|has|had|having|got|get|any|a|an|been|feel|feeling|really|much|signs?|history|of))"
)
DENIED_BEFORE = re.compile(rf"{_DENIAL}{_BETWEEN}{{0,4}} +$")
DENIED_LIST = re.compile(rf"{_DENIAL}{_BETWEEN}{{0,3}} (?:\w+(?: \w+)?(?:, or|,| or| nor) )+$")
DENIED_RUN = DENIED_INSIDE = NOT_A_DENIAL = RELIEF = _NEVER
DENIED_AFTER = re.compile(r" (?:is|has|have) (?:gone|stopped|cleared up)\b|[ -]free\b")
UNDONE_AFTER = re.compile(r" (?:before|until|like this|this bad|so bad|as bad)\b")
AFTER_DENIAL = re.compile(rf"{_DENIAL}((?: \w+){{1,3}})")

# Who a question is about

PATIENT_GROUPS = {
    "child": _words(
        r"child(?:ren|hood)?|kids?|bab(?:y|ies)|infants?|toddlers?|newborns?|(?:grand)?(?:son|daughter)|pediatric"
        r"|(?:1[0-4]|\d)[ -]years?[ -]old|\d+[ -]months?[ -]old"
    ),
    "pregnant": _words(r"pregnant|pregnancy|expecting|trimester"),
    "nursing": _words(r"breast ?feeding|breastfeed|nursing mother"),
    "elderly": _words(r"elderly|seniors?|older (?:adults?|people)"),
}
NOT_HUMAN = _words(
    r"(?:my|our|a|the|for|in) (?:dog|pupp(?:y|ie)|cat|kitten|pet|hamster|rabbit|horse|"
    r"parrot|plant|computer|laptop|car)s?(?! (?:screen|seat|accident|sick))"
)
ANIMAL_CONTACT = _words(r"bit|bites?|bitten|scratch\w*|allerg\w+|catch|from (?:my|our|a|the)")
OPPOSITES = [
    (_words(a), _words(b))
    for a, b in (
        ("low", "high"),
        ("negative", "positive"),
        ("slow", "fast"),
        ("alcohol|drinking", "smoking"),
    )
]

# What a question asks

ASPECTS = {
    name: _words(pattern)
    for name, pattern in {
        "cause": r"caus\w+|why|reasons?|triggers?|genetic changes",
        "symptoms": r"symptoms?|signs|warning sign",
        "treatment": (
            r"treat\w*|cur(?:e[sd]?|able)|therap\w+|remed\w+|get rid|"
            r"what (?:can be done|to do)|(?:should|can|do) (?:i|we) do|manag\w+|"
            r"reliev\w+|medications? for|medicines? for"
        ),
        "diet": r"diet|eat|foods?|nutrition",
        "prevention": r"prevent\w*|avoid getting|keep from",
        "tests": r"diagnos(?:e|is|ing)|how .{0,40}diagnosed|test(?:s|ed|ing)? for|screening",
        "contagion": r"contagious|spread|transmit\w*",
        "heredity": (
            r"inherit\w+|hereditary|runs? in (?:the )?famil\w+|"
            r"pass(?:ed)? (?:it )?(?:on|down)"
        ),
        "outlook": r"outlook|prognosis|life expectancy|surviv\w+",
        "frequency": r"how (?:many people|common|rare)",
        "risk": r"at risk|risk factors?",
        "research": r"research|clinical trials?|studies",
        "complications": r"complications?",
        "stages": r"stages",
        "side_effects": r"side effects?",
        "cost": r"costs?|price",
    }.items()
}

# Red flags: whole words, and a gap that stays in its clause and holds no denial

FLAG_EDGE, FLAG_GAP = r"\b", r" (?:(?!no\b|not\b|\w+n't\b)[\w']+ ){0,3}"
NOT_NOW = _words(
    r"ago|last (?:year|month|week)|used to|history|in the past|recover\w*|rehab\w*|"
    r"survivor|usually|sometimes|as a (?:kid|child)"
    r"|if|prevent\w*|what (?:is|are|does|causes)|why|symptoms|signs|causes?|"
    r"difference|first aid|how (?:do|to|can|would)|can (?:you|a)"
    r"|movie|film|show|book|novel|news|game|dream\w*|exam|essay|lol|laugh\w*|joke|literally|like"
)
