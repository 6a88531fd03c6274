# A waiver file of format 1, with every key. Every later release must load it.
format: 1
waivers:
  - requirement: dat.private-data.minimum
    subject: ofa-v2-*
    file: generated
    machine: [soft-roce, soft-roce-dual]
    observed: {provider: cma, advertised: 56}
    versions: {libdapl2: 2.1.10*}
    reason: rdma_cm keeps 36 of the 92 bytes in an InfiniBand connection request.
    bug: https://bugs.example.org/1

  - requirement: fabric.link
    case: "*"
    node: n[01-04]
    reason: >
      These nodes have not been
      cabled yet.
