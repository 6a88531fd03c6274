// Package datconftest builds stacks and hardware for tests of dat.conf.
package datconftest

import (
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/topology"
)

// The libraries of the providers that Debian ships.
const (
	CMA = "libdaplofa.so.2"
	SCM = "libdaploscm.so.2"
	UCM = "libdaploucm.so.2"
)

// HostLibrary returns the path of one of the host's uDAPL libraries.
func HostLibrary(t testing.TB, name string) string {
	t.Helper()
	testkit.Need(t, "/etc/dat.conf")
	path, found := stack.Host().FindLibrary(name)
	NewWithT(t).Expect(found).To(BeTrue(), "%s is not installed", name)
	return path
}

// Root returns a stack that has libdat2 and, under each name, a real provider.
func Root(t testing.TB, providers ...string) stack.Stack {
	t.Helper()
	root := stack.Stack{Name: "test", Root: t.TempDir()}
	Install(t, root, datconf.RegistryLibrary, Content(t, HostLibrary(t, datconf.RegistryLibrary)))
	for _, name := range providers {
		Install(t, root, name, Content(t, HostLibrary(t, CMA)))
	}
	return root
}

// Install puts a file in a root: at its path if that is absolute, or else in /usr/lib.
func Install(t testing.TB, root stack.Stack, name string, content []byte) {
	t.Helper()
	if !filepath.IsAbs(name) {
		name = "/usr/lib/" + name
	}
	path := filepath.Join(root.Root, name)
	NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	NewWithT(t).Expect(os.WriteFile(path, content, 0o644)).To(Succeed())
}

// Content reads a file.
func Content(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return content
}

// Compile runs gcc.
func Compile(t testing.TB, output string, args ...string) {
	t.Helper()
	testkit.Need(t, "gcc", "/usr/include/dat2/udat.h")
	NewWithT(t).Expect(os.MkdirAll(filepath.Dir(output), 0o755)).To(Succeed())
	messages, err := exec.Command("gcc", append([]string{"-Wall", "-o", output}, args...)...).CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", messages)
}

// Site returns a stack with cma, scm and ucm, on hardware that may be nil.
func Site(t testing.TB, hardware *topology.Topology) datconf.Site {
	t.Helper()
	return datconf.Site{Libraries: datconf.NewLibraries(Root(t, CMA, SCM, UCM)), Hardware: hardware}
}

// Netdev returns an interface that is up.
func Netdev(name string, addresses ...string) topology.Netdev {
	netdev := topology.Netdev{Name: name, Up: true}
	for _, address := range addresses {
		netdev.Addresses = append(netdev.Addresses, netip.MustParsePrefix(address))
	}
	return netdev
}

// Port is the interfaces that lead to one port.
type Port []topology.Netdev

// Hardware is a topology under construction.
type Hardware struct{ topology.Topology }

// Node returns a node that has only loopback and an ordinary Ethernet card.
func Node() *Hardware {
	return &Hardware{topology.Topology{Netdevs: []topology.Netdev{Netdev("lo", "127.0.0.1/8"), Netdev("eth0", "203.0.113.1/24")}}}
}

// With adds an adapter whose ports are active.
func (h *Hardware) With(name string, link topology.Transport, ports ...Port) *Hardware {
	adapter := topology.Adapter{Name: name}
	for i, netdevs := range ports {
		port := topology.Port{Number: i + 1, Transport: link, State: "ACTIVE"}
		for _, netdev := range netdevs {
			port.Netdevs = append(port.Netdevs, netdev.Name)
			if !slices.ContainsFunc(h.Netdevs, func(known topology.Netdev) bool { return known.Name == netdev.Name }) {
				h.Netdevs = append(h.Netdevs, netdev)
			}
		}
		adapter.Ports = append(adapter.Ports, port)
	}
	h.Adapters = append(h.Adapters, adapter)
	return h
}

// Done returns the topology.
func (h *Hardware) Done() *topology.Topology {
	return &h.Topology
}

// SoftRoCE has rxe0 on ib0.
func SoftRoCE() *topology.Topology {
	return Node().With("rxe0", topology.RoCE, Port{Netdev("ib0", "192.0.2.1/24")}).Done()
}

// TwoInfiniHosts has mthca0 and mthca1, with two ports each, on ib0 to ib3.
func TwoInfiniHosts() *topology.Topology {
	return Node().
		With("mthca0", topology.InfiniBand, Port{Netdev("ib0", "192.0.2.1/26")}, Port{Netdev("ib1", "192.0.2.65/26")}).
		With("mthca1", topology.InfiniBand, Port{Netdev("ib2", "192.0.2.129/26")}, Port{Netdev("ib3", "192.0.2.193/26")}).
		Done()
}

// Line returns a DAT 2.0 entry, without a newline.
func Line(name, library, params string) string {
	return name + " u2.0 nonthreadsafe default " + library + ` dapl.2.0 "` + params + `" ""`
}
