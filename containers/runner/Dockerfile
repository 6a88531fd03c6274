# rdmacheck with QEMU, a kernel and Debian's own RDMA stack.
# From the top of the checkout:
#
#   make build
#   docker build --tag rdmacheck --file containers/runner/Dockerfile .
ARG BASE=debian:bookworm-slim
FROM $BASE

# The kernel's source and headers are for soft-iwarp, whose driver Debian does
# not ship. apt's lists stay, because debian:SUITE learns the mirror from them.
COPY scripts/setup /usr/local/lib/rdmacheck/setup
RUN /usr/local/lib/rdmacheck/setup conformance \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    linux-headers-amd64 linux-source make xz-utils \
 && apt-get clean

COPY bin/rdmacheck /usr/local/bin/rdmacheck
WORKDIR /work
CMD ["rdmacheck", "--help"]
