package mpi

import (
	_ "embed"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"rdmacheck/harness/topology"
	"rdmacheck/harness/yamlfile"
)

// Kind is what a component needs of the hardware.
type Kind string

// The kinds. A component that the table lacks has the zero Kind.
const (
	Software    Kind = "software"     // needs no adapter
	Adapter     Kind = "adapter"      // drives adapters itself
	Carrier     Kind = "carrier"      // hands traffic to any transport of UCX or libfabric
	RDMACarrier Kind = "rdma-carrier" // the same, but meant only for their RDMA transports
)

// Component is a row of the table: a part of an MPI that can be selected.
type Component struct {
	// Name is FRAMEWORK/NAME, such as btl/openib, ucx/rc_verbs or libfabric/efa.
	Name string `yaml:"name"`
	Kind Kind   `yaml:"kind"`
	// Carries is the framework of a carrier's transports.
	Carries string `yaml:"carries"`
	// Families and Links are the adapters that it drives. An empty list allows any.
	Families []string             `yaml:"families"`
	Links    []topology.Transport `yaml:"links"`
	// Device is a glob for a device node that it needs beside the adapter's own.
	Device string `yaml:"device"`
	// Libraries start the names of the files that hold its signal handlers.
	Libraries []string `yaml:"libraries"`
	Source    string   `yaml:"source"`
}

func splitName(component string) (framework, name string) {
	framework, name, _ = strings.Cut(component, "/")
	return framework, name
}

// Table says which component suits which hardware.
type Table []Component

//go:embed components.yaml
var builtinYAML []byte

var builtinTable = sync.OnceValue(func() Table {
	var file struct {
		Components Table `yaml:"components"`
	}
	if _, err := yamlfile.Parse("components.yaml", builtinYAML, &file); err != nil {
		panic(err)
	}
	return file.Components
})

// Find returns a component's row, which has only a name if the table lacks it.
func (t Table) Find(name string) Component {
	if i := slices.IndexFunc(t, func(c Component) bool { return c.Name == name }); i >= 0 {
		return t[i]
	}
	return Component{Name: name}
}

// Transports are the components beneath a carrier that are not software.
func (t Table) Transports(carrier Component) []Component {
	var transports []Component
	for _, component := range t {
		if framework, _ := splitName(component.Name); framework == carrier.Carries && component.Kind != Software {
			transports = append(transports, component)
		}
	}
	return transports
}

// Drivers are the components that touch the adapter when the named one is used:
// itself, or a carrier's transports.
func (t Table) Drivers(name string) []Component {
	component := t.Find(name)
	if component.Kind == Adapter {
		return []Component{component}
	}
	return slices.DeleteFunc(t.Transports(component), func(c Component) bool { return c.Kind != Adapter })
}

// Port is one port, with its adapter.
type Port struct {
	Adapter topology.Adapter
	topology.Port
}

func (p Port) String() string { return fmt.Sprintf("%s:%d", p.Adapter.Name, p.Number) }

// Ports lists every port of the hardware.
func Ports(hardware topology.Topology) []Port {
	var ports []Port
	for _, adapter := range hardware.Adapters {
		for _, port := range adapter.Ports {
			ports = append(ports, Port{adapter, port})
		}
	}
	return ports
}

// Fault says why nothing can use the port, or is empty.
func (p Port) Fault() string {
	switch {
	case !p.Active():
		return fmt.Sprintf("%s is %s", p, p.State)
	case p.Adapter.Uverbs.Access != topology.Usable:
		return p.Adapter.Name + " has no usable device node"
	default:
		return ""
	}
}

// MadeFor reports whether the port is of a kind that the component drives, working or not.
func (c Component) MadeFor(port Port) bool {
	return c.Kind == Adapter &&
		(len(c.Families) == 0 || slices.Contains(c.Families, port.Adapter.Family)) &&
		(len(c.Links) == 0 || slices.Contains(c.Links, port.Transport))
}

// Obstacle says why the component cannot drive the port, or is empty.
func (c Component) Obstacle(port Port, hardware topology.Topology) string {
	if !c.MadeFor(port) {
		kind := strings.TrimSpace(port.Adapter.Family + " " + string(port.Transport))
		return fmt.Sprintf("%s (%s) is foreign to it", port.Adapter.Name, kind)
	}
	if fault := port.Fault(); fault != "" || c.Device == "" {
		return fault
	}
	for _, node := range hardware.Devices {
		if matched, _ := path.Match(c.Device, node.Path); matched && node.Access == topology.Usable {
			return ""
		}
	}
	return c.Device + " cannot be opened"
}

// Match is a port that a component can drive.
type Match struct {
	Driver Component
	Port   Port
}

// Matches lists the ways in which the named component, or what it carries, can drive the hardware.
func (t Table) Matches(name string, hardware topology.Topology) []Match {
	var matches []Match
	for _, port := range Ports(hardware) {
		for _, driver := range t.Drivers(name) {
			if driver.Obstacle(port, hardware) == "" {
				matches = append(matches, Match{driver, port})
			}
		}
	}
	return matches
}

// WhyNot explains a component that has no Matches.
func (t Table) WhyNot(name string, hardware topology.Topology) string {
	drivers := t.Drivers(name)
	var obstacles []string
	for _, port := range Ports(hardware) {
		nearest := Component{}
		if i := slices.IndexFunc(drivers, func(c Component) bool { return c.MadeFor(port) }); i >= 0 {
			nearest = drivers[i]
		}
		obstacles = appendNew(obstacles, nearest.Obstacle(port, hardware))
	}
	if len(obstacles) == 0 {
		return "there is no adapter"
	}
	return strings.Join(obstacles, ", and ")
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
