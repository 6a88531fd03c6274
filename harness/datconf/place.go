package datconf

import (
	"fmt"
	"strings"

	"rdmacheck/harness/topology"
)

// Site is where a dat.conf is used: a stack and, if one is given, a machine.
type Site struct {
	Libraries *Libraries
	Hardware  *topology.Topology // nil to judge without a machine
}

// Presence says whether a machine has the hardware that an entry means.
type Presence int

// The presences.
const (
	// Undetermined: there is no machine, the library is a vendor's, the
	// parameters are blank, or they hold a hostname, which is never resolved.
	Undetermined Presence = iota
	Present
	Absent
)

// Mistake is what is wrong with an entry's ia_params.
type Mistake struct {
	Problem string // a sentence without a full stop
	Effect  string // what dat_ia_open then does
	// Corrected is the entry to write instead, or nil if there is no telling.
	Corrected *Entry
	// Certain means that Corrected is the one right answer, and no mere example.
	Certain bool
}

// Obstacle is why a well-written entry cannot work on hardware that is present.
type Obstacle int

// The obstacles.
const (
	NoObstacle Obstacle = iota
	WrongLink           // the provider cannot connect on the port's transport
	OnlyIPv6            // cma finds a netdev's address for IPv4 alone
	NoAddress           // cma's netdev, or for scm the whole node, has no IPv4 address
	PortDown
)

// Placement is what an entry means on a Site. Its parts are independent: the
// library of an entry for absent hardware may be missing as well.
type Placement struct {
	Provider *Provider // nil for a vendor's own library
	Library  Library
	Form     Form // of the device in ia_params
	Presence Presence
	// Location is set where the hardware is Present, as far as the entry tells.
	Location
	Mistake  *Mistake
	Obstacle Obstacle
	// Reason explains an Obstacle, or a Presence other than Present.
	Reason string
}

// Works reports whether nothing known stands between the entry and a connection.
func (p Placement) Works() bool {
	return p.Presence == Present && p.Library.State == LibraryUsable && p.Mistake == nil && p.Obstacle == NoObstacle
}

const (
	neverRegisters = "The provider does not register the entry, and dat_ia_open returns DAT_PROVIDER_NOT_FOUND"
	invalidAddress = "dat_ia_open returns DAT_INVALID_ADDRESS"
	openFails      = "dat_ia_open fails"
)

// Place works out what an entry means, without loading a provider or asking DNS.
func (s Site) Place(entry Entry) Placement {
	provider := ProviderOf(entry.Library)
	var placement Placement
	switch {
	case provider == nil:
		placement.Reason = "only its vendor knows what the parameters of " + entry.Library + " mean"
	case strings.TrimSpace(entry.Params) == "":
		placement = s.placeBlank(entry, provider)
	default:
		placement = s.placeDevice(entry, provider)
	}
	placement.Provider = provider
	placement.Library = s.Libraries.Find(entry.Library)
	if placement.Presence == Present && placement.Mistake == nil {
		placement.Obstacle, placement.Reason = s.obstacle(placement)
	}
	return placement
}

func (s Site) placeBlank(entry Entry, provider *Provider) Placement {
	mistake := &Mistake{Problem: "ia_params is blank, and " + provider.wants(), Effect: openFails}
	if !ParseParams(entry.Params).Split {
		mistake.Effect = neverRegisters
	}
	if candidates := s.candidates(provider); len(candidates) > 0 {
		mistake.Corrected = entry.WithParams(candidates[0].device, candidates[0].port)
		mistake.Certain = len(candidates) == 1
	} else if provider.Params == NetdevParams {
		mistake.Corrected = entry.WithParams(exampleNetdev, 0)
	}
	return Placement{Mistake: mistake, Reason: "the entry names no device"}
}

func (p *Provider) wants() string {
	if p.Params == NetdevParams {
		return "cma takes a netdev, an address or a hostname"
	}
	return string(p.Kind) + " takes an adapter and a port"
}

// placeDevice places the device that the author meant, even if it is spaced so
// that the provider would not find it.
func (s Site) placeDevice(entry Entry, provider *Provider) Placement {
	params := ParseParams(entry.Params)
	var spacing *Mistake
	if !params.Split || params.Device == "" || strings.Contains(params.Device, "\t") {
		spacing, params = respace(entry, params)
	}

	var placement Placement
	if provider.Params == NetdevParams {
		placement = s.placeNetdev(entry, params)
	} else {
		placement = s.placeAdapter(entry, provider, params)
	}
	if spacing == nil {
		return placement
	}
	switch {
	case placement.Mistake == nil && provider.Params == NetdevParams:
		spacing.Corrected, spacing.Certain = entry.WithParams(params.Device, 0), true
	case placement.Mistake == nil:
		spacing.Corrected, spacing.Certain = entry.WithParams(params.Device, params.Port), true
	default:
		spacing.Corrected, spacing.Certain = placement.Mistake.Corrected, placement.Mistake.Certain
	}
	placement.Mistake = spacing
	return placement
}

// respace explains parameters that are not two words around one space, and
// returns them as they were meant.
func respace(entry Entry, params Params) (*Mistake, Params) {
	mistake := &Mistake{
		Problem: fmt.Sprintf("ia_params %s must be a device, one space and a number", Quote(entry.Params)),
		Effect:  openFails,
	}
	if !params.Split {
		mistake.Effect = neverRegisters
	}
	separates := func(r rune) bool { return r == ' ' || r == '\t' || r == ',' }
	return mistake, ParseParams(strings.Join(strings.FieldsFunc(entry.Params, separates), " "))
}

// elsewhere is the placement of an entry whose device the machine lacks.
func (s Site) elsewhere(form Form, lacking string) Placement {
	if s.Hardware == nil {
		return Placement{Form: form, Reason: "no machine was given"}
	}
	return Placement{Form: form, Presence: Absent, Reason: "this machine has no " + lacking}
}

func (s Site) obstacle(p Placement) (Obstacle, string) {
	if !p.Provider.WorksOn(p.Port.Transport) {
		return WrongLink, fmt.Sprintf("port %d of %s is %s, on which %s cannot connect",
			p.Port.Number, p.Adapter, LinkName(p.Port.Transport), p.Provider.Kind)
	}
	if p.Provider.Kind == CMA && p.Form != FormAddress && !hasIPv4(p.Netdev) {
		if _, found := onlyIPv6(p.Netdev); found {
			return OnlyIPv6, p.Netdev.Name + " has only IPv6 addresses, which cma cannot find by a netdev's name"
		}
		return NoAddress, p.Netdev.Name + " has no IPv4 address"
	}
	if p.Provider.Kind == SCM {
		if _, found := s.netdevWhere(servesSockets); !found {
			return NoAddress, "no interface has an IPv4 address, which scm needs for its sockets"
		}
	}
	if !p.Port.Active() {
		return PortDown, fmt.Sprintf("port %d of %s is %s, not ACTIVE", p.Port.Number, p.Adapter, p.Port.State)
	}
	return NoObstacle, ""
}

func servesSockets(netdev topology.Netdev) bool {
	address, found := FirstIPv4(netdev)
	return found && !address.IsLoopback()
}
