package datconf_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	kit "rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/topology"
)

// The linter's tests cover mistakes in the parameters.
func TestPlace(t *testing.T) {
	bond := kit.Netdev("bond0", "198.51.100.1/24")
	hardware := kit.Node().
		With("mthca0", topology.InfiniBand, kit.Port{kit.Netdev("ib0"), bond}, kit.Port{kit.Netdev("ib1", "192.0.2.1/24"), bond}).
		With("rxe0", topology.RoCE, kit.Port{kit.Netdev("eth2")}).Done()
	hardware.Adapters[0].Ports[0].State = "DOWN"
	site := kit.Site(t, hardware)

	type place struct {
		Presence datconf.Presence
		Adapter  string
		Port     int
		Netdev   string
		Obstacle datconf.Obstacle
	}
	for _, c := range []struct {
		library, params string
		want            place
	}{
		{kit.CMA, "ib1 0", place{datconf.Present, "mthca0", 2, "ib1", datconf.NoObstacle}},
		{kit.CMA, "192.0.2.1 7", place{datconf.Present, "mthca0", 2, "ib1", datconf.NoObstacle}},
		{kit.CMA, "bond0 0", place{datconf.Present, "mthca0", 2, "bond0", datconf.NoObstacle}},
		{kit.CMA, "eth2 0", place{datconf.Present, "rxe0", 1, "eth2", datconf.NoAddress}},
		{kit.SCM, "mthca0 2", place{datconf.Present, "mthca0", 2, "ib1", datconf.NoObstacle}},
		{kit.SCM, "mthca0 1", place{datconf.Present, "mthca0", 1, "bond0", datconf.PortDown}},
		{kit.UCM, "rxe0 1", place{datconf.Present, "rxe0", 1, "eth2", datconf.WrongLink}},
		{kit.CMA, "eth0 0", place{Presence: datconf.Absent}},
		{kit.CMA, "192.0.2.2 0", place{Presence: datconf.Absent}},
		{kit.SCM, "mlx5_0 1", place{Presence: datconf.Absent}},
		{kit.CMA, "n1.example.com 0", place{Presence: datconf.Undetermined}},
		{"libvendor.so", "ib1 0", place{Presence: datconf.Undetermined}},
	} {
		p := site.Place(datconf.Entry{Library: c.library, Params: c.params})
		g := NewWithT(t)
		g.Expect(place{p.Presence, p.Adapter, p.Port.Number, p.Netdev.Name, p.Obstacle}).To(Equal(c.want), "%s %s", c.library, c.params)
		g.Expect(p.Mistake).To(BeNil())
		g.Expect(p.Reason == "").To(Equal(p.Works()), "%s %s", c.library, c.params)
	}
}

func TestParseParamsReadsThePortAsStrtolDoes(t *testing.T) {
	for params, port := range map[string]int{"a 2": 2, "a  2 x": 2, "a 010": 8, "a 0x10": 16, "a +1": 1, "a -1": -1, "a 1st": 1, "a one": 0, "a ": 0} {
		NewWithT(t).Expect(datconf.ParseParams(params)).To(Equal(datconf.Params{Device: "a", Port: port, Split: true}), params)
	}
}
