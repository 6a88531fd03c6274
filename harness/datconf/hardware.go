package datconf

import (
	"net/netip"
	"slices"

	"rdmacheck/harness/topology"
)

// Location is a port of a machine and, where one is meant, a netdev that leads to it.
type Location struct {
	Adapter string
	Port    topology.Port
	Netdev  topology.Netdev // its name is empty if the port has none
}

// FirstIPv4 returns the address that cma takes when it is given a netdev's name.
func FirstIPv4(netdev topology.Netdev) (netip.Addr, bool) {
	return firstAddress(netdev, netip.Addr.Is4)
}

// onlyIPv6 returns the address of a netdev that has a routable IPv6 address and
// no IPv4 one. cma cannot open such a netdev by name.
func onlyIPv6(netdev topology.Netdev) (netip.Addr, bool) {
	if _, found := FirstIPv4(netdev); found {
		return netip.Addr{}, false
	}
	return firstAddress(netdev, netip.Addr.IsGlobalUnicast)
}

func firstAddress(netdev topology.Netdev, wanted func(netip.Addr) bool) (netip.Addr, bool) {
	for _, prefix := range netdev.Addresses {
		if wanted(prefix.Addr()) {
			return prefix.Addr(), true
		}
	}
	return netip.Addr{}, false
}

// The look-ups below find nothing on a Site without hardware.

// Adapter finds an adapter by name.
func (s Site) Adapter(name string) (topology.Adapter, bool) {
	if s.Hardware != nil {
		for _, adapter := range s.Hardware.Adapters {
			if adapter.Name == name {
				return adapter, true
			}
		}
	}
	return topology.Adapter{}, false
}

func (s Site) netdevWhere(wanted func(topology.Netdev) bool) (topology.Netdev, bool) {
	if s.Hardware != nil {
		if i := slices.IndexFunc(s.Hardware.Netdevs, wanted); i >= 0 {
			return s.Hardware.Netdevs[i], true
		}
	}
	return topology.Netdev{}, false
}

func (s Site) netdev(name string) (topology.Netdev, bool) {
	return s.netdevWhere(func(netdev topology.Netdev) bool { return netdev.Name == name })
}

func (s Site) netdevWithAddress(address netip.Addr) (topology.Netdev, bool) {
	address = address.WithZone("")
	holds := func(prefix netip.Prefix) bool { return prefix.Addr() == address }
	return s.netdevWhere(func(netdev topology.Netdev) bool { return slices.ContainsFunc(netdev.Addresses, holds) })
}

// behind returns the ports that a netdev leads to. A bond may have several.
func (s Site) behind(netdev topology.Netdev) []Location {
	var locations []Location
	for _, adapter := range s.Hardware.Adapters {
		for _, port := range adapter.Ports {
			if slices.Contains(port.Netdevs, netdev.Name) {
				locations = append(locations, Location{Adapter: adapter.Name, Port: port, Netdev: netdev})
			}
		}
	}
	return locations
}

// preferActive returns the first location whose port is active, or else the first.
func preferActive(locations []Location) Location {
	active := slices.IndexFunc(locations, func(location Location) bool { return location.Port.Active() })
	return locations[max(active, 0)]
}

// netdevsOf returns the netdevs of a port that are worth a cma entry: those
// with an address, which leaves out a bond's members and a bare trunk. If none
// has one yet, it returns them all.
func (s Site) netdevsOf(port topology.Port) []topology.Netdev {
	var netdevs []topology.Netdev
	for _, name := range port.Netdevs {
		if netdev, found := s.netdev(name); found {
			netdevs = append(netdevs, netdev)
		}
	}
	if slices.ContainsFunc(netdevs, hasAddress) {
		return slices.DeleteFunc(netdevs, func(netdev topology.Netdev) bool { return !hasAddress(netdev) })
	}
	return netdevs
}

// locate returns a port of an adapter, with the netdev that best stands for
// it: the first that has an IPv4 address, or else the first.
func (s Site) locate(adapter topology.Adapter, number int) (Location, bool) {
	i := slices.IndexFunc(adapter.Ports, func(port topology.Port) bool { return port.Number == number })
	if i < 0 {
		return Location{Adapter: adapter.Name}, false
	}
	location := Location{Adapter: adapter.Name, Port: adapter.Ports[i]}
	if netdevs := s.netdevsOf(location.Port); len(netdevs) > 0 {
		location.Netdev = netdevs[max(slices.IndexFunc(netdevs, hasIPv4), 0)]
	}
	return location, true
}

func hasIPv4(netdev topology.Netdev) bool {
	_, found := FirstIPv4(netdev)
	return found
}

func hasAddress(netdev topology.Netdev) bool {
	_, found := onlyIPv6(netdev)
	return found || hasIPv4(netdev)
}
