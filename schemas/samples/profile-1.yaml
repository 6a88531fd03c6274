format: 1
description: A captured machine.
kernel: 6.1.0-61-amd64
memlock: {soft: unlimited, hard: unlimited}
adapters:
  - name: rxe0
    family: rxe
    node_type: CA
    node_guid: 0000:c0ff:fe00:0201
    sys_image_guid: 0000:c0ff:fe00:0201
    node_desc: rxe
    attributes:
      parent: ib0
    uverbs: {path: /dev/infiniband/uverbs0, access: usable}
    abi: 2
    verbs:
      max_mr_size: 0xffffffffffffffff
      page_size_cap: 0xfffff000
      vendor_id: 0xffffff
      max_qp: 1048560
      max_qp_wr: 1048576
      device_cap_flags: 0x1223c76
      max_sge: 32
      max_sge_rd: 32
      max_cq: 1048576
      max_cqe: 32767
      max_mr: 524287
      max_pd: 1048576
      max_qp_rd_atom: 128
      max_res_rd_atom: 258048
      max_qp_init_rd_atom: 128
      atomic_cap: 1
      max_mw: 524287
      max_mcast_grp: 8192
      max_mcast_qp_attach: 56
      max_total_mcast_qp_attach: 458752
      max_ah: 32767
      max_srq: 917503
      max_srq_wr: 1048576
      max_srq_sge: 27
      max_pkeys: 64
      local_ca_ack_delay: 15
      num_comp_vectors: 2
    ports:
      - number: 1
        transport: roce
        state: ACTIVE
        phys_state: LinkUp
        rate: 10 Gb/sec (1X FDR10)
        cap_mask: 0x10000
        netdevs: [ib0]
        gid_table_size: 1024
        gids:
          - index: 0
            gid: fe80::c0ff:fe00:201
            type: RoCE v2
            netdev: ib0
          - index: 1
            gid: ::ffff:192.0.2.1
            type: RoCE v2
            netdev: ib0
        pkey_table_size: 1
        pkeys: [0xffff]
        verbs:
          max_mtu: 4096
          active_mtu: 1024
          max_msg_sz: 0x800000
          max_vl_num: 1
          flags: 1
devices:
  - path: /dev/infiniband/rdma_cm
    access: usable
netdevs:
  - name: ib0
    up: true
    mtu: 1500
    hardware_address: 02:00:c0:00:02:01
    addresses: [192.0.2.1/24, 'fe80::c0ff:fe00:201/64']
