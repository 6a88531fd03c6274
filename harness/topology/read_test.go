package topology_test

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/rogpeppe/go-internal/txtar"

	"rdmacheck/harness/topology"
)

// node has what the simulator never writes: a bond, a partition, an adapter
// without a verbs device, and InfiniBand's way of marking a GID unused.
const node = `
-- sys/class/infiniband/renamed/node_type --
1: CA
-- sys/class/infiniband/renamed/ports/1/state --
2: INIT
-- sys/class/infiniband/renamed/ports/1/phys_state --
5: LinkUp
-- sys/class/infiniband/renamed/ports/1/lid --
0xffff
-- sys/class/infiniband/renamed/ports/1/link_layer --
InfiniBand
-- sys/class/infiniband/renamed/ports/1/gids/0 --
fe80:0000:0000:0000:0002:c903:0000:1001
-- sys/class/infiniband/renamed/ports/1/gids/1 --
fe80:0000:0000:0000:0000:0000:0000:0000
-- sys/class/infiniband/renamed/ports/2/link_layer --
Ethernet
-- sys/class/infiniband/renamed/device/net/ib0/dev_port --
0
-- sys/class/infiniband/renamed/device/net/ib0.8001/dev_port --
0
-- sys/class/infiniband/renamed/device/net/eth4/dev_port --
1
-- sys/class/net/ib0/upper_bond0 --
-- sys/class/infiniband_verbs/uverbs3/ibdev --
renamed
-- sys/class/infiniband_verbs/uverbs3/abi_version --
4
-- sys/class/infiniband/soft/node_type --
4: RNIC
-- sys/class/infiniband/soft/ports/1/state --
4: ACTIVE
`

func TestRead(t *testing.T) {
	g, root := NewWithT(t), t.TempDir()
	g.Expect(txtar.Write(txtar.Parse([]byte(node)), root)).To(Succeed())
	g.Expect(os.Symlink("../../bus/pci/drivers/mlx4_core", filepath.Join(root, "sys/class/infiniband/renamed/device/driver"))).To(Succeed())

	found, err := topology.Read(root)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Adapters).To(HaveLen(2))
	card, soft := found.Adapters[0], found.Adapters[1]
	g.Expect([]any{card.Family, card.ABI}).To(Equal([]any{"mlx4", 4}))
	g.Expect(found.DeviceNodes()).To(Equal([]topology.DeviceNode{{Path: "/dev/infiniband/uverbs3", Access: topology.Missing}}))

	first, second := card.Ports[0], card.Ports[1]
	g.Expect([]bool{first.LinkUp(), first.Active(), first.HasLID()}).To(Equal([]bool{true, false, false}))
	g.Expect(first).To(And(HaveField("GIDTableSize", 2), HaveField("GIDs", HaveLen(1))))
	g.Expect(first.Netdevs).To(Equal([]string{"ib0", "ib0.8001", "bond0"}))
	g.Expect(second).To(And(HaveField("Transport", topology.RoCE), HaveField("Netdevs", []string{"eth4"})))
	g.Expect([]any{soft.Family, soft.Ports[0].Transport}).To(Equal([]any{"siw", topology.IWARP}))
}

func TestReadWithoutRDMA(t *testing.T) {
	NewWithT(t).Expect(topology.Read(t.TempDir())).To(BeZero())
}
