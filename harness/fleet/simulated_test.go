package fleet_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/fleet/fleettest"
	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
)

const soundNode = "sim:connectx5-ib"

// withDatConf is the set-up of a node whose dat.conf has one cma entry with these parameters.
func withDatConf(t *testing.T, params string) string {
	g := NewWithT(t)
	own, found := stack.Host().DatConf()
	g.Expect(found).To(BeTrue(), "scripts/setup installs a dat.conf")
	path := filepath.Join(t.TempDir(), "dat.conf")
	entry := fmt.Sprintf("ofa-v2-ib0 u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 %q \"\"\n", params)
	g.Expect(os.WriteFile(path, []byte(entry), 0o644)).To(Succeed())
	return "mount --bind " + path + " " + own
}

// nodesNamedIn expands every host list of nodes in a summary, apart from the line that names the whole fleet.
func nodesNamedIn(summary string) []string {
	var named []string
	for line := range strings.Lines(summary) {
		if strings.HasPrefix(line, "ON ") {
			continue
		}
		for _, list := range regexp.MustCompile(`\bn(\d\d|\[[\d,-]+\])`).FindAllString(line, -1) {
			names, _ := hostlist.Expand(list)
			named = append(named, names...)
		}
	}
	slices.Sort(named)
	return slices.Compact(named)
}

func TestSummaryNamesThePlantedFaults(t *testing.T) {
	testkit.Slow(t)
	g := NewWithT(t)
	cluster := fleettest.NewSSH(t)
	for i := 1; i <= 17; i++ {
		name, profile, params := fmt.Sprintf("n%02d", i), soundNode, "ib0 0"
		switch i {
		case 3:
			profile += "+no-sm"
		case 7:
			params = "mlx5_0 1"
		case 11:
			profile += "+low-memlock"
		case 14:
			cluster.AddDead(name)
			continue
		}
		cluster.Add(fleettest.Host{Name: name, Setup: withDatConf(t, params), Wrapper: fleettest.Simulated(t, profile)})
	}

	run := testkit.Run(t, "--on", "ssh:n[01-17]", "--ssh-config", cluster.Config, "--suite", "fabric,datconf", "--fanout", "8")
	t.Log("\n" + run.Stdout)
	g.Expect(run.Status).To(Equal(1))
	g.Expect(run.Stdout).To(HavePrefix("FLEET  4 of 17 nodes stand out: n[03,07,11,14]\n"))
	g.Expect(nodesNamedIn(run.Stdout)).To(Equal([]string{"n03", "n07", "n11", "n14"}))
	g.Expect(strings.Count(run.Stdout, "\n")).To(BeNumerically("<=", 40))
	g.Expect(run.Stdout).To(And(
		MatchRegexp(`n03  mlx5_0 port 1 state: INIT`),
		MatchRegexp(`n07  dat.conf: .*have ofa-v2-ib0 \(cma "mlx5_0 1"\) in place of ofa-v2-ib0 \(cma "ib0 0"\)`),
		MatchRegexp(`n11  locked-memory limit: 64 KiB`),
		MatchRegexp(`machine.available .* on n14`),
		ContainSubstring("One dat.conf would serve every node"),
	))
	g.Expect(run.Report.Machines[0].Fidelity).To(Equal(machine.Simulated))
	g.Expect(os.ReadFile(filepath.Join(run.Dir, "index.html"))).To(ContainSubstring("4 of 17 nodes stand out"))
}

func TestDatconfUsesTheNodesHardwareAndLibraries(t *testing.T) {
	g := NewWithT(t)
	scm, found := stack.Host().FindLibrary("libdaploscm.so.2")
	g.Expect(found).To(BeTrue())
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1", Setup: "mount --bind /etc/passwd " + scm, Wrapper: fleettest.Simulated(t, soundNode)})
	onNode := []string{"--on", "ssh:n1", "--ssh-config", cluster.Config}

	generated := testkit.Exec(t, append([]string{"datconf", "generate"}, onNode...)...)
	g.Expect(generated.Stdout).To(And(ContainSubstring(`"ib0 0"`), Not(ContainSubstring("libdaploscm"))), generated.Stderr)

	file := filepath.Join(t.TempDir(), "dat.conf")
	g.Expect(os.WriteFile(file, []byte(`scm u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "mlx5_0 1" ""`+"\n"), 0o600)).To(Succeed())
	linted := testkit.Exec(t, append([]string{"datconf", "lint", file}, onNode...)...)
	g.Expect(linted.Stdout).To(ContainSubstring("is not a shared library"), linted.Stderr)
	g.Expect(linted.Status).To(Equal(1))
}

func TestNodeWithoutAnAdapterStandsOutAndFailsOnlyIfRequired(t *testing.T) {
	g := NewWithT(t)
	cluster := fleettest.NewSSH(t)
	for name, profile := range map[string]string{"n1": soundNode, "n2": "sim:none", "n3": soundNode} {
		cluster.Add(fleettest.Host{Name: name, Wrapper: fleettest.Simulated(t, profile)})
	}
	flags := []string{"--on", "ssh:n[1-3]", "--ssh-config", cluster.Config, "--suite", "fabric"}

	lenient := testkit.Run(t, flags...)
	g.Expect(lenient.Stdout).To(ContainSubstring("n2  adapters: none (2 others have mlx5_0)\n"))
	g.Expect(lenient.Status).To(BeZero())
	strict := testkit.Run(t, append(flags, "--require", "fabric.link")...)
	g.Expect(strict.Report.Unmet).To(ConsistOf(HaveField("Reason", HavePrefix("n2: "))))
	g.Expect(strict.Status).To(Equal(3))
}
