// Package topology describes a node's RDMA hardware and network interfaces.
package topology

import "net/netip"

// Topology is the hardware that a stack sees on one node.
type Topology struct {
	Kernel   string    // release, as uname gives it
	Adapters []Adapter // sorted by name
	Netdevs  []Netdev  // sorted by name
}

// Transport is the protocol that a port speaks.
type Transport string

// The transports.
const (
	InfiniBand Transport = "infiniband"
	RoCE       Transport = "roce"
	IWARP      Transport = "iwarp"
	Other      Transport = "other" // EFA, usNIC
)

// Adapter is one RDMA device.
type Adapter struct {
	Name     string
	Driver   string // the kernel driver; empty for a software device
	Firmware string
	Ports    []Port
}

// Port is one port of an adapter.
type Port struct {
	Number    int
	Transport Transport
	State     string   // DOWN, INIT, ARMED or ACTIVE
	Netdevs   []string // the interfaces that lead to this port
}

// Active reports whether the port can carry traffic.
func (p Port) Active() bool { return p.State == "ACTIVE" }

// Netdev is one network interface.
type Netdev struct {
	Name      string
	Up        bool
	MTU       int
	Addresses []netip.Prefix
}
