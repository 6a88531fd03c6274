format: 1
require_rdma: true
mixed_nodes:
  rule: use
  families: [mlx5]
components:
  - name: mtl/acme
    kind: adapter
    families: [mlx4, mlx5]
    links: [infiniband]
    libraries: [libacme]
    source: Acme's release notes
