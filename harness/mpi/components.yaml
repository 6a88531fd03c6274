# Which component suits which hardware. docs/mpi.md explains the keys.
# Among the transports of one carrier, the first that suits an adapter is the one asked for.
components:
  # Open MPI
  - {name: pml/ob1, kind: software, source: "Open MPI 4.1.4, ompi/mca/pml/ob1: sends through the BTLs"}
  - {name: pml/cm, kind: software, source: "Open MPI 4.1.4, ompi/mca/pml/cm: sends through one MTL"}
  - {name: pml/v, kind: software, source: "Open MPI 4.1.4, ompi/mca/pml/v: wraps another PML"}
  - {name: pml/monitoring, kind: software, source: "Open MPI 4.1.4, ompi/mca/pml/monitoring: wraps another PML"}
  - {name: btl/self, kind: software, source: "Open MPI 4.1.4, opal/mca/btl/self"}
  - {name: btl/vader, kind: software, source: "Open MPI 4.1.4, opal/mca/btl/vader"}
  - {name: btl/sm, kind: software, source: "Open MPI 4.1.4, opal/mca/btl/sm"}
  - {name: btl/smcuda, kind: software, source: "Open MPI 4.1.4, opal/mca/btl/smcuda"}
  - {name: btl/tcp, kind: software, source: "Open MPI 4.1.4, opal/mca/btl/tcp"}
  - name: btl/openib
    kind: adapter
    links: [infiniband, roce, iwarp]
    source: Open MPI 4.1.4, opal/mca/btl/openib/btl_openib_component.c
  - name: btl/usnic
    kind: adapter
    families: [usnic]
    source: Open MPI 4.1.4, opal/mca/btl/usnic/btl_usnic_component.c
  - name: mtl/psm
    kind: adapter
    families: [qib]
    device: /dev/ipath*
    libraries: [libinfinipath, libpsm_infinipath]
    source: Open MPI 4.1.4, ompi/mca/mtl/psm/mtl_psm_component.c
  - name: mtl/psm2
    kind: adapter
    families: [hfi1]
    device: /dev/hfi1_*
    libraries: [libpsm2]
    source: Open MPI 4.1.4, ompi/mca/mtl/psm2/mtl_psm2_component.c
  - name: mtl/mxm
    kind: adapter
    families: [mlx4, mlx5]
    links: [infiniband]
    libraries: [libmxm]
    source: Open MPI devel list, 3 August 2011, on MXM and non-ConnectX devices
  - name: pml/ucx
    kind: rdma-carrier
    carries: ucx
    libraries: [libucs]
    source: Open MPI 4.1.4, opal/mca/common/ucx/common_ucx.c, which asks for an RDMA transport by default
  - name: osc/ucx
    kind: carrier
    carries: ucx
    libraries: [libucs]
    source: Open MPI 4.1.4, ompi/mca/osc/ucx
  - name: btl/uct
    kind: carrier
    carries: ucx
    libraries: [libucs]
    source: Open MPI 4.1.4, opal/mca/btl/uct
  - name: mtl/ofi
    kind: rdma-carrier
    carries: libfabric
    libraries: [libfabric]
    source: Open MPI 4.1.4, opal/mca/common/ofi/common_ofi.c, which excludes the software providers by default
  - name: btl/ofi
    kind: carrier
    carries: libfabric
    libraries: [libfabric]
    source: Open MPI 4.1.4, opal/mca/btl/ofi

  # MPICH and its descendants have no other way between hosts, so these may carry TCP.
  - {name: netmod/ucx, kind: carrier, carries: ucx, libraries: [libucs], source: "MPICH 4.0.2, device ch4:ucx"}
  - {name: netmod/ofi, kind: carrier, carries: libfabric, libraries: [libfabric], source: "MPICH 5.0.2, device ch4:ofi"}
  - {name: netmod/tcp, kind: software, source: "MPICH 4.0.2, devices ch3:nemesis and ch3:sock"}

  # UCX
  - {name: ucx/self, kind: software, source: "UCX 1.13.1, src/uct/sm/self"}
  - {name: ucx/posix, kind: software, source: "UCX 1.13.1, src/uct/sm/mm/posix"}
  - {name: ucx/sysv, kind: software, source: "UCX 1.13.1, src/uct/sm/mm/sysv"}
  - {name: ucx/xpmem, kind: software, source: "UCX 1.13.1, src/uct/sm/mm/xpmem"}
  - {name: ucx/cma, kind: software, source: "UCX 1.13.1, src/uct/sm/scopy/cma"}
  - {name: ucx/knem, kind: software, source: "UCX 1.13.1, src/uct/sm/scopy/knem"}
  - {name: ucx/tcp, kind: software, source: "UCX 1.13.1, src/uct/tcp"}
  - name: ucx/rc_verbs
    kind: adapter
    links: [infiniband, roce]
    source: UCX 1.13.1, uct_ib_device_port_check, which refuses iWARP
  - name: ucx/ud_verbs
    kind: adapter
    links: [infiniband, roce]
    source: UCX 1.13.1, uct_ib_device_port_check, which refuses iWARP
  - {name: ucx/rc_mlx5, kind: adapter, families: [mlx5], source: "UCX 1.13.1, src/uct/ib/rc/accel"}
  - {name: ucx/ud_mlx5, kind: adapter, families: [mlx5], source: "UCX 1.13.1, src/uct/ib/ud/accel"}
  - {name: ucx/dc_mlx5, kind: adapter, families: [mlx5], source: "UCX 1.13.1, src/uct/ib/dc"}

  # libfabric
  - {name: libfabric/tcp, kind: software, source: "libfabric 1.17.0, fi_tcp(7)"}
  - {name: libfabric/net, kind: software, source: "libfabric 1.17.0, fi_net(7)"}
  - {name: libfabric/sockets, kind: software, source: "libfabric 1.17.0, fi_sockets(7)"}
  - {name: libfabric/udp, kind: software, source: "libfabric 1.17.0, fi_udp(7)"}
  - {name: libfabric/shm, kind: software, source: "libfabric 1.17.0, fi_shm(7)"}
  - {name: libfabric/efa, kind: adapter, families: [efa], source: "libfabric 1.17.0, fi_efa(7)"}
  - {name: libfabric/usnic, kind: adapter, families: [usnic], source: "libfabric 1.17.0, fi_usnic(7)"}
  - name: libfabric/psm2
    kind: adapter
    families: [hfi1]
    device: /dev/hfi1_*
    libraries: [libpsm2]
    source: libfabric 1.17.0, fi_psm2(7)
  - name: libfabric/opx
    kind: adapter
    families: [hfi1]
    device: /dev/hfi1_*
    source: libfabric 1.17.0, fi_opx(7)
  - name: libfabric/psm
    kind: adapter
    families: [qib]
    device: /dev/ipath*
    libraries: [libinfinipath, libpsm_infinipath]
    source: libfabric 1.17.0, fi_psm(7)
  - name: libfabric/verbs
    kind: adapter
    links: [infiniband, roce, iwarp]
    device: /dev/infiniband/rdma_cm
    source: libfabric 1.17.0, fi_verbs(7)
  # These two choose their own hardware, and can also run over sockets.
  - {name: libfabric/psm3, kind: carrier, carries: psm3, libraries: [libpsm3-fi], source: "libfabric 1.17.0, prov/psm3"}
  - {name: libfabric/mlx, kind: carrier, carries: ucx, libraries: [libucs], source: "Intel MPI 2021.17, libmlx-fi.so, which links UCX"}
