package page_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/page"
	"rdmacheck/harness/report/plain"
	rt "rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

// patience is for a browser on a busy machine.
const patience = 3 * time.Minute

// tab is Chromium showing a page.
type tab struct {
	Gomega
	ctx context.Context
}

func startBrowser(t *testing.T) context.Context {
	testkit.Slow(t)
	testkit.Need(t, "chromium")
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath("chromium"), chromedp.NoSandbox, chromedp.WindowSize(1400, 1000), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), // The browser must not call home.
	)...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func show(t *testing.T, ctx context.Context, r *report.Report, evidence report.Evidence) tab {
	shown := tab{NewWithT(t), ctx}
	var html bytes.Buffer
	catalogue := []requirement.Requirement{{ID: "dat.open", Statement: "An entry opens."}}
	shown.Expect(page.Write(&html, digest.New(r, catalogue), evidence)).To(Succeed())
	path := filepath.Join(t.TempDir(), "index.html")
	shown.Expect(os.WriteFile(path, html.Bytes(), 0o600)).To(Succeed())
	shown.do(chromedp.Navigate("file://" + path))
	return shown
}

func (b tab) do(action chromedp.Action[chromedp.Void]) {
	b.Expect(chromedp.Do(b.ctx, action)).To(Succeed())
}

// texts waits on the texts of the elements that a selector finds.
func (b tab) texts(selector string) AsyncAssertion {
	return b.Eventually(func() ([]string, error) {
		return chromedp.Run(b.ctx, chromedp.Evaluate[[]string]("[...document.querySelectorAll(`"+selector+"`)].map(e => e.textContent)"))
	}).WithTimeout(patience / 6)
}

func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

func TestInABrowser(t *testing.T) {
	browser := startBrowser(t)

	t.Run("leads from the verdict to the evidence", func(t *testing.T) {
		failure := rt.Result("dat.open", "bad", verdict.Fail, rt.On("sim:mixed"), rt.Saying("names an adapter"))
		failure.Evidence, failure.Rerun = []string{"evidence/open.txt"}, "rdmacheck run --only dat.open"
		r := rt.Report(rt.Result("dat.open", "good", verdict.Pass), rt.Result("dat.connect", "good", verdict.NotApplicable), failure)
		r.Cells = []report.Cell{{Table: "MPI matrix", Row: "openmpi", Machine: "sim:mixed", Value: "ucx", Tone: report.Good}}
		b := show(t, browser, r, report.Evidence{"evidence/open.txt": []byte("DAT_INVALID_ADDRESS")})

		b.texts("header h1").Should(HaveExactElements(HavePrefix("FAILED")))
		b.texts("#grid .band").Should(HaveExactElements("emulated", "simulated"))
		b.texts(".matrix .tone-good").Should(HaveExactElements("ucx"))
		b.texts(".entry .badge").Should(HaveExactElements("fail", "pass", "not applicable"))

		b.click("#statuses .pass")
		b.texts(".entry .badge").Should(HaveExactElements("pass"))
		b.click(".entry > summary")
		b.texts(".entry dd").Should(ContainElement("An entry opens."))

		b.click(".grid td.fail a")
		b.texts(".entry .fidelity").Should(HaveExactElements("simulated"))
		b.texts(".entry[open] .evidence[open] pre").Should(HaveExactElements("DAT_INVALID_ADDRESS"))
		b.texts(".entry[open] code").Should(HaveExactElements(failure.Rerun))
	})

	t.Run("keeps markup as text", func(t *testing.T) {
		r, evidence := rt.HostileReport()
		b := show(t, browser, r, evidence)
		b.click(".grid td.fail a")
		b.texts("#narrowed button").Should(HaveLen(2))
		b.click(".entry.known > summary")
		b.texts(".entry.known dd").Should(ContainElements(plain.Line(rt.Hostile), "javascript:alert(1)"))
		b.texts("article p").Should(ContainElement(plain.Line(rt.Hostile)))
		b.texts("img, a[href^=javascript]").Should(BeEmpty())
		b.texts("script").Should(HaveLen(2))
	})

	t.Run("finds a node in a large fleet", func(t *testing.T) {
		fleet := rt.Fleet(2000)
		fleet.Machines[0].Nodes[6].Kernel = "5.10.0"
		b := show(t, browser, fleet, nil)
		b.texts("#nodes td").Should(HaveExactElements("n00007", HavePrefix("kernel: 5.10.0")))
		b.texts(".node-map .fail").Should(HaveLen(4))
		b.texts("#shown").Should(HaveExactElements(HavePrefix("100,000 results")))

		b.click(".node-map .fail")
		b.texts("#narrowed button").Should(HaveExactElements(HavePrefix("node: n00500")))
		b.texts("#statuses .fail").Should(HaveExactElements("fail 1"))

		b.click("#narrowed button")
		b.do(chromedp.SendKeys(chromedp.CSS("#search"), "n00501 fabric.link"))
		b.texts(".entry .badge").Should(HaveExactElements("pass", "pass"))
	})
}
