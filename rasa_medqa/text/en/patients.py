"""How English names a patient. Every pattern reads normalised text."""

import math
import re

from rasa_medqa.text.language import Patients, Person
from rasa_medqa.text.patients import CHILD, SELF
from rasa_medqa.text.quantities import DAYS_A_YEAR

from .words import whole_words

_CHILD = "baby|infant|newborn|son|daughter|child|kid|boy|girl"
_RELATIVE = "dad|father|mom|mum|mother|husband|wife"


def _person(name: str, pattern: str, youngest: float = 18, oldest: float = math.inf) -> Person:
    """The ages are in years."""
    return Person(name, whole_words(pattern), youngest * DAYS_A_YEAR, oldest * DAYS_A_YEAR)


PATIENTS = Patients(
    people=(
        _person(CHILD, "newborns?|neonat(?:es?|al)", 0, 0.08),
        _person(CHILD, "infants?", 0, 1),
        _person(CHILD, "(?<!have a )(?<!having a )bab(?:y|ies)(?! aspirin)", 0, 2),
        _person(CHILD, "toddlers?", 1, 4),
        _person(CHILD, "preschoolers?|kindergarten", 3, 7),
        _person(CHILD, "(?:primary|elementary) school", 6, 13),
        _person(CHILD, "teen(?:ager)?s?|adolescents?|high school", 12, 18),
        _person(
            CHILD,
            "(?<!as a )(?:child(?:ren)?|kids?)|(?:grand)?(?:son|daughter)|pa?ediatric",
            0,
            18,
        ),
        _person("father", "my (?:dad|father)"),
        _person("mother", "my (?:mom|mum|mother)"),
        _person("partner", "my (?:husband|wife|partner|boyfriend|girlfriend)"),
        _person("elder", "grand(?:ma|pa|mother|father)", 50),
        _person("", "elderly|seniors?|older (?:adults?|people)", 60),
        _person("", "(?<!older )adults?|grown-?ups?"),
        _person(
            SELF, r"myself|^(?:for )?me$|(?:^|(?<=[.,] ))i(?:['’]m| am| have|['’]ve| feel)", 14
        ),
    ),
    bystander=re.compile(r" (?:told|tells|gave|bought|suggested|says (?:i|it))\b"),
    before_ruled_out=re.compile(r"\bnot (?:for |about )?(?:my |the |a )?$"),
    recovered=re.compile(r"(?: is|['’]s| has| got) (?:fine|better|well|okay|ok|recovered)\b"),
    writer_is_patient=whole_words(
        r"(?:it|this one|this)(?: is|['’]s) (?:for |about )?me|my turn|for myself|gave it to me"
        r"|(?:can|should) i take(?! (?:him|her|them|my))|i(?:['’]ve| have)? caught it"
    ),
    before_age=re.compile(rf"\b(?:{_CHILD})(?: is|['’]s|,) (?:only |just )?$"),
    before_years=re.compile(
        rf"\b(?:aged?|i am|i['’]m|(?:{_CHILD}|{_RELATIVE}) is|(?:child(?:ren)?|kids|adults)) $"
    ),
    after_age=re.compile(rf" (?:{_CHILD})\b"),
    not_after_age=re.compile(r" (?:into|without|late|overdue|ago)\b"),
    past_age=re.compile(r" when\b"),
    not_weight=re.compile(r"lost|lose|gain|lift|put on"),
    pregnant=whole_words(r"(?:\d+ (?:weeks|months) )?pregnant|pregnancy(?! test)|trimester"),
    not_pregnant=whole_words(r"(?:not|get|getting|become|could i be|am i) pregnant"),
    nursing=whole_words(r"breast[ -]?feed(?:ing)?|nursing mothers?|(?<=am )nursing|postpartum"),
    group_names={
        "newborn": "newborn",
        "infant": "baby",
        "child": "child",
        "pregnant": "pregnant",
        "nursing": "breastfeeding",
    },
)
