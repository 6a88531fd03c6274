package dat_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/dat"
)

// TestCatalogue shows every requirement passing on one subject and failing on
// another. Its runs are costly, so each is also checked for all else it shows.
func TestCatalogue(t *testing.T) {
	needDAT(t)
	runs := []struct {
		name string
		run  func(t *testing.T) testkit.Finished
	}{
		{"named faults", runNamedFaults},
		{"Debian's providers", runDebian},
		{"broken", runBroken},
		{"mended", runMended},
	}
	results := make([][]verdict.Result, len(runs))
	t.Run("runs", func(t *testing.T) {
		for i, each := range runs {
			t.Run(each.name, func(t *testing.T) {
				t.Parallel()
				results[i] = each.run(t).Report.Results
			})
		}
	})

	passes, fails := map[string]bool{}, map[string]bool{}
	for _, result := range slices.Concat(results...) {
		switch {
		case result.Status == verdict.Error:
			t.Errorf("%s on %s: %s", result.Requirement, result.Name, result.Message)
		case result.Status == verdict.Pass:
			passes[result.Requirement] = true
		// A scenario that never got to its check does not show that the check works.
		case result.Status.Judged() && !strings.HasPrefix(result.Message, "failed on the way"):
			fails[result.Requirement] = true
		}
	}
	for _, each := range dat.Suite().Requirements {
		if !passes[each.ID] || !fails[each.ID] {
			t.Errorf("%s: has a passing subject: %t; has a failing subject: %t", each.ID, passes[each.ID], fails[each.ID])
		}
	}
}

func runMended(t *testing.T) testkit.Finished {
	datConf := writeDatConf(t, line("mended", scm, "rxe0 1"))
	run := testkit.Run(t, "--on", "soft-roce", "--suite", "dat", "--stack", "prefix:"+shimmedPrefix(t, "mend"), "--dat-conf", datConf)

	g := NewWithT(t)
	g.Expect(without(run, verdict.Pass)).To(BeEmpty())
	g.Expect(run.Status).To(BeZero())
	return run
}

func runBroken(t *testing.T) testkit.Finished {
	datConf := writeDatConf(t, line("broken", scm, "rxe0 1"))
	run := testkit.Run(t, "--on", "soft-roce", "--suite", "dat", "--stack", "prefix:"+shimmedPrefix(t, "break"), "--dat-conf", datConf)

	expectResult(t, run, "dat.private-data.oversize-accept", "broken", verdict.Fail, "69 bytes are silently cut to 10")
	expectResult(t, run, "dat.transfer.rdma-write", "broken", verdict.Fail, "offset 9000")
	expectResult(t, run, "dat.fault.port-down", "broken", verdict.Fail, "no event followed")
	return run
}

func runNamedFaults(t *testing.T) testkit.Finished {
	prefix := shimmedPrefix(t, "named")
	compile(t, filepath.Join(prefix, "lib", scm), "testdata/nofini.c", `-DREAL_PROVIDER="`+hostLibrary(t, scm)+`"`)
	datConf := writeDatConf(t,
		line("hangs", cma, "ib0 0"),
		line("crashes", cma, "ib0 0"),
		line("advertises-48", cma, "ib0 0"),
		line("overstates", cma, "ib0 0"),
		line("flips-a-byte", cma, "ib0 0"),
		line("has-no-zones", scm, "rxe0 1"),
	)
	run := testkit.Run(t, "--on", "soft-roce", "--stack", "prefix:"+prefix, "--dat-conf", datConf,
		"--only", "dat.open", "--only", "dat.create", "--only", "dat.connect", "--only", "dat.registry.provider-symbols",
		"--only", "dat.private-data.minimum", "--only", "dat.private-data.round-trip")

	expectResult(t, run, "dat.open", "crashes", verdict.Fail, "crashed with SIGSEGV during dat_ia_openv")
	expectResult(t, run, "dat.connect", "crashes", verdict.NotApplicable, "see dat.open")
	expectResult(t, run, "dat.connect", "hangs", verdict.Fail, "hung in dat_ep_connect")
	expectResult(t, run, "dat.private-data.minimum", "advertises-48", verdict.Fail, "advertises 48 bytes")
	expectResult(t, run, "dat.private-data.minimum", "advertises-48", verdict.Fail, "No provider tested on this machine")
	expectResult(t, run, "dat.private-data.round-trip", "advertises-48", verdict.Pass, "1 to 48")
	expectResult(t, run, "dat.private-data.minimum", "overstates", verdict.Pass, "64")
	expectResult(t, run, "dat.private-data.round-trip", "overstates", verdict.Fail, "57 bytes are taken, and then lead to DAT_CONNECTION_EVENT_BROKEN")
	expectResult(t, run, "dat.private-data.round-trip", "flips-a-byte", verdict.Fail, "7 bytes arrive with a wrong byte at offset 6")
	expectResult(t, run, "dat.create", "has-no-zones", verdict.Fail, "dat_pz_create returned DAT_INSUFFICIENT_RESOURCES")
	expectResult(t, run, "dat.connect", "has-no-zones", verdict.NotApplicable, "see dat.create")
	// Only the prefix's scm lacks the symbol, so it was tested in place of the host's.
	expectResult(t, run, "dat.registry.provider-symbols", "has-no-zones", verdict.Fail, "dat_provider_fini")
	NewWithT(t).Expect(versionTable(run)).To(ContainElement("DAT 2.0, cma, RoCE: advertises 64 bytes, round trips damaged"))
	NewWithT(t).Expect(run.Status).To(Equal(1))
	return run
}

func runDebian(t *testing.T) testkit.Finished {
	run := runWaived(t, "soft-roce")
	const viaCMA, viaSCM, viaUCM = "ofa-v2-ib0", "ofa-v2-rxe0-1", "ofa-v2-rxe0-1u"

	for _, name := range []string{viaCMA, viaSCM, viaUCM} {
		expectResult(t, run, "dat.open", name, verdict.Pass, "opens")
	}
	expectResult(t, run, "dat.open", "ofa-v2-ib1", verdict.NotApplicable, "this machine has no interface ib1")
	expectResult(t, run, "dat.private-data.minimum", viaCMA, verdict.KnownFail,
		"advertises 56 bytes of private data; DAT 2.0 requires 64. The scm provider on this machine carries 68.")
	expectResult(t, run, "dat.private-data.minimum", viaSCM, verdict.Pass, "68")
	expectResult(t, run, "dat.private-data.round-trip", viaCMA, verdict.Pass, "1 to 56")
	expectResult(t, run, "dat.private-data.round-trip", viaSCM, verdict.Pass, "1 to 68")
	expectResult(t, run, "dat.private-data.oversize", viaCMA, verdict.KnownFail, "300 bytes are silently cut to 44")
	expectResult(t, run, "dat.private-data.oversize", viaSCM, verdict.KnownFail, "crashed")
	expectResult(t, run, "dat.private-data.oversize-accept", viaCMA, verdict.Pass, "carries 160 bytes, and 56 are advertised")
	expectResult(t, run, "dat.connect.unreachable", viaCMA, verdict.Pass, "")
	expectResult(t, run, "dat.connect.unreachable", viaSCM, verdict.KnownFail, "led to DAT_CONNECTION_EVENT_NON_PEER_REJECTED")
	expectResult(t, run, "dat.connect", viaUCM, verdict.KnownFail, "ucm cannot connect")

	g := NewWithT(t)
	g.Expect(run.Results("dat.connect", viaCMA)).To(HaveLen(2), "one for each file")
	g.Expect(versionTable(run)).To(ConsistOf(
		"DAT 2.0, cma, RoCE: opens, connects",
		"DAT 2.0, scm, RoCE: opens, connects",
		"DAT 2.0, ucm, RoCE: opens, does not connect",
		"DAT 2.0, cma, RoCE: advertises 56 bytes, round trips intact",
		"DAT 2.0, scm, RoCE: advertises 68 bytes, round trips intact",
	))
	return run
}
