// Package fleettest makes clusters for tests and benchmarks: nodes with a real
// sshd, and nodes with a real slurmd. It needs root. Keys and configuration are
// the cluster's own, and its traffic stays on loopback or in its own namespaces.
package fleettest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
)

// Finished reads the report of a run that a test started by its own means.
func Finished(t testing.TB, dir string, output testkit.Output) testkit.Finished {
	t.Helper()
	g := gomega.NewWithT(t)
	finished := testkit.Finished{Output: output, Dir: dir}
	encoded, err := os.ReadFile(filepath.Join(dir, "report.json"))
	g.Expect(err).NotTo(gomega.HaveOccurred(), "%+v", output)
	g.Expect(json.Unmarshal(encoded, &finished.Report)).To(gomega.Succeed())
	return finished
}

// need is testkit.Need for programs that only root can use as they are used here.
func need(t testing.TB, tools ...string) {
	t.Helper()
	testkit.Need(t, tools...)
	if os.Geteuid() != 0 && os.Getenv("CI") != "" {
		t.Fatal("making a cluster needs root")
	}
	if os.Geteuid() != 0 {
		t.Skip("making a cluster needs root")
	}
}

func appendFile(t testing.TB, path, text string) {
	t.Helper()
	g := gomega.NewWithT(t)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	_, err = file.WriteString(text)
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(file.Close()).To(gomega.Succeed())
}

func run(t testing.TB, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), args[0], args[1:]...).CombinedOutput()
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred(), "%s: %s", strings.Join(args, " "), output)
}
