# Holds each pod's namespaces on the bare cluster, which cannot pull Kubernetes' own pause image.
ARG BASE=node:24-trixie-slim
FROM ${BASE}
USER 65535:65535
ENTRYPOINT ["sleep", "infinity"]
