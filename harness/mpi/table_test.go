package mpi

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/topology"
)

func hardware(name, family string, link topology.Transport) topology.Topology {
	return topology.Topology{Adapters: []topology.Adapter{{
		Name: name, Family: family, Uverbs: topology.DeviceNode{Access: topology.Usable},
		Ports: []topology.Port{{Number: 1, Transport: link, State: "ACTIVE", Netdevs: []string{"ib0"}}},
	}}}
}

func connectX() topology.Topology { return hardware("mlx5_0", "mlx5", topology.InfiniBand) }

func TestMatches(t *testing.T) {
	g := NewWithT(t)
	table := builtinTable()
	g.Expect(table.Matches("pml/ucx", connectX())).NotTo(BeEmpty())
	g.Expect(table.Matches("mtl/mxm", hardware("ibp59s0", "mlx5", topology.InfiniBand))).To(HaveLen(1), "names do not matter")

	noManager, noAccess := connectX(), connectX()
	noManager.Adapters[0].Ports[0].State = "INIT"
	noAccess.Adapters[0].Uverbs.Access = topology.Denied
	for _, each := range []struct {
		component string
		hardware  topology.Topology
		why       string
	}{
		{"mtl/psm2", topology.Topology{}, "there is no adapter"},
		{"mtl/psm2", connectX(), "mlx5_0 (mlx5 infiniband) is foreign to it"},
		{"mtl/psm2", hardware("hfi1_0", "hfi1", topology.InfiniBand), "/dev/hfi1_* cannot be opened"},
		{"pml/ucx", hardware("cxgb4_0", "cxgb4", topology.IWARP), "cxgb4_0 (cxgb4 iwarp) is foreign to it"},
		{"pml/ucx", noManager, "mlx5_0:1 is INIT"},
		{"pml/ucx", noAccess, "mlx5_0 has no usable device node"},
	} {
		g.Expect(table.Matches(each.component, each.hardware)).To(BeEmpty())
		g.Expect(table.WhyNot(each.component, each.hardware)).To(Equal(each.why))
	}
}
