package peers

import (
	"net/netip"
	"slices"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/peer"
	"rdmacheck/harness/topology"
)

// maxTCPRoutes bounds the wait on nodes with many addresses.
const maxTCPRoutes = 4

// end is one node of the pair.
type end struct {
	node     machine.Node
	hardware topology.Topology
}

// route is one way from a node to its peer.
type route struct {
	protocol      peer.Protocol
	from, to      machine.Node
	netdev        string // of from
	local, remote netip.Addr
}

func (r route) reversed() route {
	r.from, r.to, r.local, r.remote = r.to, r.from, r.remote, r.local
	return r
}

// address is an address that a node can be reached at.
type address struct {
	netip.Prefix
	netdev string
	// transport is that of the active RDMA port behind the interface, or "".
	transport topology.Transport
}

// addresses leaves out those that the other node has too, such as a container
// bridge's: a connection to one would never leave the node.
func (e end) addresses(other end) []address {
	var found []address
	for _, netdev := range e.hardware.Netdevs {
		for _, prefix := range netdev.Addresses {
			if netdev.Up && !netdev.NoCarrier && prefix.Addr().IsGlobalUnicast() && !other.holds(prefix.Addr()) {
				found = append(found, address{Prefix: prefix, netdev: netdev.Name, transport: e.transportOf(netdev.Name)})
			}
		}
	}
	return found
}

func (e end) holds(wanted netip.Addr) bool {
	return slices.ContainsFunc(e.hardware.Netdevs, func(netdev topology.Netdev) bool {
		return slices.ContainsFunc(netdev.Addresses, func(prefix netip.Prefix) bool { return prefix.Addr() == wanted })
	})
}

func (e end) transportOf(netdev string) topology.Transport {
	for _, adapter := range e.hardware.Adapters {
		for _, port := range adapter.Ports {
			if port.Active() && port.Transport != topology.Other && slices.Contains(port.Netdevs, netdev) {
				return port.Transport
			}
		}
	}
	return ""
}

func sameSubnet(a, b address) bool { return a.Contains(b.Addr()) }

// sameInterface matches the nodes of a routed network, which share no subnet.
func sameInterface(a, b address) bool {
	return a.netdev == b.netdev && a.Addr().Is4() == b.Addr().Is4()
}

// tcpRoutes lists the ways to try. They lead only to addresses that the peer holds.
func tcpRoutes(from, to end) []route {
	for _, match := range []func(a, b address) bool{sameSubnet, sameInterface} {
		var routes []route
		for _, remote := range to.addresses(from) {
			if slices.ContainsFunc(from.addresses(to), func(local address) bool { return match(local, remote) }) {
				routes = append(routes, route{protocol: peer.TCP, from: from.node, to: to.node, remote: remote.Addr()})
			}
		}
		if len(routes) > 0 {
			return routes[:min(len(routes), maxTCPRoutes)]
		}
	}
	return nil
}

// rdmaRoutes gives one route for each RDMA interface that has a counterpart on the peer.
func rdmaRoutes(from, to end) []route {
	both := func(a, b address) bool { return sameSubnet(a, b) && sameInterface(a, b) }
	var routes []route
	for _, match := range []func(a, b address) bool{both, sameSubnet, sameInterface} {
		for _, local := range from.addresses(to) {
			for _, remote := range to.addresses(from) {
				covered := slices.ContainsFunc(routes, func(r route) bool { return r.netdev == local.netdev })
				if covered || local.transport == "" || local.transport != remote.transport || !match(local, remote) {
					continue
				}
				routes = append(routes, route{
					protocol: peer.RDMACM, from: from.node, to: to.node,
					netdev: local.netdev, local: local.Addr(), remote: remote.Addr(),
				})
			}
		}
	}
	return routes
}
