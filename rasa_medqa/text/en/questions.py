"""How questions are put in English. Every pattern reads normalised text."""

import re

from rasa_medqa.text.language import Questions

from .words import whole_words

QUESTIONS = Questions(
    sentence=re.compile(r"[^.!?;\n]+[.!?;\n]*"),
    question=re.compile(
        r"\?|^\W*(?:and |also |so )?(?:what|how|why|when|where|which|who|is|are|can|could|"
        r"should|do|does|will)\b"
    ),
    question_joint=re.compile(r"(?=\b(?:and|also),? (?:what|how|why|when) (?!about)\w+ \w+)"),
    dismissal=re.compile(
        r"\b(?:(?:don'?t|do not) tell me|(?:i'?m |i am )?not asking) about [^,.;?!]{1,40}[,.;!]"
    ),
    openers=("please", "doctor", "hi", "quick question", "so"),
    aspects={
        name: whole_words(pattern)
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
    },
    opposites=[
        [whole_words("low(?! back)"), whole_words("high")],
        [re.compile(r"negative|\(-\)"), re.compile(r"positive|\(\++\)")],
        [whole_words("slow"), whole_words("fast(?= heart| pulse)|racing")],
        [whole_words(rf"{side} (?:(?:my|the|an?) )?(\w+)") for side in ("before", "after")],
        [whole_words("acute"), whole_words("chronic")],
        [whole_words("saturdays?"), whole_words("sundays?")],
    ],
)
