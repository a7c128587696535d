# For plain `rasa run`. `medqa serve` starts its own action server on a free loopback port.
action_endpoint:
  url: http://127.0.0.1:5055/webhook

medqa:
  # auto, cpu or cuda
  device: auto
  # Gets a POST for each emergency, risk of self-harm, and request for a person.
  # alert_webhook: https://example.org/alerts
