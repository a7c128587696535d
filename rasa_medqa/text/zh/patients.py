"""How Chinese names a patient. Every pattern reads normalised text."""

import math
import re

from rasa_medqa.text.language import Patients, Person
from rasa_medqa.text.patients import CHILD, SELF
from rasa_medqa.text.quantities import DAYS_A_YEAR

_NUMBER = r"[\d一二两三四五六七八九十]+"
_BABY = "宝宝|宝贝|[小男女二大]宝|孩子|小孩|娃娃?|儿子|女儿|闺女|婴儿|小家伙|新生儿|孙[子女]"
# 生孩子 and 要宝宝 speak of the mother.
_NOT_THE_MOTHER = "(?<![生要怀])(?<![生要怀][完了过个上])"
# 我爸 and 我的孩子 are not the writer.
_NO_RELATIVE = "(?![爸妈爷奶姥外哥姐弟妹老朋同家们的媳婆公儿女孩宝娃闺孙父母爱岳])"


def _person(name: str, pattern: str, youngest: float = 18, oldest: float = math.inf) -> Person:
    """The ages are in years."""
    return Person(name, re.compile(pattern), youngest * DAYS_A_YEAR, oldest * DAYS_A_YEAR)


PATIENTS = Patients(
    people=(
        _person(CHILD, "新生儿|刚出生|[没未不]满月|没出月子的|早产儿", 0, 0.08),
        _person(CHILD, "(?<![没未不])[刚才]?满月(?!子)", 0.07, 0.17),
        _person(CHILD, "百天", 0.25, 0.33),
        _person(CHILD, "婴儿(?![车床])", 0, 1),
        _person(CHILD, "婴幼儿|幼儿(?![园急])", 0, 6),
        _person(CHILD, "(?<=[上从在读])幼儿园|学龄前", 3, 7),
        _person(CHILD, "小学生|[上读]小学|[一二三四五六]年级", 6, 13),
        _person(CHILD, "初中生|[上读]初[中一二三]|中学生", 12, 16),
        _person(CHILD, "高中生|[上读]高[中一二三]", 15, 18),
        _person(CHILD, "青少年|青春期", 10, 18),
        _person(
            CHILD,
            rf"{_NOT_THE_MOTHER}(?:宝宝|孩子|小孩|娃娃?)(?![爸妈他她])|儿童|小儿(?!科|子)|小朋友|宝贝|[小男女二大]宝"
            r"|儿子|女儿|闺女|孙[子女]|外孙|[男女]孩(?!子)|小家伙|未成年",
            0,
            18,
        ),
        _person("father", "我爸爸?|我?父亲|老爸"),
        _person("mother", "我妈妈?|我?母亲|老妈"),
        _person("partner", "老公|老婆|丈夫|妻子|媳妇|老伴|我爱人|[男女]朋友"),
        _person("elder", "爷爷|奶奶(?!粉)|姥姥|姥爷|外[公婆]|公公|婆婆|岳[父母]", 50),
        _person("", "老人家?|老年人|老爷子|老太太", 60),
        _person("", "(?<!未)成年?人|大人"),
        _person(
            SELF,
            rf"我自己|本人|(?:^|(?<=[,。!?; 是那]))我{_NO_RELATIVE}"
            r"(?![想要该能就来也还再]|可以|应该|刚?[给带帮问]|[不没]?[知懂])"
            r"|^自己\W*$",
            14,
        ),
    ),
    bystander=re.compile(
        r"[也都还]?(?:说是|让我|叫我|劝我|告诉我|给我|陪|[给帮]?买|传染?给|来?照顾我|被?我传)"
    ),
    before_ruled_out=re.compile(r"(?<!是)不是(?:说|问|给)?(?:我家|我的?)?$"),
    recovered=re.compile(r"的?(?:病|烧)?(?:已经|早就|都|倒是)?(?:好了|没事|痊愈|退烧了|退了)"),
    writer_is_patient=re.compile(
        rf"(?:轮到|换成?|(?:现在|这次|这回|其实|问的|说的)是|被传染的是)我(?:自己)?{_NO_RELATIVE}(?![来给带帮喂抱陪在照])"
        r"|(?<!不)是我(?:自己|本人)?(?:[,。!]|$)|我(?:自己)?(?:能不能|能|可以|该|应该)吃"
        r"|我自己(?:也|呢|怎么办)|(?:传染?给?|过给)了?我了"
    ),
    before_age=re.compile(
        rf"(?:{_BABY}|出生)后?,?(?:现在|今天|已经|刚刚?|才|快|满|有|第){{0,2}}$"
        rf"|(?:{_BABY})(?:[他她]|.*[他她](?:现在)?(?:才|刚满?|只有))$"
    ),
    before_years=re.compile(
        r"(?:今年|年龄|^[男女],?|我[爸妈]|老人|老爷子|老太太)(?:都|快|已经)?$(?<!血压)"
    ),
    after_age=re.compile(rf"多?(?:的?(?:{_BABY}|儿童|男孩|女孩)|大的)"),
    not_after_age=re.compile(r"多?(?:没|不|都|来|前|拉|大便|吃[几多]|喝[几多]|[几\d一两三]次)"),
    past_age=re.compile(r"(?:的?时候?|那年|起|开始|就)"),
    not_weight=re.compile(
        r"[瘦胖长涨减增掉轻]了?[\d一二两三四五六七八九十]|[喝吃提搬拎]|斤的?[白啤黄]?酒|出生"
    ),
    pregnant=re.compile(
        rf"(?:怀孕|(?<![备避不受])孕){_NUMBER}个?多?[周月]|(?<!宫外)(?<![备避])孕(?:妇|期|妈|[早中晚]期|吐)"
        r"|怀孕|妊娠(?!纹)|准妈妈|怀[着了上]|大肚子|肚子里[揣怀有]着?.{0,2}[宝娃孩]|胎儿|胎动|产检|预产期|有身孕"
    ),
    not_pregnant=re.compile(
        r"(?:没有?|未|不是|不想|想要?|准备|打算|计划|是不是|会不会|能不能|可以|[会能]|影响|避免|防止|容易|有没有)怀[孕上]"
        r"|不是孕妇|怀孕前|怀孕了[吗没]|怀不上"
    ),
    nursing=re.compile(
        r"(?<!不在)(?<!不是)(?<![非不])哺乳期?|[还在能]喂(?:母乳|奶)|奶水|堵奶|涨奶|[坐在]月子|月子里|(?<!流)产后|产妇|刚生完"
    ),
    group_names={
        "newborn": "新生儿",
        "infant": "宝宝",
        "child": "孩子",
        "pregnant": "孕妇",
        "nursing": "哺乳期",
    },
)
