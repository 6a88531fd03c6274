package datconf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/topology"
)

const (
	// namePrefix is reserved by dat.conf(5) for the OpenFabrics DAT 2.0 providers.
	namePrefix = "ofa-v2-"
	// DefaultName is the name of the first generated entry.
	DefaultName = namePrefix + "default"
)

const generatedHeader = `# Written by rdmacheck datconf generate.
# dat.conf(5) describes the eight fields of an entry.
`

// The reasons for which there is nothing to generate.
var (
	ErrNoAdapter  = errors.New("the machine has no RDMA adapter")
	ErrNoProvider = errors.New("the stack has no OpenFabrics DAT 2.0 provider")
	ErrNoMatch    = errors.New("no DAT provider of the stack can work on the machine's adapters")
)

// Capacity is how much private data a provider carries in a connection request.
type Capacity struct {
	Bytes int
	Basis Basis
}

// Basis is how a Capacity is known, in words that follow the figure.
type Basis string

// The bases, from the weakest.
const (
	FromSource Basis = "according to dapl's source; not measured on this machine"
	Advertised Basis = "as it advertises; no test connection could be made"
	Measured   Basis = "measured on a connection"
)

func (c Capacity) String() string {
	return fmt.Sprintf("%d bytes (%s)", c.Bytes, c.Basis)
}

// PrivateDataError says that no provider carries as much as was asked for.
type PrivateDataError struct {
	Wanted  int
	Best    Kind
	Carried Capacity
}

func (e *PrivateDataError) Error() string {
	return fmt.Sprintf("no installed provider that works here carries %d bytes of private data; the best, %s, carries %s", e.Wanted, e.Best, e.Carried)
}

// GenerateOptions choose among the entries that a machine could have.
type GenerateOptions struct {
	// EveryProvider adds entries for providers that cannot connect on a port's link.
	EveryProvider bool
	// MinPrivateData leaves out the providers that carry fewer bytes.
	MinPrivateData int
	// Capacities overrule Provider.PrivateData with what the real libraries did.
	Capacities map[Kind]Capacity
}

func (o GenerateOptions) capacity(provider *Provider) Capacity {
	if observed, found := o.Capacities[provider.Kind]; found {
		return observed
	}
	return Capacity{Bytes: provider.PrivateData, Basis: FromSource}
}

func (o GenerateOptions) carried(provider *Provider) int {
	return o.capacity(provider).Bytes
}

// candidate is a device that a provider could be given.
type candidate struct {
	name   string
	device string
	port   int
	link   topology.Transport
}

// section is the entries of one provider.
type section struct {
	provider *Provider
	entries  []Entry
}

// Generate returns a dat.conf for the site's hardware: a default entry, one cma
// entry for each interface, and for the other providers one entry for each port.
// Nothing that differs between nodes with the same hardware goes into it, except
// the address of an interface that has only IPv6.
func (s Site) Generate(options GenerateOptions) ([]byte, error) {
	sections, err := s.sections(options)
	if err != nil {
		return nil, err
	}
	var file strings.Builder
	file.WriteString(generatedHeader)
	fmt.Fprintf(&file, "\n# For programs that take the first entry.\n%s\n", s.defaultEntry(sections))
	for _, section := range sections {
		each := "adapter port"
		if section.provider.Params == NetdevParams {
			each = "interface"
		}
		fmt.Fprintf(&file, "\n# %s: one entry for each %s.\n", section.provider.Kind, each)
		if options.MinPrivateData > 0 {
			fmt.Fprintf(&file, "# Private data: %s.\n", options.capacity(section.provider))
		}
		for _, entry := range section.entries {
			if FormOf(ParseParams(entry.Params).Device) == FormAddress {
				file.WriteString("# For this node alone: cma finds an interface by name only if it has IPv4.\n")
			}
			fmt.Fprintln(&file, entry)
		}
	}
	return []byte(file.String()), nil
}

func (s Site) sections(options GenerateOptions) ([]section, error) {
	installed := s.Libraries.Installed()
	switch {
	case s.Hardware == nil || len(s.Hardware.Adapters) == 0:
		return nil, ErrNoAdapter
	case len(installed) == 0:
		return nil, ErrNoProvider
	}
	var sections []section
	taken := map[string]bool{DefaultName: true}
	for _, provider := range installed {
		if entries := s.entriesOf(provider, options.EveryProvider, taken); len(entries) > 0 {
			sections = append(sections, section{provider, entries})
		}
	}
	if len(sections) == 0 {
		return nil, ErrNoMatch
	}

	best := slices.MaxFunc(sections, func(a, b section) int {
		return cmp.Compare(options.carried(a.provider), options.carried(b.provider))
	}).provider
	if options.carried(best) < options.MinPrivateData {
		return nil, &PrivateDataError{Wanted: options.MinPrivateData, Best: best.Kind, Carried: options.capacity(best)}
	}
	return slices.DeleteFunc(sections, func(each section) bool {
		return options.carried(each.provider) < options.MinPrivateData
	}), nil
}

// entriesOf gives each entry a name that is not yet taken: a renamed netdev
// may collide with anything.
func (s Site) entriesOf(provider *Provider, onEveryLink bool, taken map[string]bool) []Entry {
	var entries []Entry
	for _, candidate := range s.candidates(provider) {
		if !provider.WorksOn(candidate.link) && (!onEveryLink || candidate.link == topology.Other) {
			continue
		}
		entry := Entry{
			Name: namePrefix + candidate.name, API: provider.API,
			Library:         provider.Library,
			ProviderVersion: provider.Version(),
		}
		for taken[entry.Name] {
			entry.Name += "-" + string(provider.Kind)
		}
		taken[entry.Name] = true
		entries = append(entries, *entry.WithParams(candidate.device, candidate.port))
	}
	return entries
}

// candidates lists the devices of the machine in the form that a provider takes.
func (s Site) candidates(provider *Provider) []candidate {
	if s.Hardware == nil {
		return nil
	}
	var candidates []candidate
	for _, adapter := range s.Hardware.Adapters {
		for _, port := range adapter.Ports {
			if provider.Params == AdapterParams {
				name := fmt.Sprintf("%s-%d%s", adapter.Name, port.Number, nameSuffix(provider, adapter.Name))
				candidates = append(candidates, candidate{name, adapter.Name, port.Number, port.Transport})
				continue
			}
			for _, netdev := range s.netdevsOf(port) {
				candidates = append(candidates, candidate{netdev.Name, cmaDevice(netdev), 0, port.Transport})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return compareNaturally(a.name, b.name) })
	return slices.CompactFunc(candidates, func(a, b candidate) bool { return a.name == b.name })
}

// nameSuffix follows dapl's own dat.conf, so that a job script that names an
// entry of that file finds it in the generated one.
func nameSuffix(provider *Provider, adapter string) string {
	if provider.Kind != SCM {
		return string(provider.Kind[:1])
	}
	if adapter == "mlx4_0" {
		return ""
	}
	family, _ := familyOf(adapter)
	return family.scmSuffix
}

// defaultEntry is a copy of the first entry that can work now, or else of the
// first. InfiniBand goes before RoCE, and RoCE before iWARP.
func (s Site) defaultEntry(sections []section) Entry {
	var entries []Entry
	for _, section := range sections {
		entries = append(entries, section.entries...)
	}
	rank := func(entry Entry) int { return slices.Index(everyLink, s.Place(entry).Port.Transport) }
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(rank(a), rank(b)) })
	working := slices.IndexFunc(entries, func(entry Entry) bool { return s.Place(entry).Works() })
	entry := entries[max(working, 0)]
	entry.Name = DefaultName
	return entry
}

// compareNaturally puts ib2 before ib10.
func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		digitsA, digitsB := leadingDigits(a), leadingDigits(b)
		if digitsA > 0 && digitsB > 0 && digitsA != digitsB {
			return cmp.Compare(digitsA, digitsB)
		}
		if a[0] != b[0] {
			break
		}
		a, b = a[1:], b[1:]
	}
	return cmp.Compare(a, b)
}

func leadingDigits(text string) int {
	return len(text) - len(strings.TrimLeft(text, "0123456789"))
}
