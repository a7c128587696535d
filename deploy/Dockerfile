# From the repository's root: docker build -f deploy/Dockerfile -t rasa-medqa .
FROM python:3.10-slim-bookworm

COPY --from=ghcr.io/astral-sh/uv:0.8 /uv /usr/local/bin/uv
# For a GPU: --build-arg SYNC="--group gpu --no-install-package onnxruntime"
ARG SYNC=""
ENV UV_PROJECT_ENVIRONMENT=/opt/medqa PATH=/opt/medqa/bin:$PATH HF_HOME=/bot/.medqa/huggingface
WORKDIR /source
COPY . .
# hadolint ignore=SC2086
RUN uv sync --frozen --no-dev --no-editable --no-cache --extra mining $SYNC \
    && useradd --uid 1000 --create-home medqa \
    && medqa init /bot && mkdir /bot/.medqa && chown -R medqa /bot

USER 1000
WORKDIR /bot
EXPOSE 5005
HEALTHCHECK --start-period=5m CMD ["python", "-c", "import urllib.request as u; u.urlopen('http://127.0.0.1:5005/readyz')"]
CMD ["medqa", "serve", "--host", "0.0.0.0"]
