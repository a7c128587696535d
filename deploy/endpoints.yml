# The settings for compose.yml.
medqa:
  search_url: http://elasticsearch:9200
  search_user: elastic
  search_password: ${MEDQA_PASSWORD}
  database_url: postgresql://medqa:${MEDQA_PASSWORD}@postgres/medqa
  redis_url: redis://:${MEDQA_PASSWORD}@redis
  rest_token: ${MEDQA_REST_TOKEN}
  console_token: ${MEDQA_CONSOLE_TOKEN}
