package datconf

import (
	"fmt"
	"net/netip"
	"strings"

	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/topology"
)

// maxPort is the highest number that verbs can give a port.
const maxPort = 255

var formNames = map[Form]string{FormNetdev: "a netdev", FormAddress: "an address", FormHostname: "a hostname"}

// placeAdapter places an scm, ucm or mcm entry.
func (s Site) placeAdapter(entry Entry, provider *Provider, params Params) Placement {
	device := params.Device
	if adapter, found := s.Adapter(device); found {
		return s.placePort(entry, adapter, params.Port)
	}
	if netdev, found := s.netdev(device); found {
		return s.placeNetdevGivenTo(provider, entry, netdev, FormNetdev)
	}

	form := FormOf(device)
	if form == FormAddress {
		if netdev, found := s.netdevWithAddress(netip.MustParseAddr(device)); found {
			return s.placeNetdevGivenTo(provider, entry, netdev, form)
		}
	}
	placement := s.elsewhere(form, "adapter "+device)
	switch {
	// An adapter may be given a name as long as a host's.
	case form == FormNetdev || form == FormAddress || form == FormHostname && strings.Contains(device, "."):
		placement.Mistake = notAnAdapter(provider, device, form)
	case params.Port < 1 || params.Port > maxPort:
		port, announced := PortInName(entry.Name, device)
		placement.Mistake = &Mistake{
			Problem:   fmt.Sprintf("%s names no port that can exist: ports count from 1 to %d", Quote(entry.Params), maxPort),
			Effect:    openFails,
			Corrected: entry.WithParams(device, max(port, 1)),
			Certain:   announced,
		}
	}
	return placement
}

func (s Site) placePort(entry Entry, adapter topology.Adapter, number int) Placement {
	location, found := s.locate(adapter, number)
	if found {
		return Placement{Form: FormAdapter, Presence: Present, Location: location}
	}
	if isStockSecondPort(entry, adapter.Name, number) {
		return s.elsewhere(FormAdapter, "port 2 on "+adapter.Name)
	}
	mistake := &Mistake{
		Problem: fmt.Sprintf("port %d does not exist: %s has %s, counted from 1", number, adapter.Name, plain.Count(len(adapter.Ports), "port")),
		Effect:  openFails,
	}
	port, announced := PortInName(entry.Name, adapter.Name)
	if _, exists := s.locate(adapter, port); announced && exists {
		mistake.Corrected, mistake.Certain = entry.WithParams(adapter.Name, port), true
	} else if len(adapter.Ports) > 0 {
		// A name that announces the missing port may be meant for other nodes.
		mistake.Corrected = entry.WithParams(adapter.Name, adapter.Ports[0].Number)
		mistake.Certain = len(adapter.Ports) == 1 && !announced
	}
	return Placement{Form: FormAdapter, Presence: Present, Location: location, Mistake: mistake}
}

// isStockSecondPort recognises the entries, such as ofa-v2-mlx5_0-2s, that
// dapl's own file has in case an adapter is a two-port model.
func isStockSecondPort(entry Entry, adapter string, port int) bool {
	family, _ := familyOf(adapter)
	_, announced, _ := cutPortSuffix(entry.Name)
	return family.stock && port == 2 && announced == 2 && strings.HasPrefix(entry.Name, namePrefix)
}

// MayBeInfiniBand reports whether an adapter of this name is InfiniBand on some
// nodes, even if it is not on this one.
func MayBeInfiniBand(adapter string) bool {
	family, _ := familyOf(adapter)
	return family.infiniBand
}

func (s Site) placeNetdevGivenTo(provider *Provider, entry Entry, netdev topology.Netdev, form Form) Placement {
	placement := s.placeBehind(netdev, form)
	placement.Mistake = notAnAdapter(provider, strings.Fields(entry.Params)[0], form)
	if placement.Presence == Present {
		placement.Mistake.Corrected = entry.WithParams(placement.Adapter, placement.Port.Number)
		placement.Mistake.Certain = len(s.behind(netdev)) == 1
	}
	return placement
}

func notAnAdapter(provider *Provider, device string, form Form) *Mistake {
	return &Mistake{Problem: device + " is " + formNames[form] + ", but " + provider.wants(), Effect: openFails}
}
