package datconf

import (
	"fmt"
	"net/netip"
	"strings"

	"rdmacheck/harness/topology"
)

// exampleNetdev stands in for the right netdev where no machine tells it.
const exampleNetdev = "ib0"

// placeNetdev places a cma entry. Like the provider, it tries the device as a
// netdev, then as an address, and last as a hostname.
func (s Site) placeNetdev(entry Entry, params Params) Placement {
	device := params.Device
	if isLoopback(device) {
		return Placement{Reason: "loopback belongs to no adapter", Mistake: &Mistake{
			Problem:   device + " leads to no adapter, since rdma_cm binds loopback and wildcard addresses to none",
			Effect:    invalidAddress,
			Corrected: entry.WithParams(exampleNetdev, 0),
		}}
	}
	if netdev, found := s.netdev(device); found {
		return s.placeBehind(netdev, FormNetdev)
	}
	if adapter, found := s.Adapter(device); found {
		return s.placeAdapterGivenToCMA(entry, adapter, params.Port)
	}

	switch form := FormOf(device); form {
	case FormAdapter:
		placement := s.elsewhere(form, "adapter "+device)
		placement.Mistake = adapterGivenToCMA(device)
		placement.Mistake.Corrected = entry.WithParams(exampleNetdev, 0)
		return placement
	case FormAddress:
		if netdev, found := s.netdevWithAddress(netip.MustParseAddr(device)); found {
			return s.placeBehind(netdev, form)
		}
		return s.elsewhere(form, "interface with the address "+device)
	case FormHostname:
		return Placement{Form: form, Reason: device + " is a hostname, which rdmacheck does not resolve"}
	default:
		base, _, isAlias := strings.Cut(device, ":")
		if netdev, found := s.netdev(base); found && isAlias && len(s.behind(netdev)) > 0 {
			return Placement{Form: FormNetdev, Reason: device + " would be an alias of " + base + ", and rdmacheck does not see aliases"}
		}
		return s.elsewhere(form, "interface "+device)
	}
}

func isLoopback(device string) bool {
	if device == "lo" || device == "localhost" {
		return true
	}
	if !strings.ContainsAny(device, ".:") {
		return false
	}
	address, err := netip.ParseAddr(device)
	return err == nil && (address.IsLoopback() || address.IsUnspecified())
}

func (s Site) placeBehind(netdev topology.Netdev, form Form) Placement {
	locations := s.behind(netdev)
	if len(locations) == 0 {
		return s.elsewhere(form, "RDMA adapter behind "+netdev.Name)
	}
	return Placement{Form: form, Presence: Present, Location: preferActive(locations)}
}

func (s Site) placeAdapterGivenToCMA(entry Entry, adapter topology.Adapter, port int) Placement {
	mistake := adapterGivenToCMA(adapter.Name)
	location, exact := s.locate(adapter, port)
	if !exact && len(adapter.Ports) > 0 {
		location, _ = s.locate(adapter, adapter.Ports[0].Number)
	}
	if location.Netdev.Name == "" {
		mistake.Problem += fmt.Sprintf("; no netdev leads to %s here, so load IPoIB or use scm", adapter.Name)
	} else {
		mistake.Corrected = entry.WithParams(cmaDevice(location.Netdev), 0)
		mistake.Certain = exact || len(adapter.Ports) == 1
	}
	return Placement{Form: FormAdapter, Presence: Present, Location: location, Mistake: mistake}
}

func adapterGivenToCMA(adapter string) *Mistake {
	return &Mistake{
		Problem: adapter + " is an adapter, but cma takes a netdev, an address or a hostname",
		Effect:  invalidAddress,
	}
}

// cmaDevice is what a cma entry must say to open a netdev: its name, unless it
// has IPv6 alone.
func cmaDevice(netdev topology.Netdev) string {
	if address, found := onlyIPv6(netdev); found {
		return address.String()
	}
	return netdev.Name
}

// WithNetdev returns a copy of a cma entry that opens the netdev in the best way.
func (e Entry) WithNetdev(netdev topology.Netdev) *Entry {
	return e.WithParams(cmaDevice(netdev), 0)
}
