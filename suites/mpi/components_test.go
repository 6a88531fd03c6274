package mpi_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

const (
	openMPI = "Open MPI 4.1"
	mpich   = "MPICH 4.0"
)

// withComponents builds some of testdata/components, and returns a --stack that adds them to Debian's Open MPI.
func withComponents(t *testing.T, names ...string) string {
	t.Helper()
	testkit.Slow(t)
	testkit.Need(t, "mpicc.openmpi", "mpirun.openmpi")
	prefix := t.TempDir()
	dir := filepath.Join(prefix, "lib/openmpi")
	NewWithT(t).Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	for _, name := range names {
		compile := exec.Command("mpicc.openmpi", "-shared", "-fPIC", "-Wall", "-Werror", "-Wl,-Bsymbolic", "-DNAME="+name,
			"-o", filepath.Join(dir, "mca_mtl_"+name+".so"), "mtl.c", name+".c", "-libverbs")
		compile.Dir = "testdata/components"
		output, err := compile.CombinedOutput()
		NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	}
	return "prefix:" + prefix
}

func writePolicy(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte("format: 1\n"+content), 0o600)).To(Succeed())
	return path
}

// key picks one result.
type key struct{ machine, requirement, subject, scenario string }

// expect returns a result that has a status.
func expect(t *testing.T, run testkit.Finished, wanted key, status verdict.Status) verdict.Result {
	t.Helper()
	for _, result := range run.Results(wanted.requirement, wanted.subject) {
		if result.Machine == wanted.machine && result.Case == wanted.scenario {
			NewWithT(t).Expect(result.Status).To(Equal(status), "%v: %s", wanted, result.Message)
			return result
		}
	}
	t.Fatalf("no result for %v\n%s%s", wanted, run.Stdout, run.Stderr)
	return verdict.Result{}
}

// expectBlame checks that a result fails and names a component.
func expectBlame(t *testing.T, run testkit.Finished, wanted key, component string) verdict.Result {
	t.Helper()
	result := expect(t, run, wanted, verdict.Fail)
	NewWithT(t).Expect(result.Observed).To(HaveKeyWithValue("component", component), "%v: %s", wanted, result.Message)
	NewWithT(t).Expect(result.Message).To(ContainSubstring(filepath.Base(component)))
	return result
}

// cell is the matrix's value for a component as shipped.
func cell(run testkit.Finished, machine, component string) string {
	for _, each := range run.Report.Cells {
		if each.Machine == machine && each.Row == openMPI+", as shipped, "+component {
			return each.Value
		}
	}
	return ""
}

func on(machines ...string) []string {
	var flags []string
	for _, machine := range machines {
		flags = append(flags, "--on", machine)
	}
	return flags
}
