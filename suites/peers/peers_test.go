package peers

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/peer"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// endWith has interfaces written as NAME=PREFIX. Those named ib* lead to active InfiniBand ports.
func endWith(interfaces string) end {
	var hardware topology.Topology
	for each := range strings.FieldsSeq(interfaces) {
		name, prefix, _ := strings.Cut(each, "=")
		hardware.Netdevs = append(hardware.Netdevs, topology.Netdev{Name: name, Up: true, Addresses: []netip.Prefix{netip.MustParsePrefix(prefix)}})
		if strings.HasPrefix(name, "ib") {
			port := topology.Port{Transport: topology.InfiniBand, State: "ACTIVE", Netdevs: []string{name}}
			hardware.Adapters = append(hardware.Adapters, topology.Adapter{Ports: []topology.Port{port}})
		}
	}
	return end{hardware: hardware}
}

func targets(routes []route) string {
	var texts []string
	for _, each := range routes {
		texts = append(texts, strings.TrimPrefix(fmt.Sprintf("%s>%s", each.netdev, each.remote), ">"))
	}
	return strings.Join(texts, " ")
}

func TestRoutesLeadOnlyToThePeer(t *testing.T) {
	for name, c := range map[string]struct{ from, to, tcp, rdma string }{
		"addresses that both have": {
			"lo=127.0.0.1/8 docker0=172.17.0.1/16 ib0=10.0.0.1/24", "lo=127.0.0.1/8 docker0=172.17.0.1/16 ib0=10.0.0.2/24",
			"10.0.0.2", "ib0>10.0.0.2",
		},
		"a bridge of the peer's own":  {"eth0=10.0.0.1/24", "virbr0=192.168.122.1/24 eth0=10.0.0.2/24", "10.0.0.2", ""},
		"two rails on one subnet":     {"ib0=10.0.0.1/24 ib1=10.0.0.3/24", "ib0=10.0.0.2/24 ib1=10.0.0.4/24", "10.0.0.2 10.0.0.4", "ib0>10.0.0.2 ib1>10.0.0.4"},
		"interfaces with other names": {"ib0=10.0.0.1/24", "ibp59s0=10.0.0.2/24", "10.0.0.2", "ib0>10.0.0.2"},
		"a routed network":            {"ib0=10.0.1.1/24", "ib0=10.0.2.1/24", "10.0.2.1", "ib0>10.0.2.1"},
		"IPv6":                        {"ib0=2001:db8::1/64", "ib0=2001:db8::2/64", "2001:db8::2", "ib0>2001:db8::2"},
		"link-local addresses":        {"ib0=fe80::1/64", "ib0=fe80::2/64", "", ""},
	} {
		g := NewWithT(t)
		g.Expect(targets(tcpRoutes(endWith(c.from), endWith(c.to)))).To(Equal(c.tcp), name)
		g.Expect(targets(rdmaRoutes(endWith(c.from), endWith(c.to)))).To(Equal(c.rdma), name)
	}
}

func TestSoundPairPassesAndOneNodeIsNotEnough(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	run := testkit.Run(t, "--on", "soft-roce-pair", "--on", "host", "--only", "fabric.peer.*")
	for _, id := range []string{TCP.ID, ConnectionManager.ID} {
		NewWithT(t).Expect(run.Results(id, "")).To(ConsistOf(
			And(HaveField("Machine", "soft-roce-pair"), HaveField("Status", verdict.Pass)),
			And(HaveField("Machine", "host"), HaveField("Status", verdict.NotApplicable)),
		), run.Stdout)
	}
}

// RoCE, unlike TCP, does not adapt to the other end's MTU: it connects, and then its packets are lost.
func TestMismatchedMTUBreaksRDMAAlone(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	testkit.Binary(t)
	g := NewWithT(t)
	blueprint, err := fixtures.Blueprint("soft-roce-pair")
	g.Expect(err).NotTo(HaveOccurred())
	vms, err := blueprint.Start(t.Context(), stack.Host())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(vms.Close()).To(Succeed()) })
	g.Expect(vms.Nodes[1].Run(t.Context(), machine.Command{Args: []string{"ip", "link", "set", "ib0", "mtu", "700"}})).To(HaveField("Code", 0))

	way := route{from: vms.Nodes[0], to: vms.Nodes[1], local: netip.MustParseAddr("192.0.2.1"), remote: netip.MustParseAddr("192.0.2.2")}
	way.protocol = peer.TCP
	g.Expect(way.exchange(t.Context(), &spec.Log{}, time.Minute)).To(BeNil())
	way.protocol = peer.RDMACM
	failed, err := way.exchange(t.Context(), &spec.Log{}, 10*time.Second)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(failed.String()).To(MatchRegexp("^from .* at 192.0.2.2, the connecting side cannot "))
}
