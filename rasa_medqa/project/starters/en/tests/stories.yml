version: "3.1"

# Run these with `rasa test`.
stories:
  - story: A question, the rest of its answer, and a follow-up
    steps:
      - user: hello
        intent: greet
      - action: utter_greet
      - user: |
          what are the symptoms of [diabetes](disease)
        intent: ask_symptoms
      - action: action_answer_question
      - user: tell me more
        intent: read_more
      - action: action_read_more
      - user: how is it treated
        intent: ask_treatment
      - action: action_answer_question

  - story: The user asks for a person
    steps:
      - user: I want to talk to a real person
        intent: request_human
      - action: action_request_human
