package peers

import (
	"context"
	"fmt"
	"slices"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/probe/peer"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// Suite returns the specs.
func Suite() spec.Suite {
	return spec.Suite{Requirements: []requirement.Requirement{TCP, ConnectionManager}, Register: register}
}

var anyPeer = verdict.Subject{Name: "peer"}

func register(env *spec.Env) error {
	switch {
	case env.Peer == nil:
		env.NotApplicable(anyPeer, "it takes two nodes: use soft-roce-pair, ssh: or slurm:", TCP, ConnectionManager)
		return nil
	case !env.Offers.DataPath:
		env.NotApplicable(anyPeer, "no packet moves between the nodes of this machine", TCP, ConnectionManager)
		return nil
	}
	hardware, err := env.Peer.Topology(env.Context())
	if err != nil {
		return fmt.Errorf("reading the hardware of the peer: %w", err)
	}
	here, there := end{env.Node, env.Topology}, end{env.Peer, hardware}
	if env.Selected(TCP) {
		checkTCP(env, here, there)
	}
	if env.Selected(ConnectionManager) {
		checkConnectionManager(env, here, there)
	}
	return nil
}

func checkTCP(env *spec.Env, here, there end) {
	out, back := tcpRoutes(here, there), tcpRoutes(there, here)
	if len(out) == 0 || len(back) == 0 {
		env.NotApplicable(anyPeer, "the nodes have no addresses of their own, on a common subnet or on interfaces of the same name", TCP)
		return
	}
	observed := observe(env, "tcp", out, back)
	env.Check(TCP, anyPeer, func(c *spec.Check) {
		judge(c, observed.Get(c))
		c.Passf("TCP connects both ways, and %d bytes come back intact", peer.MessageBytes)
	})
}

func checkConnectionManager(env *spec.Env, here, there end) {
	for _, side := range []end{here, there} {
		isManager := func(device topology.DeviceNode) bool { return device.Path == topology.ConnectionManager }
		if !slices.ContainsFunc(side.hardware.Devices, isManager) {
			env.NotApplicable(anyPeer, "a node's kernel offers no "+topology.ConnectionManager, ConnectionManager)
			return
		}
	}
	routes := rdmaRoutes(here, there)
	if len(routes) == 0 {
		env.NotApplicable(anyPeer, "the nodes have no addresses of their own on matching active RDMA ports", ConnectionManager)
	}
	for _, out := range routes {
		observed := observe(env, "rdma-cm "+out.netdev, []route{out}, []route{out.reversed()})
		env.Check(ConnectionManager, verdict.Subject{Name: out.netdev}, func(c *spec.Check) {
			judge(c, observed.Get(c))
			c.Passf("RDMA CM connects both ways, and %d bytes come back intact", peer.MessageBytes)
		})
	}
}

// observe tries each direction until one of its routes works. It gives the first
// failure of the first direction in which none does, or nil.
func observe(env *spec.Env, name string, directions ...[]route) *spec.Observation[*failure] {
	return spec.Observe(env, name, func(ctx context.Context, log *spec.Log) (*failure, error) {
		for _, routes := range directions {
			if failed, err := tryRoutes(ctx, log, routes, env.Deadline(exchangeTimeout)); failed != nil || err != nil {
				return failed, err
			}
		}
		return nil, nil
	}).Prefetch()
}

func judge(c *spec.Check, failed *failure) {
	if failed != nil {
		c.Observe("step", string(failed.step))
		if failed.step == peer.Load {
			c.NotApplicablef("%s", failed)
		}
	}
	c.Expect(failed).To(BeNil(), "%s", failed)
}
