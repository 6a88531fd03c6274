package junit

import (
	"bytes"
	"encoding/xml"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	rt "rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/verdict"
)

func roundTrip(g Gomega, r *report.Report) document {
	var written bytes.Buffer
	g.Expect(Write(&written, digest.New(r, nil))).To(Succeed())
	var read document
	g.Expect(xml.Unmarshal(written.Bytes(), &read)).To(Succeed())
	return read
}

func TestIsRedExactlyWhenTheExitStatusIs(t *testing.T) {
	g := NewWithT(t)
	passed := rt.Result("dat.open", "a", verdict.Pass)
	interrupted, unmet := rt.Report(passed), rt.Report(passed)
	interrupted.Interrupted, unmet.Unmet = true, []report.Unmet{{Pattern: "mpi.*"}}
	reports := []*report.Report{interrupted, unmet, rt.Report(), rt.Report(rt.Result("mpi.quiet", "a", verdict.Fail, rt.Should))}
	for _, status := range verdict.Statuses {
		reports = append(reports, rt.Report(rt.Result("dat.open", "a", status)))
	}
	for i, r := range reports {
		read := roundTrip(g, r)
		g.Expect(read.Failures > 0).To(Equal(r.ExitStatus() == report.ExitFailed), "report %d", i)
		g.Expect(read.Errors > 0).To(Equal(r.ExitStatus() == report.ExitUntested), "report %d", i)
	}
}

func TestNamesAreUniqueAndFreeOfLineNumbers(t *testing.T) {
	g := NewWithT(t)
	read := roundTrip(g, rt.Report(
		rt.Result("dat.open", "a", verdict.Pass, rt.In("dat.conf", 3)),
		rt.Result("dat.open", "a", verdict.Fail, rt.In("dat.conf", 9)),
	))
	g.Expect(read.Suites[0].Cases).To(HaveExactElements(HaveField("Name", "dat.open a in dat.conf"), HaveField("Name", "dat.open a in dat.conf #2")))
	g.Expect(read.Suites[0].Cases[0].Class).To(Equal("soft-roce (emulated)"))
}

func TestTheNodesOfAFleetShareACase(t *testing.T) {
	g := NewWithT(t)
	read := roundTrip(g, rt.Fleet(1000))
	g.Expect(read.totals).To(Equal(totals{Tests: 50, Failures: 1}))
	g.Expect(read.Suites[0].Cases[0].Failure.Text).To(HavePrefix("nodes: n[00500,01000]\n"))
}

func TestMarkupStaysText(t *testing.T) {
	g := NewWithT(t)
	r, _ := rt.HostileReport()
	failure := roundTrip(g, r).Suites[0].Cases[0].Failure
	g.Expect(failure.Message).To(HavePrefix(`</script><img src=x onerror=alert(1)>]]>&amp;\x1b[2J\x00\n`))
	g.Expect(failure.Text).To(ContainSubstring(failure.Message))
}
