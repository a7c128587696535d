"""Follow-ups, choices and complaints in English. Every pattern reads normalised text."""

import re

from rasa_medqa.text.language import Dialogue

from .words import whole_words

_NUMBER = r"(?:\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|few|several|couple(?: of)?)"
_ORDINALS = {
    **dict.fromkeys(("first", "1st", "one"), 1),
    **dict.fromkeys(("second", "2nd", "two"), 2),
    **dict.fromkeys(("third", "3rd", "three"), 3),
    **dict.fromkeys(("fourth", "4th"), 4),
    **dict.fromkeys(("fifth", "5th"), 5),
}
_PICKING = r"(?:\W|\b(?:i|mean|want|show|me|the|number|option|question|please|yes|ok)\b)*"

DIALOGUE = Dialogue(
    back_reference=whole_words(r"it|its|them|this|that|^and|^then"),
    first_aid=whole_words(
        r"first aid|cpr|911|999|emergency(?! contracept\w+)|ambulance|overdose|warning signs|hypo"
    ),
    overdose="medicine overdose",
    asks_for_first_aid="what is the first aid",
    same_again=re.compile(
        r"\W*(?:and |ok,? )?(?:(?:what|how) about|and (?:for|in)|what if) .{1,40}"
    ),
    own_condition=re.compile(r"\W*(?:but |oh,? )?(?:i|he|she)(?: also)? (?:have|has|had) [^?]+"),
    may_take="is it safe to take",
    as_age="my baby is {}",
    states_age=re.compile(r"^(?:only|just) \w+ months\W*$"),
    generic=whole_words(
        r"what|how|why|when|which|who|long|much|many|often|is|are|be|can|could|should|do|does|will"
        r"|it|its|this|that|them|there|any|to|of|get|go|see|take|eat|avoid|help|need|more|last"
        r"|treat\w*|cur\w+|caus\w+|symptoms?|signs|prevent\w*|diagnos\w+|tests?|side|effects?|dose"
        r"|medicines?|medications?|serious|dangerous|contagious|inherited|hereditary|cost|first"
        r"|aid|away"
    ),
    filler=whole_words(
        r"hi|hello|doctor|please|thanks|i|i['’]m|am|is|he|she|it['’]s|my|our|a|an|the|for|in|and"
        r"|also|about|what(?= about| if)|how(?= about)|if|now|just|really|very|bit|since|weighs?"
        r"|have|has|been|feel|feels|feeling|today|lately|women|woman|with|old|ago"
    ),
    vague=whole_words(
        r"unwell|sick|ill|bad|awful|poorly|off|(?:not|n['’]t)(?: feel\w*)? (?:well|right|good)"
        r"|don|doesn|something|wrong"
    ),
    location=whole_words(r"around|near|left|right|side|upper|lower|middle|on|area"),
    duration=whole_words(
        rf"{_NUMBER} (?:minute|hour|day|week|month|year)s?(?![ -]old| pregnant)|yesterday|"
        r"last night|this morning|ages"
    ),
    long_lasting=whole_words(
        r"(?<!\b1 )(?:weeks)|months?|years?|fortnight|(?:1[4-9]|[2-9]\d) days|ages|long time"
    ),
    unsure=re.compile(r"\W*(?:i(?:['’]m)? )?(?:don['’]?t know|not sure|no idea|dunno)\W*"),
    what_to_do="what should i do",
    choice=re.compile(rf"{_PICKING}(\d|last|{'|'.join(_ORDINALS)})(?: one)?{_PICKING}"),
    ordinals={**_ORDINALS, "last": -1},
    none_of_these=re.compile(
        r"\W*(?:no,? )?(?:none|neither)(?: of (?:these|those|them|the above))?\W*"
    ),
    asks_for_person=whole_words(
        r"human|real person|agent|operator|representative|(?:speak|talk|chat) (?:to|with)|staff"
    ),
    moving_on=whole_words(
        r"false alarm|(?:was|only|just) (?:joking|kidding|a prank|a drill)|by the way|unrelated"
        r"|sent (?:that )?by mistake|(?:different|separate) (?:question|topic|subject|note)"
    ),
    same_emergency=whole_words(
        r"he|she|him|his|her|too|also|could (?:it|this) be|is (?:it|this) just"
    ),
    acute_sign=whole_words(
        r"pain\w*|hurt\w*|\w*aches?"
        r"|vomit\w*|thr[eo]w\w* up|nause\w+|dizz\w+|faint\w*|fever\w*|rash|hives|itch\w*|cough\w*"
        r"|\w*breath\w*|wheez\w+|bleed\w*|(?<!high )blood|diarrh\w+|cramp\w*|twitch\w*|shak\w+"
        r"|sw[eo]ll\w+|numb\w*|sweat\w*|palpitations|sleepy|drowsy|asleep|weak\w*|pale|blue"
        r"|blurr\w+|confus\w+"
    ),
    no_emergency=re.compile(
        r"\W*(?:no,? )?(?:(?:it|this)(?:['’]s| is) )?"
        r"(?:not an emergency|no emergency|not that serious)"
        r"\W*(?:(?:please |just )?answer my question)?\W*"
    ),
    no_emergency_clause=re.compile(
        r"(?:^|[,.!] ?)(?:(?:it|this)(?:['’]s| is) )?not an emergency(?:[,.!]|$)"
    ),
    asks_for_help=whole_words("what (?:should|can|do) (?:i|we) do|should i (?:worry|be worried)"),
    worsening=whole_words(r"worse\w*|(?:is|['’]s|came|come) back|(?:started|starting) again"),
)
