package mpi

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"rdmacheck/harness/topology"
)

// counter is a sysfs file of a port that counts what it sends.
type counter struct {
	file string
	// bytes is the most that one count can stand for.
	bytes int64
}

// counters are tried in this order. Each driver has some of them.
var counters = []counter{
	{"counters/port_xmit_data", 4},
	{"hw_counters/tx_bytes", 1},
	{"hw_counters/sent_pkts", 4096},
}

// Traffic is what the first node's ports sent during a job.
type Traffic struct {
	// Counted are the ports that have a counter.
	Counted []Port
	// Carried reports whether their counters rose by as much as a rank sent.
	Carried bool
}

// Count runs a job with no other beside it, and reads the adapters' counters before and after.
func (s *Site) Count(ctx context.Context, log Transcript, job Job) (*Run, Traffic, error) {
	s.counting.Lock()
	defer s.counting.Unlock()
	before := s.readCounters(ctx, log)
	run, err := s.run(ctx, log, job)
	if err != nil {
		return nil, Traffic{}, err
	}
	after := s.readCounters(ctx, log)
	var traffic Traffic
	var sent int64
	for _, port := range Ports(s.Hardware) {
		first, hadFirst := before[port.String()]
		last, hadLast := after[port.String()]
		if hadFirst && hadLast && (job.Through == nil || job.Through.Port.String() == port.String()) {
			traffic.Counted = append(traffic.Counted, port)
			sent += max(0, last-first)
		}
	}
	// The margin is for counters that lag. Wiring up a job takes far less.
	traffic.Carried = sent >= MessageBytes*3/4
	return run, traffic, ctx.Err()
}

// readCounters returns the bytes that each port has sent, less those of IP over InfiniBand.
func (s *Site) readCounters(ctx context.Context, log Transcript) map[string]int64 {
	read := func(path string) (int64, bool) {
		content, err := s.Nodes[0].ReadFile(ctx, path)
		count, parseErr := strconv.ParseInt(strings.TrimSpace(string(content)), 10, 64)
		if err != nil || parseErr != nil {
			return 0, false
		}
		log.Printf("%s: %d", path, count)
		return count, true
	}
	sent := map[string]int64{}
	for _, port := range Ports(s.Hardware) {
		for _, each := range counters {
			count, exists := read(fmt.Sprintf("/sys/class/infiniband/%s/ports/%d/%s", port.Adapter.Name, port.Number, each.file))
			if !exists {
				continue
			}
			sent[port.String()] = count * each.bytes
			for _, netdev := range port.Netdevs {
				if port.Transport == topology.InfiniBand {
					overIP, _ := read("/sys/class/net/" + netdev + "/statistics/tx_bytes")
					sent[port.String()] -= overIP
				}
			}
			break
		}
	}
	return sent
}
