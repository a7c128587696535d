# docker compose -f deploy/compose.yml -f deploy/compose.gpu.yml up
services:
  bot:
    build:
      args:
        SYNC: --group gpu --no-install-package onnxruntime
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}
