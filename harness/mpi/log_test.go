package mpi

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func installed(name, banner string) *Installation {
	i := slices.IndexFunc(implementations, func(each *implementation) bool { return each.name == name })
	return &Installation{Name: name, banner: banner, implementation: implementations[i]}
}

func read(mpi *Installation, log string) (selection *Selection, unknown []string) {
	reader := mpi.newReader(mpi)
	for line := range strings.SplitSeq(strings.TrimSpace(log), "\n") {
		if !reader.read(line) {
			unknown = append(unknown, line)
		}
	}
	return reader.selection(), unknown
}

const (
	nestedFrameworks = `
[n:7] mca: base: components_register: registering framework pml components
[n:7] mca: base: components_register: found loaded component cm
[n:7] mca: base: components_register: found loaded component ucx
[n:7] mca: base: components_open: opening pml components
[n:7] mca: base: components_open: found loaded component cm
[n:7] mca: base: components_register: registering framework mtl components
[n:7] mca: base: components_register: found loaded component ofi
[n:7] mca: base: components_open: opening mtl components
[n:7] mca: base: components_open: found loaded component ofi
[n:7] mca: base: components_open: component cm open function successful
[n:7] mca: base: components_open: found loaded component ucx`
	ofiSelected = `
[n:7] select: initializing mtl component ofi
[n:7] mtl_ofi_component.c:337: mtl:ofi:prov: verbs;ofi_rxm
[n:7] mtl_ofi_component.c:365: mtl:ofi:provider: rxe0
[n:7] select: init returned success
[n:7] selected cm best priority 25
[n:7] check:select: PML check not necessary on self`
	oldUCX   = `[1.2] [n:7:0]  ucp_worker.c:1763 UCX  INFO    ep_cfg[1]: tag(ud_verbs/rxe0:1 tcp/ib0) am(ud_verbs/rxe0:1)`
	newUCX   = `[1.2] [n:7:0]  ucp_worker.c:1991 UCX  INFO    ucp_context_0 inter-node cfg#1 tag(rc_mlx5/mlx5_0:1)  ka(ud_mlx5/mlx5_0:1)`
	ucxError = `[1.2] [n:7:0]  select.c:549  UCX  ERROR   no auxiliary transport`
)

func TestOpenMPILog(t *testing.T) {
	g := NewWithT(t)
	selection, _ := read(installed("Open MPI", ""), nestedFrameworks)
	g.Expect(selection.Loaded).To(Equal([]string{"pml/cm", "pml/ucx", "mtl/ofi"}))
	g.Expect(selection.AtWork).To(Equal("pml/ucx"))
	g.Expect(selection.Complete).To(BeFalse())

	selection, unknown := read(installed("Open MPI", ""), ofiSelected+"\n[n:7] no adapter\n"+ucxError)
	g.Expect(selection.Chosen).To(ConsistOf(Choice{"pml/cm", ""}, Choice{"mtl/ofi", ""}, Choice{"libfabric/verbs", "rxe0"}))
	g.Expect(selection.Complete).To(BeTrue())
	g.Expect(unknown).To(Equal([]string{"[n:7] no adapter", ucxError}))

	selection, _ = read(installed("Open MPI", ""), strings.ReplaceAll(ofiSelected, "mtl:ofi:prov", "mtl:ofi:reworded"))
	g.Expect(selection.Complete).To(BeFalse(), "a provider that is not named is not understood")
}

func TestUCXLog(t *testing.T) {
	g := NewWithT(t)
	selection, unknown := read(installed("MPICH", "MPICH Device:\tch4:ucx ofi\n"), oldUCX+"\n"+newUCX+"\nnum_vcis: 1")
	g.Expect(selection.Loaded).To(Equal([]string{"netmod/ucx", "netmod/ofi"}))
	g.Expect(selection.Names()).To(Equal([]string{"netmod/ucx", "ucx/rc_mlx5", "ucx/tcp", "ucx/ud_mlx5", "ucx/ud_verbs"}))
	g.Expect(selection.Chosen).To(ContainElement(Choice{"ucx/rc_mlx5", "mlx5_0:1"}))
	g.Expect(unknown).To(BeEmpty())
}

func TestIntelLog(t *testing.T) {
	selection, unknown := read(installed("Intel MPI", ""), "[0] MPI startup(): libfabric provider: verbs;ofi_rxm\nMPI startup(): a warning")
	NewWithT(t).Expect(selection.Names()).To(Equal([]string{"libfabric/verbs", "netmod/ofi"}))
	NewWithT(t).Expect(unknown).To(HaveLen(1))
}

func FuzzLogs(f *testing.F) {
	for _, log := range []string{nestedFrameworks, ofiSelected, oldUCX, newUCX, "libfabric provider: tcp - 192.0.2.0/24"} {
		f.Add(log)
	}
	f.Fuzz(func(t *testing.T, log string) {
		for _, each := range implementations {
			selection, _ := read(&Installation{implementation: each}, log)
			if selection.Complete {
				NewWithT(t).Expect(selection.Chosen).NotTo(BeEmpty())
			}
		}
		run := Run{Output: []Line{{Text: log}}}
		NewWithT(t).Expect(len([]rune(run.Quote()))).To(BeNumerically("<=", 203))
	})
}
