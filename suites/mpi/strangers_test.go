package mpi_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

// fakeMPI builds testdata/taciturn.c into a prefix, beside MPICH's launcher.
func fakeMPI(t *testing.T, banner string) string {
	t.Helper()
	testkit.Slow(t)
	testkit.Need(t, "gcc", "/usr/bin/mpiexec.hydra")
	g := NewWithT(t)
	prefix := t.TempDir()
	g.Expect(os.Mkdir(prefix+"/bin", 0o755)).To(Succeed())
	g.Expect(os.Mkdir(prefix+"/lib", 0o755)).To(Succeed())
	g.Expect(os.WriteFile(prefix+"/bin/mpiexec.hydra", []byte("#!/bin/sh\nexec /usr/bin/mpiexec.hydra \"$@\"\n"), 0o755)).To(Succeed())
	output, err := exec.Command("gcc", "-shared", "-fPIC", fmt.Sprintf("-DBANNER=%q", banner), "-o", prefix+"/lib/libmpi.so.12", "testdata/taciturn.c").CombinedOutput()
	g.Expect(err).NotTo(HaveOccurred(), "%s", output)
	return prefix
}

func TestLogThatIsNotUnderstood(t *testing.T) {
	t.Parallel()
	run := testkit.Run(t, "--on", "sim:none", "--suite", "mpi", "--stack", "prefix:"+fakeMPI(t, "MPICH Version: 9.9.1"))
	expect(t, run, key{"sim:none", "mpi.starts", "MPICH 9.9", alone}, verdict.Pass)
	expect(t, run, key{"sim:none", "mpi.declines", "MPICH 9.9", alone}, verdict.Error)
	for _, requirement := range []string{"mpi.quiet", "mpi.prompt", "mpi.signals", "mpi.forks"} {
		expect(t, run, key{"sim:none", requirement, "MPICH 9.9", shipped}, verdict.Error)
	}
	// The library takes no notice of its launcher, as when the two come from different MPIs.
	result := expect(t, run, key{"sim:none", "mpi.starts", "MPICH 9.9", oneHost}, verdict.Fail)
	NewWithT(t).Expect(result.Message).To(ContainSubstring("has a world of 1 where 2 ranks were asked for"))
}

func TestUnknownMPI(t *testing.T) {
	t.Parallel()
	prefix := fakeMPI(t, "Acme MPI 1.0")
	run := testkit.Run(t, "--on", "sim:none", "--only", "mpi.starts", "--stack", "prefix:"+prefix)
	result := expect(t, run, key{"sim:none", "mpi.starts", prefix + "/lib/libmpi.so.12", ""}, verdict.Error)
	NewWithT(t).Expect(result.Message).To(ContainSubstring("Acme MPI 1.0"))
}

func TestLibraryThatCannotBeLoaded(t *testing.T) {
	t.Parallel()
	prefix := fakeMPI(t, "MPICH Version: 9.9.1")
	NewWithT(t).Expect(os.WriteFile(prefix+"/lib/libmpi.so.12", []byte("truncated"), 0o644)).To(Succeed())
	run := testkit.Run(t, "--on", "sim:none", "--only", "mpi.starts", "--stack", "prefix:"+prefix)
	expect(t, run, key{"sim:none", "mpi.starts", prefix + "/lib/libmpi.so.12", ""}, verdict.Fail)
}

// processesWith lists the command lines of the processes that have a text in their environment.
func processesWith(text string) []string {
	var found []string
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); strings.Contains(string(environment), text) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			found = append(found, strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return found
}

func TestNoProcessOutlivesAKill(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	marker := "RDMACHECK_TEST_MARKER=" + t.TempDir()
	// On the host no namespace of processes clears up. This one has a network of its own.
	command := exec.Command("unshare", "--map-root-user", "--net", "sh", "-c", `ip link set lo up && exec "$@"`, "sh",
		testkit.Binary(t), "run", "--only", "mpi.starts", "--stack", withComponents(t, "hangs"))
	command.Env = append(os.Environ(), marker, "TMPDIR="+t.TempDir())
	g.Expect(command.Start()).To(Succeed())
	t.Cleanup(func() { _ = command.Process.Kill() })
	family := func() []string { return processesWith(marker) }
	g.Eventually(family, 5*time.Minute, 100*time.Millisecond).Should(ContainElements(HavePrefix("orted"), MatchRegexp(`^\S*mpirun.openmpi`)))

	g.Expect(command.Process.Signal(syscall.SIGKILL)).To(Succeed())
	g.Expect(command.Wait()).NotTo(Succeed())
	g.Eventually(family, time.Minute, 100*time.Millisecond).Should(BeEmpty())
}
