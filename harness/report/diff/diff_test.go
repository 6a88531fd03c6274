package diff_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/diff"
	rt "rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/verdict"
)

func entry(status verdict.Status, options ...rt.Option) []verdict.Result {
	return []verdict.Result{rt.Result("dat.private-data.minimum", "ib0", status, options...)}
}

// compare adds to both sides a result that does not change.
func compare(before, after []verdict.Result) *diff.Diff {
	steady := rt.Result("dat.open", "ib0", verdict.Pass)
	return diff.Compare(rt.Report(append(before, steady)...), rt.Report(append(after, steady)...))
}

func TestWhatCountsAsWorse(t *testing.T) {
	const pass, fail, known = verdict.Pass, verdict.Fail, verdict.KnownFail
	for name, c := range map[string]struct {
		before, after []verdict.Result
		kind          diff.Kind
		exit          report.ExitStatus
	}{
		"a MUST fails":                  {entry(pass), entry(fail), diff.NewFailure, 1},
		"a MUST fails under a waiver":   {entry(pass), entry(known), diff.NewFailure, 1},
		"a SHOULD fails":                {entry(pass, rt.Should), entry(fail, rt.Should), diff.NewFailure, 0},
		"a new check fails":             {nil, entry(fail), diff.NewFailure, 1},
		"a new check fails, waived":     {nil, entry(known), diff.NewFailure, 0},
		"a new check passes":            {nil, entry(pass), diff.NewlyTested, 0},
		"a pass is gone":                {entry(pass), nil, diff.NoLongerTested, 1},
		"a pass no longer applies":      {entry(pass), entry(verdict.NotApplicable), diff.NoLongerTested, 1},
		"a pass is an error":            {entry(pass), entry(verdict.Error), diff.NoLongerTested, 1},
		"a failure is gone":             {entry(fail), nil, diff.NoLongerTested, 0},
		"a failure is an error":         {entry(fail), entry(verdict.Error), diff.NoLongerTested, 3},
		"a failure is mended":           {entry(known), entry(verdict.UnexpectedPass), diff.Mended, 0},
		"a failing limit shrinks":       {entry(known, rt.Private("cma", 56)), entry(known, rt.Private("cma", 48)), diff.Changed, 1},
		"a passing limit shrinks":       {entry(pass, rt.Private("scm", 68)), entry(pass, rt.Private("scm", 64)), diff.Changed, 1},
		"a limit grows":                 {entry(fail, rt.Private("cma", 48)), entry(fail, rt.Private("cma", 56)), diff.Changed, 0},
		"another value changes":         {entry(pass, rt.Private("scm", 68)), entry(pass, rt.Private("ucm", 68)), diff.Changed, 0},
		"a waiver is dropped":           {entry(known), entry(fail), "", 0},
		"an entry moves in its file":    {entry(pass, rt.In("a", 1)), entry(pass, rt.In("a", 9)), "", 0},
		"the file moves to a new build": {entry(pass, rt.In("/v1/dat.conf", 1)), entry(pass, rt.In("/v2/dat.conf", 1)), "", 0},
		"a fleet is named otherwise":    {entry(pass, rt.Node("n1")), entry(pass, rt.Node("n1"), rt.On("ssh:n1")), "", 0},
	} {
		t.Run(name, func(t *testing.T) {
			g, d := NewWithT(t), compare(c.before, c.after)
			g.Expect(d.ExitStatus()).To(Equal(c.exit))
			if c.kind == "" {
				g.Expect(d.Changes).To(BeEmpty())
			} else {
				g.Expect(d.Changes).To(HaveExactElements(HaveField("Kind", c.kind)))
			}
		})
	}
}

func TestAnMPIIsComparedWithItsLastRelease(t *testing.T) {
	starts := func(mpi string) []verdict.Result { return []verdict.Result{rt.Result("mpi.starts", mpi, verdict.Pass)} }
	g := NewWithT(t)
	g.Expect(compare(starts("Open MPI 4.1"), starts("Open MPI 5.0")).Changes).To(BeEmpty())
	g.Expect(compare(starts("Open MPI 4.1"), starts("MPICH 4.1")).Worse).To(BeTrue())
}

func TestCannotTellWithNothingInCommon(t *testing.T) {
	d := diff.Compare(rt.Report(entry(verdict.NotApplicable)...), rt.Report(entry(verdict.Pass)...))
	NewWithT(t).Expect(d.ExitStatus()).To(Equal(report.ExitUntested))
}

func TestTextNamesTheProviderAndBothNumbers(t *testing.T) {
	g := NewWithT(t)
	earlier := rt.Report(entry(verdict.Fail, rt.Private("cma", 56))...)
	later := rt.Report(entry(verdict.Fail, rt.Private("cma", 48))...)
	earlier.Stack.Versions = map[string]string{"libdapl2": "1", "libdat2": "1"}
	later.Stack.Versions = map[string]string{"libdapl2": "2", "libdat2": "1", "libucx0": "3"}
	var text strings.Builder
	g.Expect(diff.Compare(earlier, later).WriteText(&text)).To(Succeed())
	g.Expect(text.String()).To(Equal(`Changed observations (1)
WORSE  dat.private-data.minimum  ib0 on soft-roce
       provider cma; advertised 56 -> 48 (shrank)

Versions
       libdapl2: 1 -> 2
       libucx0: absent -> 3

WORSE: 1 change, 1 for the worse; 1 result judged in both reports.
`))
}

func TestAFleetsVersionsAreComparedByNode(t *testing.T) {
	later := rt.Fleet(3)
	later.Machines[0].Nodes[1].Kernel = "6.2.0"
	NewWithT(t).Expect(diff.Compare(rt.Fleet(3), later).Versions).To(Equal([]diff.VersionChange{
		{Package: "kernel", Old: "6.1.0", New: "6.2.0", Nodes: []string{"n00002"}},
	}))
}

func TestMarkupStaysText(t *testing.T) {
	g := NewWithT(t)
	hostile, _ := rt.HostileReport()
	d := diff.Compare(rt.Host(1), hostile)
	var text, markdown strings.Builder
	g.Expect(d.WriteText(&text)).To(Succeed())
	g.Expect(d.WriteMarkdown(&markdown)).To(Succeed())
	g.Expect(text.String() + markdown.String()).NotTo(MatchRegexp("[\x00-\x09\x0b-\x1f]"))
	g.Expect(markdown.String()).To(ContainSubstring("  - `` </script><img src=x onerror=alert(1)>]]>&amp;\\x1b[2J\\x00\\n'\"`$(id)|*@all ``\n"))
}
