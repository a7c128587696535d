version: "3.1"

# Run these with `rasa test`.
stories:
  - story: A question, a follow-up and a new topic
    steps:
      - user: 你好
        intent: greet
      - action: utter_greet
      - user: |
          [糖尿病](disease)有什么症状
        intent: ask_symptoms
      - action: action_answer_question
      - user: 那饮食要注意什么
        intent: ask_diet
      - action: action_answer_question
      - user: |
          [高血压](disease)挂什么科
        intent: ask_department
      - action: action_answer_question
      - user: 谢谢
        intent: thanks
      - action: utter_welcome

  - story: An answer does not help, and the user picks another
    steps:
      - user: |
          [感冒](disease)吃什么药
        intent: ask_medicine
      - action: action_answer_question
      - user: 没用
        intent: feedback_unhelpful
      - action: action_record_feedback
      - user: 第二个
        intent: choose_entry
      - action: action_choose_entry

  - story: A vague complaint fills the form
    steps:
      - user: 不舒服
        intent: report_complaint
      - action: action_start_complaint
      - action: complaint_form
      - active_loop: complaint_form
      - active_loop: null
      - slot_was_set:
          - requested_slot: null
      - action: action_answer_complaint

  - story: The user leaves the form
    steps:
      - user: 不舒服
        intent: report_complaint
      - action: action_start_complaint
      - action: complaint_form
      - active_loop: complaint_form
      - user: 算了
        intent: stop
      - action: action_deactivate_loop
      - active_loop: null
      - action: utter_stopped

  - story: A question in the middle of the form is answered
    steps:
      - user: 不舒服
        intent: report_complaint
      - action: action_start_complaint
      - action: complaint_form
      - active_loop: complaint_form
      - user: |
          怎么预防[感冒](disease)
        intent: ask_prevention
      - action: action_deactivate_loop
      - active_loop: null
      - action: action_answer_question

  - story: Off topic, and then a request for a person
    steps:
      - user: 今天天气怎么样
        intent: out_of_scope
      - action: action_answer_question
      - user: 转人工
        intent: request_human
      - action: action_request_human
