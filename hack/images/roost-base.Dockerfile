# Stands in for node:24-trixie-slim where no image registry is at hand. buildah.ts fills the context.
FROM scratch
ADD debian.tar /

# Apart from /usr/local, so that the libraries that come with this Node do not replace Debian's.
COPY node /opt/node

# The machine's certificate authorities, for networks that inspect TLS.
COPY machine.crt /usr/local/share/ca-certificates/machine.crt
ENV NODE_EXTRA_CA_CERTS=/usr/local/share/ca-certificates/machine.crt
ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

RUN ln -s /opt/node/bin/node /opt/node/bin/npm /opt/node/bin/npx /usr/local/bin/ \
  && cat /usr/local/share/ca-certificates/machine.crt >>/etc/ssl/certs/ca-certificates.crt \
  && useradd --uid 1000 --user-group --create-home --shell /bin/bash node
