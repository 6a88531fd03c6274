package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures"
	"rdmacheck/harness/fleet/fleettest"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
)

// Two VMs with soft-RoCE on one cable, each behind its own sshd.
func TestRDMABetweenNodes(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	testkit.Binary(t)
	g := NewWithT(t)
	blueprint, err := fixtures.Blueprint("soft-roce-pair")
	g.Expect(err).NotTo(HaveOccurred())
	vms, err := blueprint.Start(t.Context(), stack.Host())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(vms.Close()).To(Succeed()) })
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1", On: vms.Nodes[0]})
	cluster.Add(fleettest.Host{Name: "n2", On: vms.Nodes[1]})

	run := testkit.Run(t, "--on", "ssh:n[1-2]", "--ssh-config", cluster.Config, "--connect-timeout", "5m", "--only", "fabric.peer.*")
	for _, requirement := range []string{"fabric.peer.tcp", "fabric.peer.rdma-cm"} {
		g.Expect(outline(run, requirement)).To(HaveExactElements(HavePrefix("n1 pass"), HavePrefix("n2 pass")), run.Stdout)
	}
	g.Expect(run.Stdout).To(ContainSubstring("No real hardware was tested: the adapters were soft-RoCE or soft-iWARP."))
	g.Expect(run.Status).To(BeZero())
}
