package datconf

import (
	"slices"
	"strings"

	"rdmacheck/harness/topology"
)

// Kind is the way a provider makes connections.
type Kind string

// The kinds of OpenFabrics provider.
const (
	CMA Kind = "cma" // through rdma_cm
	SCM Kind = "scm" // over TCP sockets
	UCM Kind = "ucm" // over unreliable datagrams
	MCM Kind = "mcm" // like ucm, with a proxy for Xeon Phi cards
)

// ParamsKind is what a provider expects in ia_params.
type ParamsKind int

// The kinds of ia_params.
const (
	NetdevParams  ParamsKind = iota // a netdev, address or hostname, and a number that is ignored
	AdapterParams                   // an adapter and a port
)

// Provider is what is known of one OpenFabrics provider library.
type Provider struct {
	Kind    Kind
	Library string // the file name that dapl installs
	API     Version
	Params  ParamsKind
	// Links are those on which it can connect.
	Links []topology.Transport
	// PrivateData is the number of bytes that it carries in a connection
	// request, according to the source of dapl 2.1.10. It is 0 where unknown.
	PrivateData int
}

var (
	everyLink      = []topology.Transport{topology.InfiniBand, topology.RoCE, topology.IWARP}
	allButIWARP    = []topology.Transport{topology.InfiniBand, topology.RoCE}
	onlyInfiniBand = []topology.Transport{topology.InfiniBand}
)

// Providers lists the known providers, in the order in which Generate writes
// them. The links are those of dat.conf(5).
var Providers = []Provider{
	{Kind: CMA, Library: "libdaplofa.so.2", API: DAT20, Params: NetdevParams, Links: everyLink, PrivateData: 56},
	{Kind: SCM, Library: "libdaploscm.so.2", API: DAT20, Params: AdapterParams, Links: allButIWARP, PrivateData: 68},
	{Kind: UCM, Library: "libdaploucm.so.2", API: DAT20, Params: AdapterParams, Links: onlyInfiniBand, PrivateData: 68},
	{Kind: MCM, Library: "libdaplomcm.so.2", API: DAT20, Params: AdapterParams, Links: onlyInfiniBand, PrivateData: 64},
	{Kind: CMA, Library: "libdaplcma.so.1", API: DAT12, Params: NetdevParams, Links: everyLink},
	{Kind: SCM, Library: "libdaplscm.so.1", API: DAT12, Params: AdapterParams, Links: allButIWARP},
}

// ProviderOf recognises a provider by the name of its library, in any folder
// and with any number after ".so": DAT 1.2's scm has shipped as .so.1 and as
// .so.2. It returns nil for a vendor's own library.
func ProviderOf(library string) *Provider {
	stem := libraryStem(library)
	for i := range Providers {
		if stem == libraryStem(Providers[i].Library) {
			return &Providers[i]
		}
	}
	return nil
}

func libraryStem(library string) string {
	stem, _, _ := strings.Cut(library[strings.LastIndexByte(library, '/')+1:], ".so")
	return stem
}

// WorksOn reports whether the provider can connect on a link.
func (p *Provider) WorksOn(link topology.Transport) bool {
	return slices.Contains(p.Links, link)
}

// Version is the provider_version that the provider's entries carry.
func (p *Provider) Version() string {
	return "dapl." + p.API.String()
}

var linkNames = map[topology.Transport]string{
	topology.InfiniBand: "InfiniBand",
	topology.RoCE:       "RoCE",
	topology.IWARP:      "iWARP",
}

// LinkName spells a transport for a message.
func LinkName(link topology.Transport) string {
	if name, known := linkNames[link]; known {
		return name
	}
	return "a transport other than InfiniBand, RoCE and iWARP"
}
