package datconf_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/datconf"
)

func needVM(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "qemu-system-x86_64", "/etc/dat.conf")
}

func statusesOf(run testkit.Finished, id string) map[string]verdict.Status {
	statuses := map[string]verdict.Status{}
	for _, result := range run.Results(id, "") {
		statuses[result.Name] = result.Status
	}
	return statuses
}

// buildAstray puts a wrapper around a real provider in a prefix. Were the wrapper
// unloaded, the next dlopen of its name would find the real one.
func buildAstray(t *testing.T, prefix, name, wrapped string, flags ...string) {
	flags = append(flags, "-shared", "-fPIC", "-Wl,-z,nodelete", `-DREAL="`+datconftest.HostLibrary(t, wrapped)+`"`, "testdata/astray.c", "-ldl")
	datconftest.Compile(t, filepath.Join(prefix, "lib", name), flags...)
}

func TestDebianOnTwoAdapters(t *testing.T) {
	needVM(t)
	g := NewWithT(t)
	run := testkit.Run(t, "--on", "soft-roce-dual", "--suite", "datconf", "--waivers", "builtin:debian-12")
	g.Expect(run.Status).To(BeZero(), run.Stdout)
	g.Expect(run.Stderr).To(BeEmpty())

	g.Expect(statusesOf(run, datconf.OpensNamedAdapter.ID)).To(And(HaveLen(5), HaveEach(verdict.Pass)))
	g.Expect(run.Results(datconf.OpensNamedAdapter.ID, "ofa-v2-ib1")[0].Observed).To(And(
		HaveKeyWithValue("address", "198.51.100.1"), HaveKeyWithValue("adapter", "rxe1")))
	g.Expect(statusesOf(run, datconf.NetdevSurvivesReaddressing.ID)).To(ConsistOf(verdict.Pass))
	g.Expect(statusesOf(run, datconf.AddressGoesStale.ID)).To(ConsistOf(verdict.Pass))

	waived := 0
	for _, result := range run.Report.Results {
		if result.File == "generated" {
			g.Expect(result.Status).To(BeElementOf(verdict.Pass, verdict.NotApplicable), result.Message)
		}
		if result.Status == verdict.KnownFail {
			waived++
		}
	}
	g.Expect(waived).To(Equal(20))
}

func TestProvidersThatGoAstray(t *testing.T) {
	needVM(t)
	g := NewWithT(t)
	prefix := t.TempDir()
	for _, library := range []string{datconftest.CMA, datconftest.SCM} {
		buildAstray(t, prefix, library, library)
	}
	run := testkit.Run(t, "--on", "soft-roce-dual", "--stack", "prefix:"+prefix, "--only", "datconf.opens-*", "--only", "datconf.readdress.*")
	g.Expect(run.Status).To(Equal(1), run.Stdout)
	g.Expect(statusesOf(run, datconf.OpensNamedAdapter.ID)).To(Equal(map[string]verdict.Status{
		"ofa-v2-default": verdict.Pass,
		"ofa-v2-ib0":     verdict.Pass,
		"ofa-v2-ib1":     verdict.Fail,
		"ofa-v2-rxe0-1":  verdict.Pass,
		"ofa-v2-rxe1-1":  verdict.Fail,
	}))
	g.Expect(statusesOf(run, datconf.NetdevSurvivesReaddressing.ID)).To(ConsistOf(verdict.Fail))
	g.Expect(statusesOf(run, datconf.AddressGoesStale.ID)).To(ConsistOf(verdict.Fail))
}

// The VM's own rdmacheck sees it as a host, which the script has rearranged.
func TestGeneratedEntriesOpenWithIPv6AndAfterRenaming(t *testing.T) {
	needVM(t)
	testkit.Need(t, "ip", "rdma")
	const script = `set -e
		rdma dev set rxe0 name fast
		ip address flush dev ib1 scope global
		ip address add 2001:db8::1/64 dev ib1 nodad
		until grep -qs 2001:0db8 /sys/class/infiniband/rxe1/ports/1/gids/?; do sleep 0.1; done
		"$0" datconf generate
		"$0" run --only datconf.opens-named-adapter`
	output := testkit.Exec(t, "exec", "--on", "soft-roce-dual", "--", "timeout", "300", "sh", "-c", script, testkit.Binary(t))
	g := NewWithT(t)
	g.Expect(output.Status).To(BeZero(), output.Stdout+output.Stderr)
	g.Expect(output.Stdout).To(And(ContainSubstring(`"2001:db8::1 0"`), ContainSubstring(`"fast 1"`), ContainSubstring("5 passed")))
}

func TestPrivateDataIsMeasuredOnTheRealLibrary(t *testing.T) {
	needVM(t)
	g := NewWithT(t)
	// This stack has cma under scm's name too, which no table could know.
	prefix := t.TempDir()
	buildAstray(t, prefix, datconftest.SCM, datconftest.CMA, `-DINSTEAD="ib0 0"`)
	generate := []string{"datconf", "generate", "--on", "soft-roce", "--min-private-data", "64"}

	output := testkit.Exec(t, generate...)
	g.Expect(output.Status).To(BeZero(), output.Stderr)
	g.Expect(output.Stdout).To(And(ContainSubstring("68 bytes (measured"), Not(ContainSubstring(datconftest.CMA))))

	output = testkit.Exec(t, append(generate, "--stack", "prefix:"+prefix)...)
	g.Expect(output.Status).To(Equal(1), output.Stdout)
	g.Expect(output.Stderr).To(ContainSubstring("carries 56 bytes (measured"))
}

func TestAGivenFileIsTestedAlone(t *testing.T) {
	testkit.Need(t, "/etc/dat.conf")
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "dat.conf")
	content := datconftest.Line("good", datconftest.CMA, "ib0 0") + "\n" + datconftest.Line("bad", datconftest.CMA, "mthca0 2")
	g.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())

	run := testkit.Run(t, "--on", "sim:infinihost-2x2", "--suite", "datconf", "--dat-conf", path)
	g.Expect(run.Status).To(Equal(1))
	g.Expect(statusesOf(run, "datconf.cma-params")).To(Equal(map[string]verdict.Status{"good": verdict.Pass, "bad": verdict.Fail}))
	bad := run.Results("datconf.cma-params", "bad")[0]
	g.Expect(bad.Subject).To(And(HaveField("File", path), HaveField("Line", 2)))
	g.Expect(bad.Message).To(HaveSuffix(datconftest.Line("bad", datconftest.CMA, "ib1 0")))
	g.Expect(statusesOf(run, datconf.OpensNamedAdapter.ID)).To(ConsistOf(verdict.NotApplicable))
}

func TestAMissingFileOrAdapterIsNoFault(t *testing.T) {
	testkit.Need(t, "/etc/dat.conf")
	g := NewWithT(t)
	withoutFile := testkit.Invocation{Env: []string{"DAT_OVERRIDE=" + filepath.Join(t.TempDir(), "missing")}}
	run := withoutFile.Run(t, "--on", "sim:none", "--suite", "datconf")
	g.Expect(run.Status).To(Equal(3))
	g.Expect(run.Report.Results).To(HaveEach(HaveField("Status", verdict.NotApplicable)))
	g.Expect(run.Results("datconf.syntax", "")).To(ConsistOf(
		HaveField("Message", "the stack has no dat.conf"), HaveField("Message", ContainSubstring("no RDMA adapter"))))
}

func TestParametersThatLintAcceptsAreThoseThatOpen(t *testing.T) {
	needVM(t)
	g := NewWithT(t)
	var file strings.Builder
	for library, choices := range map[string][]string{
		datconftest.CMA: {"ib0 0", "ib0 x", "ib0 0 ", "192.0.2.1 0", "rxe0 1", "ib0", "ib0\t0", " ib0 0", " ", "", "lo 0", "127.0.0.1 0"},
		datconftest.SCM: {"rxe0 1", "rxe0  1", "rxe0 0x1", "rxe0 0", "rxe0 2", "rxe0", "ib0 0", "192.0.2.1 1"},
	} {
		for i, params := range choices {
			fmt.Fprintln(&file, datconftest.Line(fmt.Sprint(library, "-", i), library, params))
		}
	}
	path := filepath.Join(t.TempDir(), "dat.conf")
	g.Expect(os.WriteFile(path, []byte(file.String()), 0o600)).To(Succeed())

	run := testkit.Run(t, "--on", "soft-roce", "--dat-conf", path, "--only", "dat.open", "--only", "datconf.*-params")
	linted := statusesOf(run, "datconf.cma-params")
	maps.Copy(linted, statusesOf(run, "datconf.device-params"))
	g.Expect(linted).To(And(HaveLen(20), ContainElements(verdict.Pass, verdict.Fail)))
	g.Expect(statusesOf(run, "dat.open")).To(Equal(linted))
}
