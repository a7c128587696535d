"""How English reports readings and doses. Every pattern reads normalised text."""

import re

from rasa_medqa.text.language import Measurements

from .words import whole_words

_NAMES = {
    "glucose": "(?:blood )?(?:sugars?|glucose)|glucometer|bgl?|bsl|cgm",
    "pressure": "(?:blood )?pressure|bp",
    "systolic": "systolic(?: (?:blood )?pressure| bp)?|top number",
    "diastolic": "diastolic(?: (?:blood )?pressure| bp)?|bottom number",
    "oxygen": "(?<!on )(?:oxygen|o2)(?: sat)?|s[pa]o2|sats|saturations?|pulse ox|oximeter|oximetry",
    "potassium": r"potassium|k(?=\+? (?:is |was |of )?\d\.\d)",
    "haemoglobin": "(?<!glycated )ha?emoglobin(?! a1c)|hg?b",
    "pulse": "(?<!fetal )heart ?rate|pulse(?! ox)|hr",
    "temperature": "temp(?:erature)?|fevers?|thermometer",
}
_LINKS = (
    "is|are|was|were|s|has|have|had|been|of|at|to|from|it|its|i|and|the|an?|as|my|his|her|now|just"
    "|only|still|already|currently|today|tonight|this|morning|evening|last|night|right|again"
    "|about|around|like|nearly|almost|very|really|so|high|low|up|down|levels?|count|results?"
    "|read(?:s|ing)?|says?|said|show(?:s|ed|ing)?|came|come|back|went|gone|hit|reach(?:ed|ing)"
    "|drop(?:s|ped|ping)?|fell|fallen|falling|rose|risen|spiked|shot|jumped|crashed|climbed"
    "|running|sitting|stuck|stays?|keeps?|measured?|checked|tested|test|meter|monitor|machine"
    "|lab|fasting|rectal(?:ly)?|oral|resting|ago|in|on|over|suddenly"
)
_AFTER_READING = "but|what|should|after|before|for|since|when|with|help|please|he|she|how|do"
_MEDICINES = (
    "tablets?|pills?|capsules?|caplets?|tabs?|meds|medicines?|medications?|painkillers?|sleepers"
    "|antidepressants?|paracetamol|acetaminophen|tylenols?|panadol|ibuprofens?|advils?|motrin|aleve"
    "|naproxen|aspirins?|benadryl|xanax|valium|ambien|zolpidem|zopiclone|codeine|tramadol|percocets?"
    "|vicodin|oxys?|morphine|lithium|digoxin|warfarin|metformin|seroquel|zoloft|prozac|co-codamol"
    r"|\w+(?:azepam|azolam|codone|xetine|triptyline|traline|alopram|apine|dipine|olol|pril|pentin)"
)
_SWALLOWED = "took|taken|swallowed|ate|eaten|downed|popped|ingested|overdosed on|gave (?:him|her)"

MEASUREMENTS = Measurements(
    names={measure: whole_words(pattern) for measure, pattern in _NAMES.items()},
    link=re.compile(rf"\b(?:{_LINKS})\b|[ ,.;:='/()+~-]"),
    link_back=re.compile(" (?:on (?:the|my|his|her) |for (?:my|his|her) |degree )?"),
    beside_reading=whole_words(
        "hi|hello|doctor|that|normal|ok|okay|fine|good|too|beats|per|minute|dad|mom|mum"
    ),
    not_before_value=re.compile(r"\b(?:from|by|type|call|called|aged?|(?:i am|i'm|he's|she's)) $"),
    not_after_value=re.compile(
        r" ?(?:[ap]m|o'clock|strips|dollars|lit(?:er|re)s?|l|mins?|meq)\b|:\d"
    ),
    after_count=re.compile(rf" (?!(?:{_LINKS}|{_AFTER_READING})\b)[a-z]|\)"),
    pressure_joint=re.compile(" ?(?:/|over|on) ?| "),
    fallen=whole_words(r"only|low|down|drop\w*|fell|fallen|crashed"),
    fever=whole_words(r"(?<!hay )fever(?:ish)?|febrile|burning up|(?:high|a) temperature(?! of)"),
    exertion=whole_words(r"run(?:s|ning)?|jog\w*|exercis\w+|workouts?|gym|cycling|training"),
    body_heat=whole_words(r"fever\w*|temp\w*|thermometer|hot|warm|burning|old is|measured|reads"),
    other_heat=whole_words("weather|outside|outdoors|room|water|bath|oven|milk|formula|heatwave"),
    not_the_baby=whole_words("i(?: have|'ve| am|'m| got| had)|my (?:own|fever|temp|wife|husband)"),
    birth=whole_words("old|born|newborn|birth"),
    unreal=whole_words(
        "if|suppose|in case|used to|last (?:year|month)|(?:years?|months?) ago|as a (?:kid|child)"
        r"|history of|normal range|target|goal|in the news|movie|novel|exam question|prevent\w*"
        "|cause a|can cause"
    ),
    present=whole_words("now|today|tonight|this (?:morning|evening|time)|just|currently|suddenly"),
    taken=re.compile(rf"(?<!not )(?<!n't )(?<!never )\b(?:{_SWALLOWED})\b"),
    taken_after=re.compile(
        rf"[^.!?;]{{0,40}}?\b(?:(?:{_SWALLOWED}) (?:them all|all of them|the lot)"
        r"|(?:taken|swallowed) (?:at once|together|tonight|today|an? \w+ ago))\b"
    ),
    end_of_taken=re.compile(
        r"[!?;]|\.(?!\d)|,(?! ?\d| about| maybe| around)"
        r"|\b(?:left|out of|from|(?:box|pack|bottle) (?:of|has)|but|have|has|prescri\w+)\b"
    ),
    at_once=whole_words("at once|one go|together|just|tonight|today|ago|swallowed|accident\\w*"),
    over_days=whole_words("course|this (?:week|month|year)|(?:a|per|every) day|daily"),
    in_total=whole_words("so far|in total|altogether|since|already"),
    used_up=whole_words(r"finished|still|no better|help\w*|water"),
    medicine=whole_words(_MEDICINES),
    not_medicine=whole_words("tic tacs?|mints?|sweets|cand(?:y|ies)|spirulina|chlorella"),
    vague_count=re.compile(r"(?!)"),  # English has none, so this never matches.
    insulin=whole_words("insulin|lantus|levemir|tresiba|humalog|novolog|novorapid|glargine|bolus"),
    injected=whole_words("took|taken|injected|gave|given|bolused"),
    too_much=whole_words(
        r"extra|too (?:much|many)|more than|instead of|mistake\w*|accident\w*|twice(?! a| daily)"
        r"|doubled?|wrong|overdos\w+"
    ),
    excess=whole_words("extra|too (?:much|many)|more than"),
    mistaken_dose=whole_words(r"instead of|by mistake|accident\w*|(?:supposed|meant) to"),
    before_meant_dose=re.compile(r"\b(?:instead of|(?:supposed|meant) to \w+(?: him| her)?) $"),
)
