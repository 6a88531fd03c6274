package fleet_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/fleet/fleettest"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

// hide is the set-up of a node that does not see a folder of this computer.
func hide(dir string) string { return "mount -t tmpfs none " + dir + "\n" }

// unshared is the set-up of a node that does not see rdmacheck, and has tmp as its /tmp.
func unshared(t *testing.T, tmp string) fleettest.Host {
	return fleettest.Host{Setup: hide(filepath.Dir(testkit.Binary(t))), Wrapper: []string{"env", "TMPDIR=" + tmp}}
}

func named(name string, host fleettest.Host) fleettest.Host {
	host.Name = name
	return host
}

// outline gives "node status message" for each result of a requirement.
func outline(run testkit.Finished, requirement string) []string {
	var lines []string
	for _, result := range run.Results(requirement, "") {
		lines = append(lines, fmt.Sprintf("%s %s %s", result.Node, result.Status, result.Message))
	}
	return lines
}

func liveNodes(run testkit.Finished) []string {
	var names []string
	for _, node := range run.Report.Machines[0].Nodes {
		names = append(names, node.Name)
	}
	return names
}

func TestTroubleOfOneNodeIsItsOwn(t *testing.T) {
	g := NewWithT(t)
	tmp := t.TempDir()
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1"})
	cluster.Add(named("n2", unshared(t, tmp)))
	cluster.Add(fleettest.Host{Name: "n3", Wrapper: []string{"sh", "-c", `echo Welcome; printf 'no newline'; exec "$@"`, "login"}})
	cluster.Add(fleettest.Host{Name: "n4", UnknownKey: true})
	cluster.Add(fleettest.Host{Name: "n5", Wrapper: []string{"sh", "-c", "echo This account is closed.", "login"}})
	cluster.AddDead("n6")

	run := testkit.Run(t, "--on", "ssh:n[1-6]", "--ssh-config", cluster.Config, "--suite", "fabric", "--no-pairs")
	g.Expect(run.Stderr).To(BeEmpty())
	g.Expect(run.Status).To(Equal(3))
	g.Expect(liveNodes(run)).To(Equal([]string{"n1", "n2", "n3"}))
	g.Expect(outline(run, "machine.available")).To(HaveExactElements(
		"n4 error Host key verification failed.",
		"n5 error This account is closed.",
		MatchRegexp("^n6 error .*Connection (closed|reset)"),
	))
	g.Expect(cluster.Logins.Load()).To(BeEquivalentTo(6), "one connection for each node")
	g.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestSilentNodeIsGivenUp(t *testing.T) {
	t.Parallel()
	cluster := fleettest.NewSSH(t)
	cluster.AddHung("n1")
	cluster.Add(fleettest.Host{Name: "n2", Wrapper: []string{"sh", "-c", "exec cat 3>&1 >/dev/null", "login"}})

	run := testkit.Run(t, "--on", "ssh:n[1-2]", "--ssh-config", cluster.Config, "--connect-timeout", "3s")
	NewWithT(t).Expect(outline(run, "machine.available")).To(And(
		HaveLen(2), HaveEach(MatchRegexp("error .*(timed out|no sign of life for 3s)")),
	))
}

func TestBinaryIsShippedOnlyWhereItIsMissing(t *testing.T) {
	g := NewWithT(t)
	// The build of another package's tests would change the time of the common binary.
	binary, noexec := filepath.Join(t.TempDir(), "rdmacheck"), t.TempDir()
	g.Expect(exec.Command("cp", testkit.Binary(t), binary).Run()).To(Succeed())
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "shared"})
	// The same bytes and time, but another user's.
	cluster.Add(fleettest.Host{Name: "foreign", Setup: fmt.Sprintf("cp -p %[1]s /run/copy; chown nobody /run/copy; mount --bind /run/copy %[1]s", binary)})
	strict := unshared(t, noexec)
	strict.Setup = hide(filepath.Dir(binary)) + "mount -t tmpfs -o noexec none " + noexec
	cluster.Add(named("noexec", strict))

	agentOn := func(node string) string {
		command := exec.Command(binary, "exec", "--on", "ssh:"+node, "--ssh-config", cluster.Config, "sh", "-c", "readlink -n /proc/$PPID/exe")
		output, err := command.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", output)
		return string(output)
	}
	g.Expect(agentOn("shared")).To(Equal(binary))
	for _, node := range []string{"foreign", "noexec"} {
		copied := agentOn(node)
		g.Expect(copied).To(MatchRegexp(`^/tmp/rdmacheck-node\.\w+/rdmacheck$`))
		g.Expect(filepath.Dir(copied)).NotTo(BeAnExistingFile())
	}
}

func TestExecPassesStreamsAndStatus(t *testing.T) {
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1"})
	input := strings.Repeat("\x00\xff\r\n~.", 100_000)

	output := testkit.Invocation{Stdin: strings.NewReader(input)}.Exec(t,
		"exec", "--on", "ssh:n1", "--ssh-config", cluster.Config, "--", "sh", "-c", `cat; echo "$(hostname) $1" >&2; exit 7`, "sh", "$(it's text)")
	NewWithT(t).Expect(output).To(Equal(testkit.Output{Status: 7, Stdout: input, Stderr: "n1 $(it's text)\n"}))
}

func TestPrefixReachesNodesThatLackIt(t *testing.T) {
	g := NewWithT(t)
	prefix, tmp := filepath.Join(t.TempDir(), "build"), t.TempDir()
	for path, content := range map[string]string{
		"libexec/tool": "#!/bin/sh\nlibrary=$(cut -d' ' -f5 \"$DAT_OVERRIDE\"); cat \"$library\"\n",
		"lib/libp.so":  "provider",
		"etc/dat.conf": "own u2.0 nonthreadsafe default " + prefix + `/lib/libp.so p.1.0 "" ""` + "\n",
		"bin/.keep":    "",
	} {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(prefix, path)), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(prefix, path), []byte(content), 0o755)).To(Succeed())
	}
	g.Expect(os.Symlink(prefix+"/libexec/tool", prefix+"/bin/tool")).To(Succeed())
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1"})
	cluster.Add(fleettest.Host{Name: "n2", Setup: hide(filepath.Dir(prefix)), Wrapper: []string{"env", "TMPDIR=" + tmp}})
	cluster.Add(fleettest.Host{Name: "n3", Setup: hide(prefix + "/lib")})
	flags := []string{"--ssh-config", cluster.Config, "--stack", "prefix:" + prefix}

	output := testkit.Exec(t, append(append([]string{"exec", "--on", "ssh:n2"}, flags...), "tool")...)
	g.Expect(output).To(Equal(testkit.Output{Stdout: "provider"}))

	run := testkit.Run(t, append(flags, "--on", "ssh:n[1-3]", "--suite", "fabric")...)
	g.Expect(outline(run, "machine.available")).To(ConsistOf(HavePrefix("n3 error the node has its own " + prefix)))
	nodes := run.Report.Machines[0].Nodes
	g.Expect(nodes[0].Facts).To(HaveKeyWithValue("dat.conf", HavePrefix("sha256 ")))
	g.Expect(nodes[1].Facts).To(Equal(nodes[0].Facts))
	g.Expect(os.ReadDir(tmp)).To(BeEmpty())
}

func TestUsersDatConfReachesNodes(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "dat.conf")
	g.Expect(os.WriteFile(file, []byte("short u2.0 nonthreadsafe\n"), 0o600)).To(Succeed())
	cluster := fleettest.NewSSH(t)
	cluster.Add(fleettest.Host{Name: "n1", Setup: hide(filepath.Dir(file))})

	run := testkit.Run(t, "--on", "ssh:n1", "--ssh-config", cluster.Config, "--dat-conf", file, "--only", "datconf.syntax")
	g.Expect(run.Results("datconf.syntax", "")).To(ConsistOf(And(
		HaveField("Node", "n1"), HaveField("Status", verdict.Fail), HaveField("Subject.File", file),
	)))
}
