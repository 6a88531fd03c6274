package dat_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

func TestWaiversCoverSoftIWARP(t *testing.T) {
	needDAT(t)
	t.Parallel()
	run := runWaived(t, "soft-iwarp")

	expectResult(t, run, "dat.private-data.round-trip", "ofa-v2-ib0", verdict.Pass, "1 to 56")
	expectResult(t, run, "dat.private-data.oversize", "ofa-v2-ib0", verdict.KnownFail, "carries 251 bytes, and 56 are advertised")
	expectResult(t, run, "dat.connect", "ofa-v2-siw0-1", verdict.KnownFail, "scm cannot connect")
}

func TestWaiversCoverSimulatedMachines(t *testing.T) {
	needDAT(t)
	run := runWaived(t, "sim:connectx3-ib", "sim:connectx5-roce", "sim:infinihost-2x2", "sim:chelsio-iwarp", "sim:mixed", "sim:efa", "sim:none")

	expectResult(t, run, "dat.connect", "", verdict.NotApplicable, "")
	NewWithT(t).Expect(versionTable(run)).To(ContainElement("DAT 2.0, cma, InfiniBand: opens"))
}

// runAsHost runs rdmacheck inside soft-roce, where it takes the machine for a real one.
func runAsHost(t *testing.T, prepare string, flags ...string) testkit.Finished {
	t.Helper()
	script := prepare + `
		"$0" run --out /tmp/report "$@" >&2
		cat /tmp/report/report.json`
	output := testkit.Exec(t, append([]string{"exec", "--on", "soft-roce", "--", "sh", "-c", script, testkit.Binary(t)}, flags...)...)
	run := testkit.Finished{Output: output}
	NewWithT(t).Expect(json.NewDecoder(strings.NewReader(output.Stdout)).Decode(&run.Report)).To(Succeed(), output.Stderr)
	return run
}

func TestARealMachineIsNotHarmed(t *testing.T) {
	needDAT(t)
	t.Parallel()
	flags := []string{
		"--dat-conf", writeDatConf(t, line("ia", cma, "ib0 0"), line("named", cma, "node7.example.org 0")),
		"--only", "dat.open", "--only", "dat.private-data.oversize", "--only", "dat.fault.port-down", "--only", "dat.connect.unreachable",
	}

	gentle := runAsHost(t, "", flags...)
	expectResult(t, gentle, "dat.open", "named", verdict.NotApplicable, "hostname")
	expectResult(t, gentle, "dat.private-data.oversize", "ia", verdict.NotApplicable, "--intrusive")

	intrusive := runAsHost(t, "", append(flags, "--intrusive")...)
	expectResult(t, intrusive, "dat.private-data.oversize", "ia", verdict.Fail, "300 bytes are silently cut")
	expectResult(t, intrusive, "dat.fault.port-down", "ia", verdict.NotApplicable, "real machine")
	expectResult(t, intrusive, "dat.connect.unreachable", "ia", verdict.NotApplicable, "real machine")
}

func TestAnInterfaceWithoutAnAddressIsTheCause(t *testing.T) {
	needDAT(t)
	testkit.Need(t, "ip")
	t.Parallel()
	run := runAsHost(t, "ip address flush dev ib0", "--only", "dat.open", "--dat-conf", writeDatConf(t, line("ia", cma, "ib0 0")))

	expectResult(t, run, "dat.open", "ia", verdict.Fail, "ib0 has no IPv4 address")
}
