package summary

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	rt "rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/verdict"
)

func render(g Gomega, r *report.Report, options Options) string {
	var out strings.Builder
	g.Expect(Write(&out, digest.New(r, nil), options)).To(Succeed())
	return out.String()
}

func TestLeadsWithWhatIsWrongAndFoldsEqualResults(t *testing.T) {
	g := NewWithT(t)
	failure := func(subject, machine string) verdict.Result {
		result := rt.Result("dat.private-data.minimum", subject, verdict.Fail, rt.On(machine), rt.Saying("advertises 56 bytes."))
		result.Remedy, result.Rerun = "Use scm.", "rdmacheck run --on "+machine
		return result
	}
	r := rt.Report(
		rt.Result("dat.open", "ib0", verdict.Pass, rt.Saying("opens")),
		rt.Result("mpi.quiet", "openmpi", verdict.Fail, rt.Should, rt.Saying("prints a warning.")),
		failure("ib0", "soft-roce"), failure("ib1", "soft-roce"), failure("ib0", "sim:mixed"),
		rt.Result("dat.connect", "ib0", verdict.NotApplicable, rt.On("sim:mixed"), rt.Saying("no data path")),
	)
	r.Cells = []report.Cell{{Table: "MPI", Row: "openmpi", Machine: "soft-roce", Value: "tcp"}, {Table: "MPI", Row: "openmpi", Machine: "sim:mixed", Value: "ucx"}}
	g.Expect(render(g, r, Options{Screen: Log, Page: "out/index.html"})).To(Equal(
		`FAIL   dat.private-data.minimum  ib0, ib1 on soft-roce (emulated); sim:mixed (simulated)
       advertises 56 bytes.
       fix:   Use scm.
       rerun: rdmacheck run --on soft-roce
WARN   mpi.quiet  openmpi on soft-roce (emulated)
       prints a warning.

PASS   dat.open  ib0: opens

N/A    1 of 6 results did not apply
     1 no data path

TABLE  MPI      soft-roce  sim:mixed
       openmpi  tcp        ucx

ON     soft-roce (emulated)   2 failed, 1 warning, 1 passed
ON     sim:mixed (simulated)  1 failed, 1 not applicable

No real hardware was tested: the adapters were emulated or simulated.
Report: out/index.html
FAILED: 3 failed, 1 warning, 1 passed, 1 not applicable. (stack host)
`))
}

// troubled has something of every kind on 30 machines, each in words of its own.
func troubled() *report.Report {
	var results []verdict.Result
	var cells []report.Cell
	for m := range 30 {
		name := fmt.Sprintf("sim:machine-%d", m)
		for i, status := range verdict.Statuses {
			message := fmt.Sprintf("message %d of %s %s", i, name, strings.Repeat("and more ", 20))
			results = append(results, rt.Result("check."+string(status), "a", status, rt.On(name), rt.Saying(message)))
			cells = append(cells, report.Cell{Table: fmt.Sprint("table ", i%2), Row: fmt.Sprint(i), Machine: name, Value: name})
		}
	}
	r := rt.Report(results...)
	r.Cells = cells
	return r
}

func TestFitsTheScreenAndCountsWhatItLeavesOut(t *testing.T) {
	g := NewWithT(t)
	for _, screen := range []Screen{{Columns: 80, Rows: 23, Wrap: true}, {Columns: 60, Rows: 30, Wrap: true}, {Columns: 140, Rows: 60, Wrap: true}} {
		text := render(g, troubled(), Options{Screen: screen})
		rows := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
		g.Expect(len(rows)).To(BeNumerically("<=", screen.Rows), text)
		for _, row := range rows {
			g.Expect(len(row)).To(BeNumerically("<=", screen.Columns), text)
		}
		g.Expect(text).To(HavePrefix("FAIL   check.fail"))
		g.Expect(text).To(ContainSubstring("--verbose"))
	}
	everything := render(g, troubled(), Options{Screen: Log, Verbose: true})
	g.Expect(strings.Count(everything, "FAIL   check.fail")).To(Equal(30))
	g.Expect(everything).To(ContainSubstring("PASS   check.pass  a on sim:machine-29 (simulated): message 0 of sim:machine-29"))
}

func TestNamesEveryFailedRequirementBeforeGivingEveryRemedy(t *testing.T) {
	g := NewWithT(t)
	var results []verdict.Result
	for i := range 20 {
		result := rt.Result(fmt.Sprintf("check.%02d", i), "a", verdict.Fail, rt.Saying("is wrong."))
		result.Remedy = "Mend it."
		results = append(results, result)
	}
	text := render(g, rt.Report(results...), Options{Screen: Log})
	g.Expect(strings.Count(text, "FAIL   check.")).To(Equal(20))
	g.Expect(text).To(ContainSubstring("fix:   Mend it."))
	g.Expect(strings.Count(text, "\n")).To(BeNumerically("<=", Log.Rows))
}

func TestFoldedCasesKeepWhatTheyShare(t *testing.T) {
	g := NewWithT(t)
	var results []verdict.Result
	for _, placement := range []string{"one process", "one host", "two hosts"} {
		result := rt.Result("mpi.declines", "Open MPI 4.1", verdict.Fail)
		result.Case = "unmasked, " + placement
		results = append(results, result)
	}
	g.Expect(render(g, rt.Report(results...), Options{Screen: Log})).To(HavePrefix("FAIL   mpi.declines  Open MPI 4.1 [unmasked] on "))
}

func TestTableRowsOfLaterMachinesAreInOrder(t *testing.T) {
	g := NewWithT(t)
	r := rt.Report(rt.Result("mpi.starts", "a", verdict.Pass, rt.On("sim:none")), rt.Result("mpi.starts", "a", verdict.Pass, rt.On("sim:mixed")))
	r.Cells = []report.Cell{{Table: "MPI", Row: "pml/ucx", Machine: "sim:none"}, {Table: "MPI", Row: "btl/tcp", Machine: "sim:mixed"}}
	g.Expect(render(g, r, Options{Screen: Log})).To(MatchRegexp(`(?s)btl/tcp.*pml/ucx`))
}

func TestSaysWhatToTryWhenNothingApplied(t *testing.T) {
	g := NewWithT(t)
	text := render(g, rt.Report(rt.Result("dat.open", "", verdict.NotApplicable, rt.On("host"), rt.Saying("no adapter"))), Options{Screen: Log})
	g.Expect(text).To(ContainSubstring("Try `--on soft-roce`"))
	g.Expect(text).To(ContainSubstring("NOTHING TESTED"))
}

func TestOnlyARealAdapterCountsAsRealHardware(t *testing.T) {
	g, r := NewWithT(t), rt.Host(1)
	g.Expect(render(g, r, Options{Screen: Log})).NotTo(ContainSubstring("No real hardware"))
	r.Machines[0].Adapters = nil
	g.Expect(render(g, r, Options{Screen: Log})).To(ContainSubstring("No real hardware was tested."))
}

func TestControlCharactersStayText(t *testing.T) {
	g := NewWithT(t)
	r, _ := rt.HostileReport()
	text := render(g, r, Options{Screen: Log, Verbose: true})
	g.Expect(text).To(ContainSubstring(`\x1b[2J\x00\n`))
	g.Expect(text).NotTo(MatchRegexp("[\x00-\x09\x0b-\x1f]"))
}
