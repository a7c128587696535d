"""How red flags are matched in Chinese."""

import re

from rasa_medqa.text.language import RedFlags

RED_FLAGS = RedFlags(
    flag_edge="",
    # A gap in a red flag stays in its clause, and holds no denial: 胸*痛 must not match 胸口不痛.
    flag_gap=r"[^,。!?;\n不没无]{0,5}",
    not_now=re.compile(
        r"以前|之前|曾经?|去年|前年|当年|那年|那次|那时|上次|上个?月|小时候|(?:岁半?|[小中]学)的?时|年轻|[年月周]前|多?年了|得过|有过|史|后遗症|恢复|康复|出院|术后|复查"
        r"|好了|没事了|治好|长期|常年|经常|偶尔|老毛病|平时"
        r"|如果|假如|万一|要是|遇到|一般|预防|防止|避免|什么是|是什么|什么意思|区别|为什么|为啥|哪些|原因|症状|表现|前兆|征兆|会不会|会.{0,8}吗"
        r"|急救(?:方法|知识|措施|步骤)|如何(?!处理|是好)|科普|培训|考试|作业|论文|听说|据说|真的.{0,8}吗|电视|电影|纪录片|绘本|[考选]题|英[语文]|既往|剧|小说|新闻|视频|游戏|梦"
        r"|[笑气吓饿热累困帅美馋尬卷穷烦][得到的死]|差点|简直|像被|一样|哈哈|社死"
    ),
)
