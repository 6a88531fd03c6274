// Package testkit runs the built rdmacheck for the project's own tests.
package testkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"rdmacheck/harness/report"
	"rdmacheck/harness/role"
	"rdmacheck/harness/verdict"
)

var moduleRoot = sync.OnceValues(func() (string, error) {
	gomod, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(gomod))), err
})

// build leaves one binary for the tests of all packages. go build does not
// link again when it is current.
var build = sync.OnceValues(func() (string, error) {
	if prebuilt := os.Getenv("RDMACHECK_TEST_BINARY"); prebuilt != "" {
		return prebuilt, nil
	}
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	binary := filepath.Join(root, "bin", "test", "rdmacheck")
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	command := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/rdmacheck")
	command.Dir, command.Env = root, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	return binary, nil
})

// Root is the top of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	return root
}

// Binary builds rdmacheck. From then on, machines that the test starts in its
// own process use that binary for their agents and probes.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatalf("building rdmacheck: %v", err)
	}
	useForRoles.Do(func() { role.Executable = func() (string, error) { return binary, nil } })
	return binary
}

var useForRoles sync.Once

// Need fails the test in CI, and skips it elsewhere, if a program or an absolute path is missing.
func Need(t testing.TB, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		_, err := exec.LookPath(tool)
		if filepath.IsAbs(tool) {
			_, err = os.Stat(tool)
		}
		if err != nil && os.Getenv("CI") != "" {
			t.Fatalf("%s is missing; scripts/setup test installs it", tool)
		}
		if err != nil {
			t.Skipf("%s is missing; scripts/setup test installs it", tool)
		}
	}
}

// Slow skips an end-to-end test under -short.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
}

// Invocation is how to start rdmacheck. The zero value is the usual way.
type Invocation struct {
	Env   []string // added to the test's environment
	Dir   string
	Stdin io.Reader
}

// Output is what rdmacheck did.
type Output struct {
	Status         int
	Stdout, Stderr string
}

// Exec runs rdmacheck with any arguments.
func (i Invocation) Exec(t testing.TB, args ...string) Output {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), Binary(t), args...)
	command.Env, command.Dir = append(os.Environ(), i.Env...), i.Dir
	command.Stdin, command.Stdout, command.Stderr = i.Stdin, &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("running rdmacheck: %v", err)
	}
	return Output{Status: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Finished is a run and its report.
type Finished struct {
	Output
	Dir    string // what --out wrote
	Report report.Report
}

// Run runs `rdmacheck run` with flags, and reads its report.
func (i Invocation) Run(t testing.TB, flags ...string) Finished {
	t.Helper()
	finished := Finished{Dir: t.TempDir()}
	finished.Output = i.Exec(t, append([]string{"run", "--out", finished.Dir}, flags...)...)
	encoded, err := os.ReadFile(filepath.Join(finished.Dir, "report.json"))
	if err == nil {
		err = json.Unmarshal(encoded, &finished.Report)
	}
	if err != nil {
		t.Fatalf("rdmacheck run %s exited %d and left no report: %v\n%s%s", strings.Join(flags, " "), finished.Status, err, finished.Stdout, finished.Stderr)
	}
	return finished
}

// Exec runs rdmacheck in the usual way.
func Exec(t testing.TB, args ...string) Output {
	t.Helper()
	return Invocation{}.Exec(t, args...)
}

// Run runs `rdmacheck run` in the usual way.
func Run(t testing.TB, flags ...string) Finished {
	t.Helper()
	return Invocation{}.Run(t, flags...)
}

// Results returns the results of a requirement on a subject, or on any subject if that is "".
func (f Finished) Results(requirement, subject string) []verdict.Result {
	var found []verdict.Result
	for _, result := range f.Report.Results {
		if result.Requirement == requirement && (subject == "" || result.Name == subject) {
			found = append(found, result)
		}
	}
	return found
}
