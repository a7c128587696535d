"""How red flags are matched in English."""

from rasa_medqa.text.language import RedFlags

from .words import whole_words

RED_FLAGS = RedFlags(
    # Anywhere but inside a Latin word, so that a phrase is found amid other scripts too.
    flag_edge="(?:(?<![a-z0-9])|(?![a-z0-9]))",
    flag_gap=r" (?:(?!no\b|not\b|\w+n't\b)[\w']+ ){0,3}",
    not_now=whole_words(
        r"ago|last (?:year|month|week)|used to|history|in the past|recover\w*|rehab\w*|"
        r"in (?:19|20)\d\d|survivor|usually|sometimes|as a (?:kid|child)"
        r"|if|prevent\w*|what (?:is|are|does|causes)|why|symptoms|signs|causes?|"
        r"difference|first aid|how (?:do|to|can|would)|can (?:you|a)"
        r"|movie|film|show|book|novel|news|game|dream\w*|exam|essay|lol|laugh\w*|joke|literally|like"
    ),
)
