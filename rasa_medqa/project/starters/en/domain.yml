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
  - read_more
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
  - action_read_more
  - action_record_feedback
  - action_request_human
  - action_start_complaint
  - action_answer_complaint
  - action_try_knowledge
  - validate_complaint_form

responses:
  # Triage. 911 and 988 are the numbers of the United States and Canada.
  utter_emergency:
    - text: "This may be an emergency. Please call 911 now, or ask someone near you to. Don't drive yourself, and don't wait for me. The dispatcher will tell you what to do."
      buttons:
        - title: Not an emergency, answer my question
          payload: Not an emergency, answer my question
  utter_emergency_reminder:
    - text: "If nobody has called 911 yet, call now, and do as the dispatcher says."
  utter_ask_dispatcher:
    - text: "I can't judge that. Please ask the 911 dispatcher, and call now if nobody has. Until they advise you, give no medicine except a rescue medicine that was prescribed for this, don't make anyone vomit, and put nothing in the mouth of someone who can't be woken."
      buttons:
        - title: Not an emergency, answer my question
          payload: Not an emergency, answer my question
  utter_if_no_emergency:
    - text: "If none of these fits, do as the dispatcher says. Give no medicine except a rescue medicine that was prescribed for this, and put nothing in the mouth of someone who is not fully awake."
      buttons:
        - title: Not an emergency, answer my question
          payload: Not an emergency, answer my question
  utter_crisis_reminder:
    - text: "I'm worried about your safety, or theirs. Please call or text 988 now. If you can't get through, or anyone is hurt or in danger, call 911. Please tell someone you trust, and ask them to stay."
  utter_crisis:
    - text: "Thank you for telling me; that sounds very hard. Please call or text 988 now, where someone will listen. If you or they are hurt, have taken something, or are in danger right now, call 911. Try not to be alone: ask someone you trust to stay."
  utter_possible_emergency:
    - text: "If this is happening now and is sudden, severe or getting worse, call 911 or go to the emergency room."
  utter_possible_same_day:
    - text: "Please see a doctor about this today, at your clinic or at urgent care. If it is sudden, severe or getting worse, call 911."
  utter_possible_crisis:
    - text: "If you or someone close to you is thinking of self-harm, call or text 988. If there is danger now, call 911."

  # Answers
  utter_answer:
    - text: "“{question}”\n{answer}\nSource: {source}"
      buttons: &feedback
        - &helpful
          title: Helpful
          payload: '/feedback_helpful{{"entry_id": "{entry_id}"}}'
        - &unhelpful
          title: Not helpful
          payload: '/feedback_unhelpful{{"entry_id": "{entry_id}"}}'
  utter_answer_without_source:
    - text: "“{question}”\n{answer}\nSource: this service's knowledge base"
      buttons: *feedback
  # With require_review, the last line of each answer. It may also name the {reviewer}.
  utter_review_date:
    - text: Reviewed on {review_date}
  # A passage of a long answer, with more to come
  utter_answer_start:
    - text: "“{question}”\n{answer} …\nSource: {source}"
      buttons: &more
        - title: More
          payload: '/read_more{{"entry_id": "{entry_id}"}}'
        - *helpful
        - *unhelpful
  utter_answer_start_without_source:
    - text: "“{question}”\n{answer} …\nSource: this service's knowledge base"
      buttons: *more
  utter_nothing_more:
    - text: That is all I have on this. You can ask me something else.
  utter_suggest:
    - text: I found no exact answer. Do you mean one of these?
  utter_no_answer:
    - text: Sorry, I don't know the answer to that. You could put it another way. If you feel unwell, please ask a doctor.
  utter_no_answer_to_part:
    - text: As for “{question}”, sorry, I don't know. Please ask a doctor.
  utter_out_of_scope:
    - text: Sorry, my information has no answer to that.
  utter_ask_who:
    - text: That depends on who it is for. Tell me their age and whether they are pregnant, or choose one.
  utter_none_fits:
    - text: Sorry, I have not found what you need. You can put it another way, or contact our staff.
      buttons:
        - title: Contact a person
          payload: /request_human
  utter_patient_noted:
    - text: Thank you, noted. What would you like to know?
  utter_not_for_child:
    - text: Please note that this was not written for children. Ask a doctor or pharmacist before you follow it for a child.
  utter_not_for_pregnant:
    - text: Please note that this was not written for pregnancy. Ask a doctor or pharmacist before you follow it.
  utter_not_for_nursing:
    - text: Please note that this was not written for breastfeeding. Ask a doctor or pharmacist before you follow it.
  utter_not_for_patient:
    - text: Please note that this was written for another group of patients, and may not apply here.
  utter_complaint_unclear:
    - text: When it is hard to say what is wrong, it is best to see a doctor. If you think of a symptom, tell me.
  utter_default:
    - text: Sorry, I did not understand. Please put it another way.
  utter_nothing_to_choose:
    - text: I couldn't find the one you picked. Please ask your question again.

  # Photos
  utter_photo_scene:
    - text: "Machine-generated description, which may be wrong: {caption}.\nI can't diagnose from a photo. Please type your health question."
  utter_photo_terms:
    - text: "A machine read this in the picture: {terms}.\nIt may have misread, so check the original. I don't judge any numbers; ask your doctor or pharmacist about those."
  utter_photo_questions:
    - text: Which would you like to know? You can also just ask.
  utter_photo_report_questions:
    - text: I don't judge which results are high or low, and these questions say nothing about yours. Check the report's flags and ranges, then pick one or just ask.
  utter_photo_no_questions:
    - text: Sorry, I have no answers on that. Please ask a doctor or pharmacist.
  utter_photo_document:
    - text: This looks like a document, but I found no medicine or test in it. Please type the name you want to ask about.
  utter_photo_unfamiliar:
    - text: I can't tell what this picture shows, and I can't judge skin or wounds from a photo. Please describe it in words, or have a doctor look at it.
  utter_photo_unavailable:
    - text: Captions are unavailable right now. Please type your question.
  utter_photo_too_large:
    - text: That picture is too large. Please send one under 20 MB (52 megapixels for a photo, 25 for a screenshot).
  utter_photo_unreadable:
    - text: I couldn't open that file. Please send a JPEG, PNG, HEIC, WebP, GIF or BMP picture.
  utter_photo_busy:
    - text: I can't take more pictures right now. Please send it again soon, or type your question.
  utter_photo_missing:
    - text: I couldn't find that picture. Please send it again.

  # Feedback, and reaching a person
  utter_glad_it_helped:
    - text: I'm glad it helped.
  utter_offer_others:
    - text: "Sorry that didn't help. Is one of these closer?"
  utter_no_others:
    - text: Sorry, I have no other answer. You could put it another way, or ask a doctor.
      buttons:
        - title: Contact a person
          payload: /request_human
  # Put your own telephone number and hours here.
  utter_contact:
    - text: I'm an automated assistant and can't put you through. Please contact your doctor's office or a pharmacist. In an emergency, call 911.

  # Taking over, once the clinic has an agent's account. Typing a button's title presses it.
  utter_handover_queued:
    - text: I've told our staff. If nobody comes within {minutes} minutes, I'll let you know. You can go on asking me while you wait. In an emergency, call 911.
      buttons: &back_to_bot
        - title: Back to the bot
          payload: /back_to_bot
  utter_handover_no_push:
    - text: I can't send you a message here unprompted. Write anything in a little while to see their reply.
  utter_handover_closed:
    - text: Our staff are off duty until {opens}. You can leave them a message. In an emergency, call 911.
      buttons: &leave_message
        - title: Leave a message
          payload: /leave_message
  utter_handover_away:
    - text: None of our staff is online right now. You can leave them a message. In an emergency, call 911.
      buttons: *leave_message
  utter_handover_ask_message:
    - text: Please write it all in one message, with a phone number where our staff can reach you.
      buttons: *back_to_bot
  utter_handover_message_left:
    - text: I've passed your message on. Our staff will see it when they are next online, which may take a while. If you feel unwell, see a doctor. In an emergency, call 911.
  utter_handover_joined:
    - text: "{agent} has joined, and will reply from here on. To return to the automated assistant, send “Back to the bot”."
  utter_agent_reply:
    - text: "{agent}: {text}"
  utter_handover_passed_on:
    - text: You're being passed to a colleague. Please hold on.
  utter_handover_timed_out:
    - text: Sorry, our staff couldn't reply just now. They'll see this conversation later. To leave your number, send “Leave a message”, or go on asking me. In an emergency, call 911.
  utter_handover_ended:
    - text: Your chat with our staff has ended. I'm the automated assistant again, and you can go on asking me.
  utter_handover_cancelled:
    - text: All right, you're back with the automated assistant.

  # The complaint form
  utter_ask_complaint:
    - text: What is wrong? For example a headache, a cough or diarrhea.
      buttons: &leave
        - title: Never mind
          payload: /stop
  utter_ask_patient:
    - text: Who is unwell?
      buttons:
        - {title: An adult, payload: an adult}
        - {title: A child, payload: a child}
        - {title: Someone pregnant, payload: someone pregnant}
        - {title: Never mind, payload: /stop}
  utter_ask_duration:
    - text: How long has it been going on?
      buttons: *leave
  utter_lasting_complaint:
    - text: As this has gone on for a while, please see a doctor soon.
  utter_stopped:
    - text: All right. I'm here if you need me.

  # Messages that the bot cannot take
  utter_no_text:
    - text: I didn't see any words. Please type your health question in a sentence.
  utter_too_long:
    - text: That is too long; I can read 2,000 characters at a time. Please send the part that matters most.
  utter_too_fast:
    - text: That is too many messages. Please try again in a minute. In an emergency, call 911.
  utter_unavailable:
    - text: Sorry, I can't look things up right now. Please try again later. In an emergency, call 911.

  # Small talk
  utter_greet:
    - text: Hello! I answer health questions. Ask me something, such as “what should I do for a cold?”
  utter_goodbye:
    - text: Goodbye, and take care.
  utter_welcome:
    - text: You're welcome.
  utter_go_on:
    - text: All right. Ask me anything else about health.
  utter_about_bot:
    - text: I'm an automated assistant, not a doctor. I only pick ready-made answers from a knowledge base, and I say so when I find none.
  utter_chitchat:
    - text: I'm not much good at chat, but you can ask me about health.

session_config:
  session_expiration_time: 60
  carry_over_slots_to_new_session: false
