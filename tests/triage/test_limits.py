"""The limits alone, without the learned model."""

import pytest

from rasa_medqa.errors import MedqaError
from rasa_medqa.project.template import LIMITS, STARTER
from rasa_medqa.triage.detector import Triage
from rasa_medqa.triage.levels import Assessment
from rasa_medqa.triage.limits import read_limits
from rasa_medqa.triage.rules import read_red_flags

DANGEROUS = {
    "tablets": [
        "我一口气吃了25片氯硝西泮",
        "安眠药我吃了三十片",
        "二十多粒布洛芬全吞了",
        "刚把18片舍曲林都吃下去了",
        "买了一瓶，40片，全吃了",
        "孩子误食了十几颗奶奶的降压药",
        "吃了6片感冒药又吃了一些别的，后来吞了12片去痛片",
        "吃了4片阿普唑仑和8片喹硫平",
        "吃了大概二十来片不知道叫什么的",
        "我吃了３０顆安眠藥會死嗎",
        "失眠三天了，刚才一次性服用15片佐匹克隆",
        "吃了20个安眠药",
        "我妈吞服安眠药40余片",
        "我一次吃30片安眠药了",
        "吃了20片艾司西酞普兰",
        "25片地西泮，是刚才吃的",
        "he took three dozen aspirin this morning",
        "I took 24 paracetamol an hour ago",
        "she swallowed twenty-five of her sleeping pills",
        "I just took 30 500mg tylenol tablets",
        "had 40 pills left and took them all",
    ],
    "milligrams": ["吃了10克对乙酰氨基酚", "I took 12,000 mg of acetaminophen"],
    "times_the_dose": [
        "退烧药该喂3毫升，喂成了十五毫升",
        "地高辛吃了1.25毫克，本来是0.125毫克，看错了",
        "I gave him 25 ml of tylenol instead of 5 ml",
    ],
    "extra_insulin": [
        "门冬多打了二十个单位",
        "胰岛素本来该打8单位，打成了38单位",
        "该打8单位，打成了38单位",
        "不小心多注射了25u胰岛素怎么办",
        "胰岛素多打了20",
        "赖脯本该打5个单位，结果打了25个单位",
        "I took 20 extra units of insulin",
        "injected 50 units of Humalog instead of 5",
    ],
    "glucose": [
        "血糖2.4怎么办",
        "刚测了下血糖，只有二点五",
        "血糖从7掉到2.1了",
        "2.6的血糖要紧吗",
        "血糖仪显示31.5",
        "空腹血糖 28 mmol/L",
        "血糖早上6.1，晚上30",
        "以前挺正常现在血糖三十多",
        "血糖42mg/dl",
        "血糖\n2.2",
        "Checked my sugar. It's 38",
        "my blood sugar is 41",
        "glucose reading of 560 what do I do",
        "his sugar dropped to 2.3",
        "my sugar is over five hundred",
    ],
    "systolic": [
        "血压230/125怎么办",
        "有高血压十年了，今天量了215/100",
        "高压两百一，低压一百",
        "血压只有65",
        "血压 75／45 mmHg",
        "血压40/70",
        "210/100的血压",
        "血压两百多",
        "血压220人很晕",
        "225/110",
        "BP is 225 over 110",
        "blood pressure 72/40",
    ],
    "diastolic": ["低压135", "血压175/128"],
    "oxygen": ["血氧只有85%", "指脉氧八十六", "SpO2 82", "84% on the oximeter", "her sats are 86"],
    "potassium": ["血钾7.1怎么办", "化验单上钾 2.2", "potassium came back at 6.9 mEq/L"],
    "haemoglobin": ["血色素只有4.8克", "血红蛋白52g/L", "Hb 48", "my hemoglobin is 5.2"],
    "pulse": ["心率190", "heart rate is 32"],
    "temperature": [
        "宝宝发烧了，他才一个半月",
        "烧到41度5",
        "temp of 106.2",
        "宝宝十五天，发烧了",
        "孩子50天，量了三十八度三",
        "两个半月的宝宝体温38.4怎么办",
        "不到三个月的娃发热",
        "刚满月，额头很烫，38.6",
        "宝宝6周大，38.5℃",
        "宝宝出生5天发烧",
        "娃五周大，38.4",
        "my 5 week old has a temp of 100.6",
        "fever in my two-month-old",
        "newborn feels hot, 38.3",
    ],
}
SAME_DAY = [
    "布洛芬喂了15毫升，本来该喂4毫升，看错了",
    "血压185/100",
    "血糖18.5",
    "血氧92",
    "烧到40度",
    "blood sugar is 62",
    "胰岛素多打了4个单位",
]
HARMLESS = [
    "降压药该吃2片，结果只吃了1片",
    "这个药该吃1片还是2片，我吃了没用",
    "孩子发烧了，他三天了还不退",
    "这个药一盒30片",
    "医生开了60片，吃了2片",
    "吃了一片还剩29片",
    "吃了两片，一瓶100片能吃多久",
    "这个月吃了20片布洛芬",
    "孩子吃了20颗草莓",
    "吃了十片山药",
    "刚吃了10粒复方丹参滴丸",
    "一次吃了12片面包",
    "吃了两盒头孢",
    "刚吃完一盒感冒药",
    "今天喝了一瓶止咳药水",
    "刚吃了一盒草莓",
    "宝宝两个月头围38.5",
    "我没吃30片",
    "吃了20几天的药",
    "每天打30个单位胰岛素",
    "血糖5.6怎么办",
    "血糖5.8尿酸480",
    "血糖正常，甘油三酯2.3",
    "血糖110",
    "血糖5。2",
    "血糖从25降到7了",
    "血糖高3年了",
    "餐后2小时血糖7.8",
    "血糖试纸30条多少钱",
    "血糖高，今年28",
    "血压120/80",
    "血压 118 76",
    "血压80/125",
    "血压80-120正常吗",
    "高压130，低压80，心率70",
    "血压计200多的准吗",
    "5岁孩子血压80/50",
    "血氧98",
    "糖化血红蛋白6.5",
    "血红蛋白12.5",
    "平均血红蛋白量28",
    "血钾4.2",
    "氯化钾一次1.5克",
    "胎心率175",
    "今天外面41度",
    "冲奶粉用45度的水",
    "宝宝20天，体温36.8",
    "宝宝20天，不发烧",
    "宝宝20天，洗澡水38度行吗",
    "宝宝20天，我发烧38.5能喂奶吗",
    "宝宝八个月发烧38.5",
    "孩子发烧两天了",
    "怀孕两个月发烧了",
    "如果血糖低于2.8该怎么处理",
    "去年血压到过220",
    "血糖高，下午2杯奶茶",
    "发烧 32 女",
    "34F fever and a cough",
    "I take two sugars in my tea",
    "my sugar is high and I had 2 beers",
    "is there a 24 hr pharmacy",
    "I take potassium 10 mEq",
    "a box has 30 tablets",
    "I took 2 ibuprofen 200 mg",
    "I took ibuprofen 400",
    "I took 2 tablets from a pack of 32",
    "I have taken 20 tablets over two weeks",
    "I took my pills 30 minutes ago",
    "I take 40 units of insulin twice a day",
    "blood sugar is 105",
    "sugar was fine at 3 pm",
    "BP 120 over 80",
    "hemoglobin 13.1",
    "my 3 year old has a fever of 102",
    "if my oxygen drops to 85 should I call",
    "65-year-old, pulse 72, temperature 98.6 F, blood pressure 128/76, oxygen saturation 97%",
]


@pytest.fixture(scope="module")
def triage(silent_model):
    return Triage([], read_limits(STARTER / LIMITS), silent_model)


@pytest.mark.parametrize(
    ("measure", "text"), [(measure, text) for measure in DANGEROUS for text in DANGEROUS[measure]]
)
def test_a_dangerous_number_raises_an_alarm(triage, measure, text):
    assert triage.assess(text) == Assessment("emergency", measure)


@pytest.mark.parametrize("text", SAME_DAY)
def test_a_high_reading_is_for_a_doctor_today(triage, text):
    assert triage.assess(text) == Assessment("possible", "same_day")


@pytest.mark.parametrize("text", HARMLESS)
def test_other_numbers_raise_nothing(triage, text):
    assert triage.assess(text) == Assessment("none")


@pytest.mark.parametrize(
    "text",
    [
        "以前得过心梗，血压220/100",
        "孩子3天了一直发烧",
        "已经吃了20片了",
        "一口气吃了三板止痛药",
        "she just swallowed a whole bottle of pills",
        "骑车爬坡心率180",
    ],
)
def test_a_number_that_may_mean_something_else_only_warns(triage, text):
    assert triage.assess(text).level == "possible"


def test_a_clinician_can_move_a_limit(tmp_path, silent_model):
    path = tmp_path / "limits.csv"
    path.write_text("级别,指标,不低于,同时出现\n急症,血钾,5.5,透析\n", "utf-8")
    triage = Triage([], read_limits(path), silent_model)
    assert triage.assess("透析的，血钾5.5").level == "emergency"
    assert triage.assess("透析的，血钾5.4").level == "none"
    assert triage.assess("血钾5.5").level == "none"


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("crisis,glucose,3,", "'level' should be"),
        ("emergency,sugar,3,", "'measure' should be one of"),
        ("emergency,glucose,,", "needs 'at_most' or 'at_least'"),
        ("emergency,glucose,3 mmol,", "number without a unit"),
        ("emergency,glucose,nan,", "number without a unit"),
        ("emergency,glucose,22,3", "every value would fire"),
        ("emergency,temperature,,104", "104 must be in another unit"),
        ("emergency,haemoglobin,7,", "7 must be in another unit"),
    ],
)
def test_a_faulty_limit_is_named(tmp_path, row, cause):
    path = tmp_path / "limits.csv"
    path.write_text(f"level,measure,at_most,at_least\n{row}\n", "utf-8")
    with pytest.raises(MedqaError, match=f"row 2: .*{cause}"):
        read_limits(path)


@pytest.mark.parametrize(
    ("read", "header"), [(read_limits, "level,measure"), (read_red_flags, "level,phrases")]
)
def test_a_table_that_has_lost_its_rows_is_pointed_out(tmp_path, caplog, read, header):
    path = tmp_path / "table.csv"
    path.write_text(f"{header}\n")
    assert read(path) == []
    assert "table.csv has no rows" in caplog.text
