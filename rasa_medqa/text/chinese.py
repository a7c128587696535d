"""What the code knows about Chinese wording. Every pattern reads normalised text."""

from __future__ import annotations

import re

from .segmenter import part_of_speech, rarity, word_edges  # noqa: F401

CODE, SPACE, LIST_SEPARATOR = "zh", "", "、"
# What a network reads at each step, and the runs of characters by which spellings are compared.
UNIT, SPELLING_GRAMS = re.compile(".", re.DOTALL), (1, 2)
# In characters. An answer longer than a reply comes a passage at a time.
LONGEST_MESSAGE, LONGEST_REPLY, TRIAGE_WINDOW = 500, 30_000, 64


def is_written_in(text: str) -> bool:
    """Tell whether any of a text is in this language."""
    return bool(re.search("[\u3400-\u9fff]", text))


def units(text: str) -> list[str]:
    """Return the parts by which two texts are compared."""
    return list(text)


def search_word(word: str) -> str:
    """Return a word as it is indexed."""
    return word


def search_grams(words: list[str]) -> list[str]:
    """Return the characters and their bigrams."""
    letters = "".join(words)
    return [*letters, *(letters[i : i + 2] for i in range(len(letters) - 1))]


def about(topic: str, text: str) -> str:
    """Return a follow-up as a question about the topic."""
    return topic + text


NUMBER = r"[\d一二两三四五六七八九十半几]"

# Clauses and questions

CLAUSE_BREAK = re.compile(r"[,。.!?;\n]|但是?|可是|不过|就是|只是|却|而是")
SENTENCE = re.compile(r"[^,。!?;\n]+[,。!?;\n]*")
QUESTION = re.compile(
    r"[吗么呢]\W*$|\?|什么(?!都|也|的)|(?<![不没])怎么(?!也|都)|怎样|如何|咋|啥(?!都|也)|哪(?!儿?都)"
    r"|多久|多长时间|多少|是否|能否|为何|(.)[不没]\1"
)
# Where a second question starts without punctuation.
QUESTION_JOINT = re.compile(
    r"(?<=怎么办|么回事|么原因|么症状)(?=.{4})|(?<=吗)(?=.{4})|(?=另外|顺便)"
)
LEAD_IN = re.compile(
    r"^(?:\W|那么?|另外|还有|顺便|再?问一?下|还?想问|请问|这个[病药]?|这药|这种(?:情况|病|药)|它)+"
)
SAME_AGAIN = re.compile(r"(?:那么?|如果是?|要是|换成)*(.{1,12}?)(?:的话)?呢\W*")
WHAT_TO_DO, CHILD = "怎么办", "孩子"
OPENERS = ("请问", "想问一下", "医生", "那", "麻烦问下")
ORDINALS, LAST = tuple(map(re.compile, ("[1一]", "[2二两]", "[3三]", "[4四]", "[5五]"))), "最后"
VAGUE = re.compile(
    r"(?:身体|全身|浑身|人)?(?:有点|很|好|不太)?(?:不?舒服|难受|不适|不得劲|不对劲|生?病了?)"
)
MYSELF = re.compile(r"^我(?![爸妈爷奶姥外哥姐弟妹老朋同家们的媳婆公儿女孩宝])")
DURATION = re.compile(
    rf"{NUMBER}+个?多?(?:分钟|小时|天|周|星期|礼拜|个多?月(?![大的宝])|年)|[昨前今][天晚早]|刚[才刚]|很久|好久"
)
LONG_LASTING = re.compile(
    rf"[两二三四五六七八九十几2-9]个?多?(?:周|星期|礼拜)|{NUMBER}个多?月|{NUMBER}年|(?:十.?|\d\d+)天|很久|好久"
)

# Paging, where a platform allows one reply a message

CONTINUE = ("继续", "更多")
MORE, STILL_WORKING = "（未完，回复“继续”查看）", "还在处理，请稍后回复“继续”查看。"

# Negation

_DENIAL = r"(?:没有?|[莫木]有|不是?|无|未|否认|排除了?)"
_BETWEEN = (
    r"(?:有|得过?|患有?|怎么|咋|太|大|再|见|伴有?|出现|发现|发生|明显|过"
    r"|任何|什么|啥|觉得|感觉|感到|算|像|在|看到|听到|其他|的)"
)
DENIED_BEFORE = re.compile(rf"{_DENIAL}{_BETWEEN}{{0,4}}[发流留打拉咳]? *$")
# A denial reaches along a list: 没有发烧、咳嗽和腹泻.
DENIED_LIST = re.compile(
    rf"(?:没有|无|未见|否认|不伴有?){_BETWEEN}{{0,3}}(?:[^、和或及 有不没]{{1,5}}(?:、|和|或者?"
    rf"|及))+$"
)
DENIED_RUN = re.compile(rf"(?:没有|无|未见|否认|不伴有?){_BETWEEN}{{0,3}}$")
DENIED_INSIDE = re.compile(
    r"^.{0,3}?(?:不|没有?|无)(?:怎么|再|太)?(?:发?烧|发?热|咳|吐|喘|痰|哭|闹|疼|痛|痒|哑|红|肿|晕|流|胀|稀|拉|出?汗|血丝)(?!不?出[^汗]|不?出$)"
)
DENIED_AFTER = re.compile(
    r"(?:倒是?|也|都|已经?|是|基本|现在)*(?:(?:没有?|不明显)[了啦 ]*$|没有?了|好了(?![一些点])"
    r"|刚好|退了|消失了?|止住了)"
)
# These look like denials and are not: 有没有, 不是发烧吗, 止不住, 不停.
NOT_A_DENIAL = re.compile(
    r"(.)[不没]\1|(?:要|如果|假如|怎么才?能?|怎样才?能?|如何才?能?|才能?)[不没]|不得不"
)
# What follows can undo a denial: 不发烧吗, 没咳嗽之前, 没咳出来, 不退烧.
UNDONE_AFTER = re.compile(r"(?:了|的)?[吗吧]|之?前(?![几两天面])|出来|[得的]?(?:很|太|那么)?厉害")
AFTER_DENIAL = re.compile(r"[没不无]([^,。?! ]{1,5})")
RELIEF = re.compile(r"退[烧热]|止[咳泻血痛]|消[肿炎]")

# Who a question is about

PATIENT_GROUPS = {
    "child": re.compile(
        r"(?<![生要怀])(?:宝宝|孩子|小孩)|儿童|小儿|婴|幼儿|新生儿|早产儿|小朋友|宝贝|小宝|[男女]宝|娃|儿子|女儿|闺女|孙[子女]"
        r"|[男女]孩(?!子)|满月|月龄|小学生|青少年|(?<![\d一二两三四五六七八九十])(?:1[0-4]|\d|十[一二三四]?|[一两二三四五六七八九半])周?岁"
    ),
    "pregnant": re.compile(
        r"怀孕|孕妇|孕期|孕妈|孕[早中晚]期|孕吐|妊娠|准妈妈|怀[着了上]|孕\d+|大肚子|胎儿|胎动|产检"
    ),
    "nursing": re.compile(r"哺乳|喂奶|奶水|母乳|月子|(?<!流)产后|产妇"),
    "elderly": re.compile(r"老人|老年|年纪大|上了?年纪|岁数大"),
}
_ANIMAL = (
    r"猫咪?|狗狗?|犬|宠物|仓鼠|兔子?|鹦鹉|乌龟|金鱼|锦鲤|泰迪|金毛|柯基|布偶|鸽子"
    r"|[小母仔]猪|[小母]鸡|[奶母]牛|[小山母]羊"
)
NOT_HUMAN = re.compile(
    rf"(?<![狂熊])(?:{_ANIMAL})(?!.{{0,4}}[咬抓挠舔啄]|[毛肉咪狗子]|.{{0,2}}过敏)|^[猪牛羊鸡鸭鱼](?:得|生|拉|不|发|咳|感)"
    r"|绿萝|多肉|盆栽|月季|兰花|果树|庄稼|水稻|叶子|叶片"
    r"|(?<![看玩用着])(?:电脑|手机|笔记本|硬盘|u盘|路由器|服务器|汽车|发动机|打印机)(?![看玩用]|辐射|前)"
)
ANIMAL_CONTACT = re.compile(r"被|咬|抓|挠|养[猫狗宠了]|过敏|传染?给?人")

# A question with only one side of a pair is not answered by an entry with only the other.
OPPOSITES = [
    (re.compile(first), re.compile(second))
    for first, second in (
        ("[偏过太很较]低|低(?:了|是|怎|咋|有|要|会|吃)", "高(?![烧热])"),
        ("阴性", "阳性"),
        ("量[很太偏]?少", "量[很太偏]?[多大]"),
        ("[跳率][很太偏过]?[慢缓]", "[跳率][很太偏过]?[快速]"),
        ("提前", "推迟"),
        ("酒", "烟"),
    )
]

# What a question asks

ASPECTS = {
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
    "diet": re.compile(r"饮食|忌口|忌嘴|食物|食谱|食疗|[吃喝]点?些?(?:什么|啥)(?![^,。?]{0,3}药)"),
    "prevention": re.compile(r"预防|防止|避免|(?:怎么|咋|如何)防"),
    "tests": re.compile(
        r"(?:什么|哪些|啥)(?:检查|化验|项目)|(?:查|化验)些?(?:什么|哪些|啥)|(?:怎么|如何|怎样|咋)(?:检查|确诊|诊断|查)"
    ),
    "department": re.compile(r"(?:什么|哪个|哪一?|啥)(?:科|号|门诊)"),
    "contagion": re.compile(r"传染|传播|传给"),
    "heredity": re.compile(r"遗传"),
    "cost": re.compile(r"多少钱|费用|价格|价钱|贵不贵|贵吗|报销"),
    "duration": re.compile(r"(?:多久|多长时间|几天)(?:才?[能会]|可以)?(?:好|恢复|痊愈|康复|消|退)"),
    "side_effects": re.compile(r"副作用|不良反应"),
}

# A gap in a red flag stays in its clause, and holds no denial: 胸*痛 must not match 胸口不痛.
FLAG_EDGE, FLAG_GAP = "", r"[^,。!?;\n不没无]{0,5}"

# Signs that a red-flag phrase may not describe something that is happening now

NOT_NOW = re.compile(
    r"以前|之前|曾经?|去年|前年|当年|那年|那次|上次|上个?月|小时候|年轻|[年月周]前|多?年了|得过|有过|史|后遗症|恢复|康复|出院|术后|复查"
    r"|好了|没事了|治好|长期|常年|经常|偶尔|老毛病|平时"
    r"|如果|假如|万一|要是|遇到|一般|预防|防止|避免|什么是|是什么|什么意思|区别|为什么|为啥|哪些|原因|症状|表现|前兆|征兆|会不会|会.{0,8}吗"
    r"|急救(?:方法|知识|措施|步骤)|如何|科普|培训|考试|作业|论文|听说|据说|真的.{0,8}吗|电视|电影|纪录片|绘本|[考选]题|英[语文]|既往|剧|小说|新闻|视频|游戏|梦"
    r"|[笑气吓饿热累困帅美馋尬卷穷烦][得到的死]|差点|简直|像被|一样|哈哈|社死"
)
