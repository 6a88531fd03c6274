package datconf_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	kit "rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/topology"
)

// generate returns each entry as its name without the prefix, and its parameters.
func generate(t *testing.T, site datconf.Site, options datconf.GenerateOptions) (entries []string) {
	t.Helper()
	content, err := site.Generate(options)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	if !options.EveryProvider {
		NewWithT(t).Expect(lint.Lint(content, site).Findings).To(BeEmpty())
	}
	for _, entry := range datconf.Parse(content).Entries {
		entries = append(entries, strings.TrimPrefix(entry.Name, "ofa-v2-")+"="+entry.Params)
	}
	return entries
}

func TestGenerate(t *testing.T) {
	bond := kit.Netdev("bond0", "192.0.2.1/24")
	firstPortDown := kit.Node().With("mlx4_0", topology.RoCE, kit.Port{kit.Netdev("eth2")}, kit.Port{kit.Netdev("eth3", "192.0.2.1/24")}).Done()
	firstPortDown.Adapters[0].Ports[0].State = "DOWN"

	for name, c := range map[string]struct {
		hardware *topology.Topology
		entries  []string
	}{
		"two adapters with two ports": {kit.TwoInfiniHosts(), []string{
			"default=ib0 0", "ib0=ib0 0", "ib1=ib1 0", "ib2=ib2 0", "ib3=ib3 0",
			"mthca0-1=mthca0 1", "mthca0-2=mthca0 2", "mthca1-1=mthca1 1", "mthca1-2=mthca1 2",
			"mthca0-1u=mthca0 1", "mthca0-2u=mthca0 2", "mthca1-1u=mthca1 1", "mthca1-2u=mthca1 2",
		}},
		"RoCE has no ucm": {kit.SoftRoCE(), []string{"default=ib0 0", "ib0=ib0 0", "rxe0-1=rxe0 1"}},
		"iWARP has only cma": {
			kit.Node().With("cxgb4_0", topology.IWARP, kit.Port{kit.Netdev("eth2", "192.0.2.1/24")}).Done(),
			[]string{"default=eth2 0", "eth2=eth2 0"},
		},
		"InfiniBand without IPoIB": {
			kit.Node().With("mlx5_0", topology.InfiniBand, nil).Done(),
			[]string{"default=mlx5_0 1", "mlx5_0-1s=mlx5_0 1", "mlx5_0-1u=mlx5_0 1"},
		},
		"a bond, not its members": {
			kit.Node().With("mlx4_0", topology.RoCE, kit.Port{kit.Netdev("eth2"), bond}, kit.Port{kit.Netdev("eth3"), bond}).Done(),
			[]string{"default=bond0 0", "bond0=bond0 0", "mlx4_0-1=mlx4_0 1", "mlx4_0-2=mlx4_0 2"},
		},
		"VLANs in numerical order": {
			kit.Node().With("irdma0", topology.IWARP, kit.Port{kit.Netdev("ens1"), kit.Netdev("ens1.100", "192.0.2.1/25"), kit.Netdev("ens1.20", "192.0.2.129/25")}).Done(),
			[]string{"default=ens1.20 0", "ens1.20=ens1.20 0", "ens1.100=ens1.100 0"},
		},
		"a partition child, all renamed": {
			kit.Node().With("ibp3s0", topology.InfiniBand, kit.Port{kit.Netdev("ibp3s0", "192.0.2.1/25"), kit.Netdev("ibp3s0.8001", "192.0.2.129/25")}).Done(),
			[]string{"default=ibp3s0 0", "ibp3s0=ibp3s0 0", "ibp3s0.8001=ibp3s0.8001 0", "ibp3s0-1=ibp3s0 1", "ibp3s0-1u=ibp3s0 1"},
		},
		"names that collide": {
			kit.Node().With("rxe0", topology.RoCE, kit.Port{kit.Netdev("default", "192.0.2.1/25"), kit.Netdev("rxe0-1", "192.0.2.129/25")}).Done(),
			[]string{"default=default 0", "default-cma=default 0", "rxe0-1=rxe0-1 0", "rxe0-1-scm=rxe0 1"},
		},
		"IPv6 beside IPv4": {
			kit.Node().With("siw0", topology.IWARP, kit.Port{kit.Netdev("ib0", "2001:db8::1/64", "192.0.2.1/24")}).Done(),
			[]string{"default=ib0 0", "ib0=ib0 0"},
		},
		"IPv6 alone": {
			kit.Node().With("siw0", topology.IWARP, kit.Port{kit.Netdev("ib0", "fe80::1/64", "2001:db8::1/64")}).Done(),
			[]string{"default=2001:db8::1 0", "ib0=2001:db8::1 0"},
		},
		"InfiniBand is the default": {
			kit.Node().With("cxgb4_0", topology.IWARP, kit.Port{kit.Netdev("eth2", "192.0.2.1/25")}).
				With("qib0", topology.InfiniBand, kit.Port{kit.Netdev("ib0", "192.0.2.129/25")}).Done(),
			[]string{"default=ib0 0", "eth2=eth2 0", "ib0=ib0 0", "qib0-1s=qib0 1", "qib0-1u=qib0 1"},
		},
		"the default can work": {firstPortDown, []string{"default=eth3 0", "eth2=eth2 0", "eth3=eth3 0", "mlx4_0-1=mlx4_0 1", "mlx4_0-2=mlx4_0 2"}},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(generate(t, kit.Site(t, c.hardware), datconf.GenerateOptions{})).To(Equal(c.entries))
		})
	}
}

func TestNodesWithTheSameHardwareGetTheSameBytes(t *testing.T) {
	g := NewWithT(t)
	other := kit.Node().With("rxe0", topology.RoCE, kit.Port{kit.Netdev("ib0", "198.51.100.77/16", "fe80::77/64")}).Done()
	other.Kernel, other.Adapters[0].NodeGUID = "6.12", 77
	first, err := kit.Site(t, kit.SoftRoCE()).Generate(datconf.GenerateOptions{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(kit.Site(t, other).Generate(datconf.GenerateOptions{})).To(Equal(first))
}

func TestGenerateOptions(t *testing.T) {
	g := NewWithT(t)
	site := kit.Site(t, kit.SoftRoCE())
	g.Expect(generate(t, site, datconf.GenerateOptions{EveryProvider: true})).To(ContainElement("rxe0-1u=rxe0 1"))
	g.Expect(generate(t, site, datconf.GenerateOptions{MinPrivateData: 56})).To(ContainElement("ib0=ib0 0"))
	g.Expect(generate(t, site, datconf.GenerateOptions{MinPrivateData: 57})).To(Equal([]string{"default=rxe0 1", "rxe0-1=rxe0 1"}))

	_, err := site.Generate(datconf.GenerateOptions{MinPrivateData: 128})
	g.Expect(err).To(MatchError(ContainSubstring("the best, scm, carries 68 bytes (according to dapl's source")))

	measured := map[datconf.Kind]datconf.Capacity{datconf.CMA: {Bytes: 48, Basis: datconf.Measured}}
	g.Expect(generate(t, site, datconf.GenerateOptions{MinPrivateData: 56, Capacities: measured})).NotTo(ContainElement("ib0=ib0 0"))
}

func TestNothingToGenerate(t *testing.T) {
	iwarp := kit.Node().With("siw0", topology.IWARP, kit.Port{kit.Netdev("ib0")}).Done()
	efa := kit.Node().With("efa_0", topology.Other, nil).Done()
	for _, c := range []struct {
		site datconf.Site
		want error
	}{
		{kit.Site(t, kit.Node().Done()), datconf.ErrNoAdapter},
		{kit.Site(t, efa), datconf.ErrNoMatch},
		{datconf.Site{Libraries: datconf.NewLibraries(kit.Root(t)), Hardware: iwarp}, datconf.ErrNoProvider},
		{datconf.Site{Libraries: datconf.NewLibraries(kit.Root(t, kit.SCM)), Hardware: iwarp}, datconf.ErrNoMatch},
	} {
		_, err := c.site.Generate(datconf.GenerateOptions{})
		NewWithT(t).Expect(err).To(MatchError(c.want))
	}
}
