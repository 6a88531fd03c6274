package mpi

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"time"

	"rdmacheck/harness/machine"
	probe "rdmacheck/harness/probe/mpi"
	"rdmacheck/harness/topology"
)

// Site is a machine on which jobs run.
type Site struct {
	Nodes  []machine.Node
	Offers machine.Offers
	// Hardware is the first node's.
	Hardware topology.Topology
	Table    Table
	// Patience is what a job may use without progress before it has hung.
	Patience probe.Clock

	// address and netdev are where the second host reaches the first.
	address, netdev string
	// counting is held alone by a job whose traffic is being counted.
	counting sync.RWMutex
	// turns bounds the jobs under way, unless it is nil.
	turns chan struct{}
}

// Transcript keeps the evidence of jobs.
type Transcript interface {
	Printf(format string, args ...any)
}

// NewSite prepares a machine's nodes, of which the first has the given hardware.
func NewSite(ctx context.Context, nodes []machine.Node, offers machine.Offers, hardware topology.Topology, table Table) (*Site, error) {
	site := &Site{
		Nodes: nodes, Offers: offers, Hardware: hardware, Table: table,
		// libpsm2 waits 15 seconds for its device, which is a stall and not yet a hang.
		Patience: probe.Clock{Asleep: 40 * time.Second, CPU: 10 * time.Second},
		address:  "127.0.0.1", netdev: "lo",
	}
	if offers.Slow {
		// An emulated processor's time includes the waits of its emulator.
		site.Patience.CPU = 10 * time.Minute
		// Ranks poll while they wait for each other, so more jobs at once only waste it.
		site.turns = make(chan struct{}, 2)
	}
	if len(nodes) == 1 {
		return site, nil
	}
	peer, err := nodes[1].Topology(ctx)
	if err != nil {
		return nil, err
	}
	site.address, site.netdev = route(addresses(hardware), addresses(peer))
	return site, nil
}

// CannotSpanHosts says why no job can run on two hosts, or is empty.
func (s *Site) CannotSpanHosts() string {
	switch {
	case s.address == "":
		return "the two nodes share no IPv4 subnet for the launcher"
	case len(addresses(s.Hardware)) == 0:
		return "no interface but loopback has an IPv4 address, and MPIs do not use loopback between hosts"
	default:
		return ""
	}
}

type address struct {
	netip.Prefix
	netdev string
}

func addresses(hardware topology.Topology) []address {
	var found []address
	for _, netdev := range hardware.Netdevs {
		for _, prefix := range netdev.Addresses {
			if netdev.Up && !netdev.NoCarrier && prefix.Addr().Is4() && !prefix.Addr().IsLoopback() {
				found = append(found, address{prefix, netdev.Name})
			}
		}
	}
	return found
}

// route picks an address of ours on a subnet of the peer's. It passes over one
// that both have, such as that of a container bridge, unless there is no other.
func route(ours, peers []address) (reachable, netdev string) {
	for _, own := range ours {
		if slices.ContainsFunc(peers, func(peer address) bool { return own.Contains(peer.Addr()) }) {
			reachable, netdev = own.Addr().String(), own.netdev
			if !slices.ContainsFunc(peers, func(peer address) bool { return own.Addr() == peer.Addr() }) {
				break
			}
		}
	}
	return reachable, netdev
}

// Run runs a job. An error means that rdmacheck could not follow it: whatever the MPI did is in the Run.
func (s *Site) Run(ctx context.Context, log Transcript, job Job) (*Run, error) {
	if s.turns != nil {
		s.turns <- struct{}{}
		defer func() { <-s.turns }()
	}
	s.counting.RLock()
	defer s.counting.RUnlock()
	return s.run(ctx, log, job)
}

func (s *Site) run(ctx context.Context, log Transcript, job Job) (*Run, error) {
	job.slow = s.Offers.Slow
	nodes := s.Nodes[:1]
	if job.Placement == TwoHosts {
		if reason := s.CannotSpanHosts(); reason != "" {
			return nil, errors.New(reason)
		}
		nodes = s.Nodes
	}
	started, err := s.prepare(ctx, job, nodes)
	if err != nil {
		return nil, err
	}
	return started.follow(ctx, log)
}
