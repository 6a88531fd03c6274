package lint_test

import (
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/datconf/lint"
)

// withRealProviders lets a forged file reach the rules for cma and scm.
var withRealProviders = strings.NewReplacer("librecorder-a.so", datconftest.CMA, "librecorder-b.so", datconftest.SCM)

// checkInvariants holds for any content at all.
func checkInvariants(g Gomega, content []byte, site datconf.Site) {
	report := lint.Lint(content, site)
	g.Expect(report.WriteText(io.Discard, "dat.conf", "test")).To(Succeed())
	g.Expect(report.Results("dat.conf")).NotTo(BeEmpty())
	g.Expect(report.Registered).To(Equal(len(datconf.Parse(content).Entries)), "%q", content)

	repair := lint.Fix(content, site)
	if len(repair.Repaired) == 0 && !report.Failed() {
		g.Expect(string(repair.Content)).To(Equal(string(content)), "a sound file was changed")
	}
	for _, finding := range repair.Remaining.Findings {
		g.Expect(finding.Repairable).To(BeFalse(), "%q is left with: %s", content, finding.Problem)
	}
	g.Expect(string(lint.Fix(repair.Content, site).Content)).To(Equal(string(repair.Content)), "a second fix changed %q", content)
}

func TestForgedFilesKeepTheInvariants(t *testing.T) {
	g := NewWithT(t)
	site := datconftest.Site(t, datconftest.SoftRoCE())
	forger := forger{rand.New(rand.NewPCG(*seed, 1))}
	for range *fileCount {
		checkInvariants(g, []byte(withRealProviders.Replace(forger.file())), site)
	}
}

func FuzzLint(f *testing.F) {
	site := datconftest.Site(f, datconftest.SoftRoCE())
	forger := forger{rand.New(rand.NewPCG(1, 2))}
	for range 50 {
		f.Add([]byte(withRealProviders.Replace(forger.file())))
	}
	f.Fuzz(func(t *testing.T, content []byte) { checkInvariants(NewWithT(t), content, site) })
}
