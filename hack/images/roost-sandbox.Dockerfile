# The default sandbox: the agents and everyday tools. It has none of Roost's code; the runner is copied in at start.
ARG BASE=node:24-trixie-slim
FROM ${BASE}

RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates curl git make procps ripgrep \
  && rm -rf /var/lib/apt/lists/* \
  && npm install --global --prefix /usr/local --cache /tmp/npm --no-audit --no-fund \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 \
  && rm -rf /tmp/*
USER 1000:1000
