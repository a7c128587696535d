version: "3.1"

intents:
  - greet
  - goodbye
  - thanks
  - affirm
  - deny
  - stop
  - ask_bot
  - chitchat
  - out_of_scope
  - request_human
  - feedback_helpful
  - feedback_unhelpful
  - choose_entry
  - report_complaint
  - inform
  - ask_cause
  - ask_symptoms
  - ask_treatment
  - ask_medicine
  - ask_diet
  - ask_prevention
  - ask_tests
  - ask_department
  - ask_other

# The actions read the entities; no rule or story depends on them.
entities:
  - disease: {influence_conversation: false}
  - symptom: {influence_conversation: false}
  - drug: {influence_conversation: false}
  - test: {influence_conversation: false}
  - treatment: {influence_conversation: false}
  - body: {influence_conversation: false}
  - department: {influence_conversation: false}
  - crowd: {influence_conversation: false}
  - physiology: {influence_conversation: false}
  - food: {influence_conversation: false}
  - term: {influence_conversation: false}
  - entry_id: {influence_conversation: false}

slots:
  # What follow-up questions refer to.
  topic:
    type: text
    influence_conversation: false
    mappings:
      - type: custom
  # The last questions and their candidates, for feedback and choices.
  exchanges:
    type: any
    mappings:
      - type: custom
  # Who the questions are about, until another patient is named. The actions set these.
  patient_group:
    type: any
    mappings:
      - type: custom
  patient_age:
    type: any
    mappings:
      - type: custom
  patient_weight:
    type: any
    mappings:
      - type: custom
  patient_pregnant:
    type: any
    mappings:
      - type: custom
  patient_nursing:
    type: any
    mappings:
      - type: custom
  complaint:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        conditions:
          - {active_loop: complaint_form, requested_slot: complaint}
  patient:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        conditions:
          - {active_loop: complaint_form, requested_slot: patient}
  duration:
    type: text
    influence_conversation: false
    mappings:
      - type: from_text
        conditions:
          - {active_loop: complaint_form, requested_slot: duration}

forms:
  complaint_form:
    required_slots: [complaint, patient, duration]
    # These are no answers to the form; data/rules.yml says what each does instead.
    ignored_intents:
      - stop
      - goodbye
      - request_human
      - greet
      - thanks
      - ask_bot
      - out_of_scope
      - feedback_helpful
      - feedback_unhelpful
      - ask_cause
      - ask_symptoms
      - ask_treatment
      - ask_medicine
      - ask_diet
      - ask_prevention
      - ask_tests
      - ask_department
      - ask_other

actions:
  - action_answer_question
  - action_caption_image
  - action_choose_entry
  - action_record_feedback
  - action_request_human
  - action_start_complaint
  - action_answer_complaint
  - action_try_knowledge
  - validate_complaint_form

responses:
  # Triage. 120 and 12356 are the numbers of mainland China.
  utter_emergency:
    - text: "这可能是急症，请现在就拨打 120，或请身边的人帮忙打。不要自己开车，也别等我的回复。接线员会告诉你接下来怎么做。"
      buttons:
        - title: 不是急症，回答我的问题
          payload: 不是急症，回答我的问题
  utter_emergency_reminder:
    - text: "如果还没有打 120，请现在就打，并照接线员说的做。"
  utter_ask_dispatcher:
    - text: "这个我没法替你判断，请马上问 120 接线员，还没打就现在打。得到指导之前，除了医生为这种情况开好的急救药，不要自行喂药或催吐，也不要给叫不醒的人喂任何东西。"
      buttons:
        - title: 不是急症，回答我的问题
          payload: 不是急症，回答我的问题
  utter_if_no_emergency:
    - text: "这些都对不上的话，请照接线员说的做。除了医生为这种情况开好的急救药，不要自行喂药；给神志不清的人什么都不要喂。"
      buttons:
        - title: 不是急症，回答我的问题
          payload: 不是急症，回答我的问题
  utter_crisis_reminder:
    - text: "我很担心你们的安全。请现在就拨打 12356；如果打不通、已经受伤或马上有危险，请拨打 120 或 110。也请告诉一个信得过的人，让他来陪着。"
  utter_crisis:
    - text: "谢谢你说出来，这一定很不好受。请现在拨打心理援助热线 12356，会有人认真听你说。如果你或对方已经受伤、服了药，或者马上有危险，请立刻拨打 120。尽量别一个人待着，找个信得过的人陪在身边。"
  utter_possible_emergency:
    - text: "提醒：如果这种情况正在发生，而且来得突然、很严重或在加重，请马上拨打 120 或去急诊。"
  utter_possible_same_day:
    - text: "提醒：这种情况最好今天就找医生看看，门诊或急诊都可以。如果来得突然、很严重或在加重，请马上拨打 120。"
  utter_possible_crisis:
    - text: "如果你或身边的人难受到有伤害自己的念头，可以拨打心理援助热线 12356；有危险请立刻拨打 120。"

  # Answers
  utter_answer:
    - text: "【{question}】\n{answer}\n来源：{source}"
      buttons: &feedback
        - title: 有帮助
          payload: '/feedback_helpful{{"entry_id": "{entry_id}"}}'
        - title: 没帮助
          payload: '/feedback_unhelpful{{"entry_id": "{entry_id}"}}'
  utter_answer_without_source:
    - text: "【{question}】\n{answer}\n来源：本服务的知识库"
      buttons: *feedback
  # With require_review, the last line of each answer. It may also name the {reviewer}.
  utter_review_date:
    - text: 审核日期：{review_date}
  utter_suggest:
    - text: 我没有找到完全对应的答案。你想问的是下面哪一个？
  utter_no_answer:
    - text: 抱歉，我不知道这个问题的答案。可以换个说法再问一次，或咨询工作人员；如果身体不适，请看医生。
  utter_no_answer_to_part:
    - text: 至于“{question}”，抱歉，我不知道答案，建议咨询医生。
  utter_out_of_scope:
    - text: 抱歉，我的资料里没有这个问题的答案。
  utter_ask_who:
    - text: 这要看是给谁问的。请告诉我年龄、是否怀孕，或者选一个：
  utter_none_fits:
    - text: 抱歉，没找到你想问的。可以换个说法再问一次，也可以联系工作人员。
      buttons:
        - title: 联系人工
          payload: /request_human
  utter_patient_noted:
    - text: 好的，记下了。想问什么，或者哪里不舒服？
  utter_not_for_child:
    - text: 请注意：下面的内容不是专为儿童写的，孩子能否照做、照用，请先问医生或药师。
  utter_not_for_pregnant:
    - text: 请注意：下面的内容不是专为孕妇写的，孕期能否照做、照用，请先问医生或药师。
  utter_not_for_nursing:
    - text: 请注意：下面的内容不是专为哺乳期写的，能否照做、照用，请先问医生或药师。
  utter_not_for_patient:
    - text: 请注意：下面的内容是为其他人群写的，可能不适用于你问的这位。
  utter_complaint_unclear:
    - text: 说不清哪里不舒服时，最好请医生当面看看。想起具体的症状，也可以再告诉我。
  utter_default:
    - text: 抱歉，我没明白。请换个说法再问一次。
  utter_nothing_to_choose:
    - text: 我没找到你选的那一项，请把问题再说一遍。

  # Photos
  utter_photo_scene:
    - text: "机器生成的图片描述（可能不准）：{caption}。\n我不能根据照片做诊断，有健康问题请用文字告诉我。"
  utter_photo_terms:
    - text: "机器从图片里读到了：{terms}。\n识别可能有误，请对照原件。我不判断图中的数值，请以医生或药师的解读为准。"
  utter_photo_questions:
    - text: 你想了解哪一个？也可以直接问我。
  utter_photo_report_questions:
    - text: 我不判断哪一项偏高或偏低，下面的问题也不代表你的结果。请对照报告上的箭头和参考范围来选，或直接问我。
  utter_photo_no_questions:
    - text: 抱歉，我没有这方面的答案，建议咨询医生或药师。
  utter_photo_document:
    - text: 这看起来是一份文字材料，但我没有从中认出药品或检查的名称。请把想问的名称打出来。
  utter_photo_unfamiliar:
    - text: 我看不出这张图片是什么，也不能根据照片判断皮肤、伤口等病情。请用文字说说情况，或请医生当面看看。
  utter_photo_unavailable:
    - text: 图片描述暂时用不了。请用文字告诉我你想问什么。
  utter_photo_too_large:
    - text: 这张图片太大了。请发 20 MB 以内的图片（照片不超过 5200 万像素，截图等不超过 2500 万像素）。
  utter_photo_unreadable:
    - text: 这个文件打不开。请发 JPEG、PNG、HEIC、WebP、GIF 或 BMP 格式的图片。
  utter_photo_busy:
    - text: 现在处理不了更多图片，请过一会儿再发，或先用文字提问。
  utter_photo_missing:
    - text: 我没有找到这张图片，请重新发一次。

  # Feedback, and reaching a person
  utter_glad_it_helped:
    - text: 很高兴能帮到你。
  utter_offer_others:
    - text: 抱歉没帮上忙。看看这几个问题是不是更接近：
  utter_no_others:
    - text: 抱歉没帮上忙，我没有别的答案了。可以换个说法再问，或者咨询医生。
      buttons:
        - title: 联系人工
          payload: /request_human
  # Put your own telephone number and hours here.
  utter_contact:
    - text: 我是自动问答助手，没法直接转接人工。你可以拨打卫生健康热线 12320，或到就近的医院咨询；紧急情况请拨打 120。

  # Taking over, once the clinic has an agent's account. Typing a button's title presses it.
  utter_handover_queued:
    - text: 已经通知工作人员，请稍等，{minutes} 分钟内没人接待我会告诉你。等的时候可以继续问我；紧急情况请直接拨打 120。
      buttons: &back_to_bot
        - title: 取消人工
          payload: /back_to_bot
  utter_handover_no_push:
    - text: 这里没法主动给你发消息。请过一会儿再随便发一句，就能看到工作人员的回复。
  utter_handover_closed:
    - text: 现在不是人工服务时间，下次从 {opens} 开始。你可以先留言；紧急情况请直接拨打 120。
      buttons: &leave_message
        - title: 留言
          payload: /leave_message
  utter_handover_away:
    - text: 现在没有工作人员在线。你可以先留言；紧急情况请直接拨打 120。
      buttons: *leave_message
  utter_handover_ask_message:
    - text: 请把想说的事写在一条消息里，并留下电话，方便工作人员联系你。
      buttons: *back_to_bot
  utter_handover_message_left:
    - text: 留言已收到，工作人员上线后才会看到，不一定能很快回复。身体不适请及时就医，紧急情况请拨打 120。
  utter_handover_joined:
    - text: "{agent} 已接入，接下来由工作人员回复你。想回到自动问答，请发送“取消人工”。"
  utter_agent_reply:
    - text: "{agent}：{text}"
  utter_handover_passed_on:
    - text: 正在为你转接其他工作人员，请稍等。
  utter_handover_timed_out:
    - text: 抱歉，工作人员现在没能回复你，稍后会看到这段对话。想留下联系方式，请发送“留言”；也可以继续问我。紧急情况请直接拨打 120。
  utter_handover_ended:
    - text: 人工服务已结束。我是自动问答助手，有问题可以继续问我。
  utter_handover_cancelled:
    - text: 好的，已回到自动问答。有问题可以继续问我。

  # The complaint form
  utter_ask_complaint:
    - text: 具体是哪里不舒服？比如头疼、咳嗽、拉肚子。
      buttons: &leave
        - title: 不问了
          payload: /stop
  utter_ask_patient:
    - text: 是谁不舒服？
      buttons:
        - {title: 成年人, payload: 成年人}
        - {title: 孩子, payload: 孩子}
        - {title: 孕妇, payload: 孕妇}
        - {title: 不问了, payload: /stop}
  utter_ask_duration:
    - text: 这样有多久了？
      buttons: *leave
  utter_lasting_complaint:
    - text: 不舒服已经持续了一段时间，建议尽快请医生当面看看。
  utter_stopped:
    - text: 好的，不问了。有需要随时找我。

  # Messages that the bot cannot take
  utter_no_text:
    - text: 我没有看到文字。请用一句话说说你想问的健康问题。
  utter_too_long:
    - text: 这段话太长了，我一次最多能读 500 个字。请挑最想问的再发一次。
  utter_too_fast:
    - text: 消息发得太快了，请过一分钟再试。紧急情况请直接拨打 120。
  utter_unavailable:
    - text: 抱歉，我暂时查不了资料，请稍后再试。紧急情况请直接拨打 120。

  # Small talk
  utter_greet:
    - text: 你好！我是健康问答助手。请说说你想了解什么，比如“宝宝发烧怎么办”。
  utter_goodbye:
    - text: 再见，祝你健康。
  utter_welcome:
    - text: 不客气。
  utter_go_on:
    - text: 好的。还有想问的，直接说就行。
  utter_about_bot:
    - text: 我是自动健康问答助手，不是医生。我只从知识库里挑选现成的答案，找不到就会告诉你。
  utter_chitchat:
    - text: 聊天我不太在行，不过看病、健康方面的问题可以问我。

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
