version: "3.1"

nlu:
  - intent: read_more
    examples: |
      - more
      - more please
      - tell me more
      - go on
      - continue
      - keep going
      - read more
      - show me the rest
      - what else does it say
      - next part
      - please continue
      - give me the rest of it

rules:
  - rule: Go on with a long answer
    steps:
      - intent: read_more
      - action: action_read_more
