package dat_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

func TestAFailureToOpenNamesItsCause(t *testing.T) {
	needDAT(t)
	t.Parallel()
	g := NewWithT(t)

	// A provider that needs a library which has since been removed.
	dir := t.TempDir()
	needed, orphan := filepath.Join(dir, "libgone.so.1"), filepath.Join(dir, "libvendor.so.2")
	compile(t, needed, "-x", "c", os.DevNull)
	compile(t, orphan, "testdata/nofini.c", `-DREAL_PROVIDER=""`, "-Wl,--no-as-needed", needed)
	g.Expect(os.Remove(needed)).To(Succeed())

	run := testkit.Run(t, "--on", "soft-roce", "--only", "dat.open", "--dat-conf", writeDatConf(t,
		line("good", cma, "ib0 0"),
		line("by-address", cma, "192.0.2.1 0"),
		line("adapter-for-cma", cma, "rxe0 1"),
		line("netdev-for-scm", scm, "ib0 0"),
		line("no-library", "libdaplomcm.so.2", "rxe0 1"),
		line("orphan", orphan, "rxe0 1"),
		strings.Replace(line("old", cma, ""), "u2.0", "u1.1", 1),
		line("elsewhere", cma, "ib7 0"),
		line("vendor-elsewhere", orphan, "mlx5_3 1"),
	))

	expectResult(t, run, "dat.open", "good", verdict.Pass, "opens")
	expectResult(t, run, "dat.open", "by-address", verdict.Pass, "opens")
	expectResult(t, run, "dat.open", "adapter-for-cma", verdict.Fail, "Write: "+line("adapter-for-cma", cma, "ib0 0"))
	expectResult(t, run, "dat.open", "netdev-for-scm", verdict.Fail, "Write: "+line("netdev-for-scm", scm, "rxe0 1"))
	expectResult(t, run, "dat.open", "no-library", verdict.Fail, "libdaplomcm.so.2 is not in the stack")
	expectResult(t, run, "dat.open", "orphan", verdict.Fail, "libgone.so.1")
	expectResult(t, run, "dat.open", "old", verdict.Fail, "the entry is for DAT 1.1")
	expectResult(t, run, "dat.open", "old", verdict.Fail, "ia_params is blank")
	expectResult(t, run, "dat.open", "elsewhere", verdict.NotApplicable, "no interface ib7")
	expectResult(t, run, "dat.open", "vendor-elsewhere", verdict.NotApplicable, "no mlx5_3")
	g.Expect(run.Status).To(Equal(1))
}

func TestTheMachineCanBeTheCause(t *testing.T) {
	needDAT(t)
	for machine, cause := range map[string]string{
		"sim:connectx5-ib+no-access": "this user may not open /dev/infiniband/uverbs0",
		"sim:connectx5-ib+no-dev":    "/dev/infiniband/uverbs0 does not exist",
	} {
		run := testkit.Run(t, "--on", machine, "--only", "dat.open", "--dat-conf", writeDatConf(t, line("ia", scm, "mlx5_0 1")))
		expectResult(t, run, "dat.open", "ia", verdict.Fail, cause)
	}
}

func TestWithNoAdapterNothingIsOpened(t *testing.T) {
	needDAT(t)
	run := testkit.Run(t, "--on", "sim:none", "--only", "dat.open")

	g := NewWithT(t)
	g.Expect(without(run, verdict.NotApplicable)).To(BeEmpty())
	g.Expect(run.Status).To(Equal(3))
}
