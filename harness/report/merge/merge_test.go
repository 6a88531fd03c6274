package merge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/merge"
	rt "rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/verdict"
)

func save(t *testing.T, reports ...*report.Report) []string {
	t.Helper()
	var dirs []string
	for _, r := range reports {
		dirs = append(dirs, rt.Save(t, t.TempDir(), r))
	}
	return dirs
}

func mustMerge(t *testing.T, dirs ...string) *merge.Merged {
	t.Helper()
	merged, err := merge.Reports(t.Context(), dirs)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return merged
}

func put(g Gomega, path, text string) {
	g.Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
}

func TestHostsBecomeTheNodesOfAFleet(t *testing.T) {
	g := NewWithT(t)
	upgraded := rt.Host(2)
	upgraded.Stack.Versions["libibverbs1"] = "50"
	whole := mustMerge(t, save(t, rt.Host(500), upgraded, rt.Host(500))...).Report
	g.Expect(whole.Machines).To(HaveLen(1))
	g.Expect(whole.Machines[0].Nodes).To(HaveExactElements(HaveField("Name", "n00002"), HaveField("Name", "n00500")))
	g.Expect(whole.Results).To(HaveLen(100))
	g.Expect(whole.Results).To(ContainElement(And(HaveField("Node", "n00500"), HaveField("Status", verdict.Fail))))
	g.Expect(whole.VersionsByPlace().At(report.Place{Machine: "host", Node: "n00002"})).To(HaveKeyWithValue("libibverbs1", "50"))

	grown := mustMerge(t, save(t, whole, rt.Host(3))...).Report
	g.Expect(grown.Machines[0].Nodes).To(HaveLen(3))
}

func TestMergingNeverHidesTrouble(t *testing.T) {
	g := NewWithT(t)
	passed, failed := rt.Report(rt.Result("dat.open", "a", verdict.Pass)), rt.Report(rt.Result("dat.open", "a", verdict.Fail))
	g.Expect(mustMerge(t, save(t, failed, passed)...).Report.ExitStatus()).To(Equal(report.ExitFailed))

	interrupted := rt.Report()
	interrupted.Interrupted = true
	g.Expect(mustMerge(t, save(t, interrupted, passed)...).Report.ExitStatus()).To(Equal(report.ExitUntested))

	_, err := merge.Reports(t.Context(), append(save(t, passed), t.TempDir()))
	g.Expect(err).To(MatchError(os.ErrNotExist))
}

func TestStacksStayApart(t *testing.T) {
	g := NewWithT(t)
	on := func(stack, version string) *report.Report {
		r := rt.Report(rt.Result("dat.open", "a", verdict.Pass))
		r.Stack = report.Stack{Name: stack, Versions: map[string]string{"libdapl2": version}}
		return r
	}
	whole := mustMerge(t, save(t, on("debian:bullseye", "1"), on("debian:bookworm", "2"))...).Report
	g.Expect(whole.Results).To(ConsistOf(HaveField("Machine", "soft-roce @ debian:bullseye"), HaveField("Machine", "soft-roce @ debian:bookworm")))
	g.Expect(whole.Machines[1].Versions).To(HaveKeyWithValue("libdapl2", "2"))

	_, err := merge.Reports(t.Context(), save(t, on("host", "1"), on("host", "2")))
	g.Expect(err).To(MatchError(ContainSubstring(`with different versions of "libdapl2"`)))
}

func TestEvidenceComesFromInsideItsOwnFolder(t *testing.T) {
	g := NewWithT(t)
	first, second := rt.Host(1), rt.Host(2)
	first.Results[0].Evidence = []string{"evidence/a.txt", "evidence/../private", "evidence/link", "evidence/absent"}
	second.Results[0].Evidence = []string{"evidence/a.txt"}
	dirs := save(t, first, second)
	for i, dir := range dirs {
		put(g, filepath.Join(dir, "evidence/a.txt"), fmt.Sprint("from ", i+1))
		put(g, filepath.Join(dir, "private"), "private")
	}
	g.Expect(os.Symlink(filepath.Join(dirs[1], "private"), filepath.Join(dirs[0], "evidence/link"))).To(Succeed())

	merged := mustMerge(t, dirs...)
	evidence, leftOut := merged.Evidence()
	g.Expect(evidence).To(Equal(report.Evidence{"evidence/1/a.txt": []byte("from 1"), "evidence/2/a.txt": []byte("from 2")}))
	g.Expect(leftOut).To(BeZero())
	g.Expect(merged.Report.Results[0].Evidence).To(HaveExactElements("evidence/1/a.txt"))
}

func TestTheEvidenceOfFailuresIsTheLastToBeLeftOut(t *testing.T) {
	g := NewWithT(t)
	passed, failed := rt.Result("a", "a", verdict.Pass), rt.Result("b", "b", verdict.Fail)
	for i := range merge.MaxEvidenceFiles {
		passed.Evidence = append(passed.Evidence, fmt.Sprintf("evidence/%d.txt", i))
	}
	failed.Evidence = []string{"evidence/failure.txt"}
	dir := save(t, rt.Report(passed, failed))[0]
	put(g, filepath.Join(dir, failed.Evidence[0]), "why")

	evidence, leftOut := mustMerge(t, dir).Evidence()
	g.Expect(evidence).To(HaveKey(failed.Evidence[0]))
	g.Expect(leftOut).To(Equal(1))
}
