"""How questions are put in Chinese. Every pattern reads normalised text."""

import re

from rasa_medqa.text.language import Questions

# What 前 and 后 are said of is the character before them, and what 完 is said of follows it.
_BEFORE = r"(\w)(?:[以之]前|(?<![目提以之眼面胸从天年月周])前(?![台列几两面门往臂额]))"
_AFTER = (
    r"(\w)(?:[以之]后|(?<![然最背脑以之])后(?![面背天脑门遗果悔腰来]))"
    r"|完[\u3400-\u9fff]{0,3}?([术镜检饭餐苗针疗牙血药])"
)
# One day, and not the end of a range such as 周一至周五, nor the start of 每周三次.
_WEEKDAY = "(?<![至到-])(?:周|星期|礼拜)[{}](?![至到次-])"
_OPPOSITES = (
    (
        "(?<![不最])[偏过太很较点]低|(?<![不降最])低(?![头烧热盐脂密保])|↓",
        "(?<![不最提身])高(?![烧热峰兴中三铁跟密级温])|↑",
    ),
    (r"阴性|\(-\)|转阴", r"阳性|\(\++\)|\d\+|加号"),
    ("量[很太偏]?少", "量[很太偏]?[多大]"),
    ("[跳率动][很太偏过]?[慢缓]", "[跳率动][很太偏过]?[快速]"),
    ("(?:月经|例假|姨妈).{0,2}提前", "(?:月经|例假|姨妈).{0,2}推迟"),
    (_BEFORE, _AFTER),
    ("不能吃什么药|禁用|慎用", "(?<!不能)吃什么药"),
    ("急性", "慢性"),
    ("戒酒", "戒烟"),
    tuple(_WEEKDAY.format(day) for day in (*"一二三四五", "六末", "日天末")),
)

QUESTIONS = Questions(
    sentence=re.compile(r"[^,。!?;\n]+[,。!?;\n]*"),
    question=re.compile(
        r"[吗么呢]\W*$|\?|什么(?!都|也|的)|(?<![不没])怎么(?!也|都)|怎样|如何|咋|啥(?!都|也)|哪(?!儿?都)"
        r"|多久|多长时间|多少|几[点楼]|是否|能否|为何|(.)[不没]\1"
    ),
    # Where a second question starts without punctuation.
    question_joint=re.compile(
        r"(?<=怎么办|么回事|么原因|么症状)(?=.{4})|(?<=吗)(?=.{4})|(?=另外|顺便)"
    ),
    dismissal=re.compile(
        r"(?:(?:别|不要|不用|不必)再?[跟和给]我(?:说|讲|提)|我?不是[想要在]?问)[^,。;?!]{1,10}[,。;!]"
    ),
    openers=("请问", "想问一下", "医生", "那", "麻烦问下"),
    aspects={
        "cause": re.compile(
            r"原因|病因|为什么|为啥|为何|(?:怎么|咋|什么|啥|如何|怎样)(?:引起|导致|造成|得的|来的|形成)|[么咋]回事|诱因"
        ),
        "symptoms": re.compile(
            r"(?:什么|哪些|啥)样?的?(?:症状|表现|征兆|前兆|信号)|(?:症状|表现|征兆|前兆)(?:是|有|都|\W*$)"
        ),
        "treatment": re.compile(
            r"(?:怎么|咋|如何|怎样)样?(?:才能|去|来)?(?:办|治|医|弄|整|处理|缓解|调理|护理|改善|救)|治疗方[法案式]|疗法|办法"
        ),
        "medicine": re.compile(r"(?:什么|啥|哪些|哪种|哪个)[^,。?]{0,3}药|用药"),
        "diet": re.compile(
            r"饮食|忌口|忌嘴|食物|食谱|食疗|[吃喝]点?些?(?:什么|啥)(?![^,。?]{0,3}药)"
        ),
        "prevention": re.compile(r"预防|防止|避免|(?:怎么|咋|如何)防"),
        "tests": re.compile(
            r"(?:什么|哪些|啥)(?:检查|化验|项目)|(?:查|化验)些?(?:什么|哪些|啥)|(?:怎么|如何|怎样|咋)(?:检查|确诊|诊断|查)"
        ),
        "department": re.compile(r"(?:什么|哪个|哪一?|啥)(?:科|号|门诊)"),
        "contagion": re.compile(r"传染|传播|传给"),
        "heredity": re.compile(r"遗传"),
        "cost": re.compile(r"多少钱|费用|价格|价钱|贵不贵|贵吗|报销"),
        "duration": re.compile(
            r"(?:多久|多长时间|几天)(?:才?[能会]|可以)?(?:好|恢复|痊愈|康复|消|退)"
        ),
        "side_effects": re.compile(r"副作用|不良反应"),
    },
    opposites=[[re.compile(side) for side in sides] for sides in _OPPOSITES],
)
