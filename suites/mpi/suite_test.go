package mpi_test

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

const (
	alone    = "as shipped, one process"
	oneHost  = "as shipped, one host"
	twoHosts = "as shipped, two hosts"
	shipped  = "as shipped"
	unmasked = "unmasked"
)

func TestComponentThatTakesAnyAdapterForAConnectX(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	foreign := []string{"sim:chelsio-iwarp", "sim:broadcom-roce", "sim:infinihost-2x2"}
	flags := []string{"--stack", withComponents(t, "greedy"), "--only", "mpi.declines", "--only", "mpi.starts"}
	run := testkit.Run(t, slices.Concat(flags, on(foreign...), on("sim:none", "sim:connectx5-ib"))...)
	g.Expect(run.Status).To(Equal(1))

	for _, machine := range foreign {
		for _, scenario := range []string{alone, oneHost, twoHosts} {
			expectBlame(t, run, key{machine, "mpi.starts", openMPI, scenario}, "mtl/greedy")
			result := expectBlame(t, run, key{machine, "mpi.declines", openMPI, scenario}, "mtl/greedy")
			// The workaround keeps the mask that Debian ships.
			g.Expect(result.Observed).To(HaveKeyWithValue("workaround", "OMPI_MCA_mtl='^ofi,greedy'"))
		}
		g.Expect(cell(run, machine, "mtl/greedy")).To(Equal("broke"))
	}
	for _, scenario := range []string{alone, oneHost, twoHosts} {
		expect(t, run, key{"sim:none", "mpi.starts", openMPI, scenario}, verdict.Pass)
		expect(t, run, key{"sim:none", "mpi.declines", openMPI, scenario}, verdict.Pass)
		expect(t, run, key{"sim:connectx5-ib", "mpi.starts", openMPI, scenario}, verdict.NotApplicable)
		result := expect(t, run, key{"sim:connectx5-ib", "mpi.declines", openMPI, scenario}, verdict.Pass)
		g.Expect(result.Observed["selected"]).To(ContainElement("mtl/greedy"))
	}
	g.Expect(cell(run, "sim:none", "mtl/greedy")).To(Equal("declined"))
	g.Expect(cell(run, "sim:connectx5-ib", "mtl/greedy")).To(Equal("selected"))
}

func TestMendedTwin(t *testing.T) {
	t.Parallel()
	machines := []string{"sim:chelsio-iwarp", "sim:broadcom-roce", "sim:infinihost-2x2", "sim:none", "sim:connectx5-ib"}
	run := testkit.Run(t, append(on(machines...), "--stack", withComponents(t, "careful"), "--only", "mpi.declines")...)
	for _, machine := range machines {
		for _, scenario := range []string{alone, oneHost, twoHosts} {
			expect(t, run, key{machine, "mpi.declines", openMPI, scenario}, verdict.Pass)
		}
	}
	for _, result := range run.Report.Results {
		NewWithT(t).Expect(result.Observed).NotTo(HaveKeyWithValue("component", ContainSubstring("careful")))
	}
	NewWithT(t).Expect(cell(run, "sim:connectx5-ib", "mtl/careful")).To(Equal("selected"))
}

// The components are present together, so each search has to find its own.
func TestComponentsThatDeclineBadly(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	run := testkit.Run(t, "--on", "sim:none", "--stack", withComponents(t, "stalls", "warns", "traps"),
		"--only", "mpi.prompt", "--only", "mpi.quiet", "--only", "mpi.signals", "--only", "mpi.starts")
	g.Expect(run.Status).To(Equal(0), "failed SHOULDs leave the status alone")

	expect(t, run, key{"sim:none", "mpi.starts", openMPI, twoHosts}, verdict.Pass)
	expectBlame(t, run, key{"sim:none", "mpi.prompt", openMPI, shipped}, "mtl/stalls")
	noise := expectBlame(t, run, key{"sim:none", "mpi.quiet", openMPI, shipped}, "mtl/warns")
	g.Expect(noise.Message).To(ContainSubstring("performance may suffer"))
	trapped := expectBlame(t, run, key{"sim:none", "mpi.signals", openMPI, shipped}, "mtl/traps")
	g.Expect(trapped.Observed["signals"]).To(ConsistOf("SIGINT"))
}

func TestComponentThatForbidsFork(t *testing.T) {
	t.Parallel()
	run := testkit.Run(t, "--on", "sim:none", "--stack", withComponents(t, "forbids"), "--only", "mpi.forks")
	expectBlame(t, run, key{"sim:none", "mpi.forks", openMPI, shipped}, "mtl/forbids")
}

func TestComponentThatCrashes(t *testing.T) {
	t.Parallel()
	run := testkit.Run(t, "--on", "sim:none", "--stack", withComponents(t, "crashes"), "--only", "mpi.starts")
	for _, scenario := range []string{alone, oneHost, twoHosts} {
		result := expectBlame(t, run, key{"sim:none", "mpi.starts", openMPI, scenario}, "mtl/crashes")
		NewWithT(t).Expect(result.Message).To(ContainSubstring("crashed with SIGSEGV in MPI_Init"))
	}
}

func TestDebiansMPIsWithNoAdapter(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	testkit.Need(t, "mpirun.openmpi", "mpiexec.hydra")
	// None of this may lead a launcher to another node, or a singleton to a server.
	allocation := testkit.Invocation{Env: []string{
		"SLURM_JOBID=7", "SLURM_JOB_ID=7", "SLURM_STEP_ID=0", "SLURM_NODELIST=n[1-2]", "SLURM_TASKS_PER_NODE=1(x2)", "PMI_RANK=5",
	}}
	run := allocation.Run(t, "--on", "sim:none", "--suite", "mpi", "--waivers", "builtin:debian-12")
	NewWithT(t).Expect(run.Status).To(Equal(0), run.Stdout)
	NewWithT(t).Expect(run.Stderr).To(BeEmpty())
	for _, subject := range []string{openMPI, mpich} {
		for _, requirement := range []string{"mpi.quiet", "mpi.prompt", "mpi.signals", "mpi.forks"} {
			expect(t, run, key{"sim:none", requirement, subject, shipped}, verdict.Pass)
		}
	}
	for scenario, transport := range map[string]string{alone: "btl/self", oneHost: "btl/vader", twoHosts: "btl/tcp"} {
		result := expect(t, run, key{"sim:none", "mpi.starts", openMPI, scenario}, verdict.Pass)
		NewWithT(t).Expect(result.Observed["selected"]).To(ContainElement(transport))
	}
	expect(t, run, key{"sim:none", "mpi.refuses", openMPI, "forced mtl/psm2"}, verdict.Pass)
	expect(t, run, key{"sim:none", "mpi.refuses", mpich, "forced netmod/ucx"}, verdict.Pass)
}

func TestComponentsThatThePolicyDescribes(t *testing.T) {
	t.Parallel()
	policy := writePolicy(t, "components:\n  - {name: mtl/crashes, kind: adapter, families: [mlx5]}\n")
	run := testkit.Run(t, "--on", "sim:none", "--stack", withComponents(t, "crashes"), "--policy", policy, "--only", "mpi.refuses")
	result := expect(t, run, key{"sim:none", "mpi.refuses", openMPI, "forced mtl/crashes"}, verdict.Fail)
	NewWithT(t).Expect(result.Observed).To(HaveKeyWithValue("outcome", "crashed"))
}

func TestComponentThatSetsUpAForeignAdapter(t *testing.T) {
	t.Parallel()
	policy := writePolicy(t, "components:\n  - {name: mtl/grabs, kind: adapter, families: [mlx5]}\n")
	run := testkit.Run(t, append(on("sim:mixed", "sim:connectx5-ib"), "--stack", withComponents(t, "grabs"), "--policy", policy, "--only", "mpi.declines")...)
	expectBlame(t, run, key{"sim:mixed", "mpi.declines", openMPI, twoHosts}, "mtl/grabs")
	expect(t, run, key{"sim:connectx5-ib", "mpi.declines", openMPI, twoHosts}, verdict.Pass)
}

func TestMixedNodes(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	testkit.Need(t, "mpirun.openmpi")
	// As shipped, Open MPI uses TCP. Unmasked, it takes the ConnectX.
	for rule, statuses := range map[string][2]verdict.Status{
		"{rule: any}":                    {verdict.NotApplicable, verdict.NotApplicable},
		"{rule: decline}":                {verdict.Pass, verdict.Fail},
		"{rule: use, families: [mlx5]}":  {verdict.Fail, verdict.Pass},
		"{rule: use, families: [cxgb4]}": {verdict.Fail, verdict.Fail},
	} {
		run := testkit.Run(t, "--on", "sim:mixed", "--policy", writePolicy(t, "mixed_nodes: "+rule), "--only", "mpi.mixed-policy")
		expect(t, run, key{"sim:mixed", "mpi.mixed-policy", openMPI, shipped}, statuses[0])
		expect(t, run, key{"sim:mixed", "mpi.mixed-policy", openMPI, unmasked}, statuses[1])
	}
}

func TestCountersOnSoftRoCE(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "mpirun.openmpi", "qemu-system-x86_64")
	// Debian's Open MPI alone, since each job takes seconds without KVM.
	machines := []string{"soft-roce", "soft-roce-pair"}
	run := testkit.Run(t, append(on(machines...), "--stack", testkit.OnlyMPI(t, "orterun"), "--policy", writePolicy(t, "require_rdma: true"), "--only", "mpi.uses-rdma")...)
	for _, machine := range machines {
		for scenario, transport := range map[string]string{"forced pml/ucx": "ucx/rc_verbs", "forced mtl/ofi": "libfabric/verbs"} {
			result := expect(t, run, key{machine, "mpi.uses-rdma", openMPI, scenario}, verdict.Pass)
			NewWithT(t).Expect(result.Observed["selected"]).To(ContainElement(transport))
		}
		result := expect(t, run, key{machine, "mpi.uses-rdma", openMPI, shipped}, verdict.Fail)
		NewWithT(t).Expect(result.Message).To(ContainSubstring("btl/tcp"))
	}
}

func TestCondaForgeMPIs(t *testing.T) {
	testkit.Slow(t)
	for name, subject := range map[string]string{"openmpi": "Open MPI 5.0", "mpich": "MPICH 5.0", "mvapich": "MVAPICH 4.1"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			prefix := "/usr/local/lib/rdmacheck/mpi/" + name
			testkit.Need(t, prefix)
			run := testkit.Run(t, append(on("sim:none", "sim:connectx3-ib"), "--stack", "prefix:"+prefix, "--suite", "mpi")...)
			for _, result := range run.Report.Results {
				NewWithT(t).Expect(result.Name).To(Equal(subject), "an MPI in a prefix replaces the host's")
				NewWithT(t).Expect(result.Status).NotTo(Equal(verdict.Error), result.Message)
			}
			for _, scenario := range []string{alone, oneHost, twoHosts} {
				expect(t, run, key{"sim:none", "mpi.starts", subject, scenario}, verdict.Pass)
				expect(t, run, key{"sim:none", "mpi.declines", subject, scenario}, verdict.Pass)
			}
			result := expect(t, run, key{"sim:connectx3-ib", "mpi.selects", subject, shipped}, verdict.Pass)
			NewWithT(t).Expect(result.Observed["selected"]).To(ContainElement(HaveSuffix("_verbs")))
		})
	}
}

func TestBadPolicyIsBadUsage(t *testing.T) {
	output := testkit.Exec(t, "run", "--on", "sim:none", "--policy", writePolicy(t, "mixed_nodes: {rule: never}\n"))
	NewWithT(t).Expect(output.Status).To(Equal(2))
	NewWithT(t).Expect(output.Stderr).To(ContainSubstring(`policy.yaml:2: unknown rule "never"`))
}
