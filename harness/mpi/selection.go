package mpi

import (
	"slices"
	"strings"
)

// Choice is a component that carries traffic.
type Choice struct {
	Component string
	// Device is what the log says that it uses, such as mlx5_0:1 or eth0. It may be empty.
	Device string
}

// Uses reports whether the log ties the choice to the port.
func (c Choice) Uses(port Port) bool {
	name := port.Adapter.Name
	// libfabric names a domain after its adapter, sometimes with a suffix such as -dgram.
	return c.Device == port.String() || c.Device == name || strings.HasPrefix(c.Device, name+"-")
}

// Selection is what a rank's log says about its components.
type Selection struct {
	// Loaded are the components that the MPI tried, in that order.
	Loaded []string
	Chosen []Choice
	// Idle components accepted the hardware, but were given no traffic.
	Idle []string
	// Complete means that the log has named whatever carries the traffic.
	Complete bool
	// AtWork is the component that the latest line shows to be running, if any.
	AtWork string
}

func (s *Selection) choose(component, device string) {
	s.Chosen = appendNew(s.Chosen, Choice{component, device})
	s.Idle = slices.DeleteFunc(s.Idle, func(idle string) bool { return idle == component })
}

// Names lists the chosen components, sorted.
func (s Selection) Names() []string {
	names := []string{}
	for _, choice := range s.Chosen {
		names = appendNew(names, choice.Component)
	}
	slices.Sort(names)
	return names
}

// Accepted reports whether a component did not decline.
func (s Selection) Accepted(component string) bool {
	return slices.Contains(s.Names(), component) || slices.Contains(s.Idle, component)
}

func (s *Selection) merge(other *Selection) {
	s.Loaded = appendNew(s.Loaded, other.Loaded...)
	for _, idle := range other.Idle {
		if !s.Accepted(idle) {
			s.Idle = append(s.Idle, idle)
		}
	}
	for _, choice := range other.Chosen {
		s.choose(choice.Component, choice.Device)
	}
	s.Complete = s.Complete || other.Complete
}

// logReader follows one rank's output.
type logReader interface {
	// read reports whether the line is part of the logging that rdmacheck turned on.
	read(line string) bool
	selection() *Selection
}

// maxComponents bounds a Selection, since a broken library can print without end.
const maxComponents = 500

func (s Selection) full() bool { return len(s.Loaded)+len(s.Chosen)+len(s.Idle) > maxComponents }
