package waiver_test

import (
	"bytes"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	rt "rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
	"rdmacheck/harness/waiver"
)

const (
	minimum = "dat.private-data.minimum"
	open    = "dat.open"

	pass, fail, known = verdict.Pass, verdict.Fail, verdict.KnownFail
	unexpected        = verdict.UnexpectedPass
)

var catalogue = []requirement.Requirement{{ID: minimum}, {ID: open}, requirement.MachineAvailable}

// apply applies one waiver, given as its keys apart from the reason.
func apply(g Gomega, keys string, r *report.Report) []verdict.Status {
	waivers, err := waiver.Parse("w.yaml", []byte("format: 1\nwaivers:\n  - {reason: known, "+keys+"}\n"), catalogue)
	g.Expect(err).NotTo(HaveOccurred())
	waiver.Apply(r, waivers)
	return statusesOf(r)
}

func statusesOf(r *report.Report) []verdict.Status {
	var statuses []verdict.Status
	for _, result := range r.Results {
		statuses = append(statuses, result.Status)
	}
	return statuses
}

func cma(advertised float64, options ...rt.Option) verdict.Result {
	status := fail
	if advertised >= 64 {
		status = pass
	}
	return rt.Result(minimum, "ofa-v2-ib0", status, append(options, rt.Private("cma", advertised))...)
}

func TestApply(t *testing.T) {
	type results = []verdict.Result
	type statuses = []verdict.Status
	scm := rt.Result(minimum, "ofa-v2-scm", pass, rt.Private("scm", 68))
	const pinned = "requirement: " + minimum + ", subject: ofa-*, observed: {provider: cma, advertised: 56}"
	const bare = "requirement: " + minimum
	for name, c := range map[string]struct {
		keys    string
		results results
		want    statuses
	}{
		"covers a failure and leaves its neighbours": {bare, results{cma(56), scm}, statuses{known, pass}},
		"never hides an error":                       {bare, results{rt.Result(minimum, "a", verdict.Error), scm}, statuses{verdict.Error, pass}},
		"keeps to its subject":                       {bare + ", subject: ofa-v2-ib1", results{cma(56)}, statuses{fail}},
		"keeps to its machine":                       {bare + ", machine: 'sim:*'", results{cma(56), cma(56, rt.On("sim:./a.yaml"))}, statuses{fail, known}},
		"keeps to its file":                          {bare + ", file: generated", results{cma(56, rt.In("generated", 1)), cma(56, rt.In("/etc/dat.conf", 1))}, statuses{known, fail}},
		"keeps to its case":                          {bare + ", case: accept", results{cma(56)}, statuses{fail}},
		"keeps to its nodes":                         {bare + ", node: 'n[1-2]'", results{cma(56, rt.Node("n1")), cma(56, rt.Node("n3")), cma(56)}, statuses{known, fail, fail}},
		"keeps to its versions":                      {bare + ", versions: {libdapl2: 2.0*}", results{cma(56), cma(64)}, statuses{fail, pass}},
		"holds for its versions":                     {bare + ", versions: {libdapl2: [2.0*, 2.10]}", results{cma(56)}, statuses{known}},
		"holds for its pins":                         {pinned, results{cma(56), scm}, statuses{known, pass}},
		"does not cover a drop":                      {pinned, results{cma(48), scm}, statuses{fail, pass}},

		"fires when all within it passes":                {bare, results{cma(64), scm}, statuses{unexpected, unexpected}},
		"fires for the provider that had the fault":      {pinned, results{cma(64), scm}, statuses{unexpected, pass}},
		"fires when only the symptom is pinned":          {bare + ", subject: ofa-v2-ib*, observed: {advertised: 56}", results{cma(64), scm}, statuses{unexpected, pass}},
		"fires for a listed machine while another fails": {bare + ", machine: [a, b]", results{cma(56, rt.On("a")), cma(64, rt.On("b"))}, statuses{known, unexpected}},
		"fires for a listed node while another fails":    {bare + ", node: 'n[1-2]'", results{cma(56, rt.Node("n1")), cma(64, rt.Node("n2"))}, statuses{known, unexpected}},

		"is quiet for a provider that never had it":         {pinned, results{scm}, statuses{pass}},
		"is quiet if it does not say where the fault is":    {bare + ", observed: {advertised: 56}", results{scm}, statuses{pass}},
		"is quiet while it fails on some machine":           {bare, results{cma(56, rt.On("a")), cma(64, rt.On("b"))}, statuses{known, pass}},
		"is quiet if some of its requirements were not run": {"requirement: dat.*", results{scm}, statuses{pass}},
		"is quiet if a machine within it did not start": {
			bare, results{scm, rt.Result(requirement.MachineAvailable.ID, "", verdict.Error, rt.On("b"))}, statuses{pass, verdict.Error},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, r := NewWithT(t), rt.Report(c.results...)
			r.Stack.Versions = map[string]string{"libdapl2": "2.10"}
			g.Expect(apply(g, c.keys, r)).To(Equal(c.want))
		})
	}
}

func TestAnInterruptedRunHasNoUnexpectedPass(t *testing.T) {
	g, r := NewWithT(t), rt.Report(cma(64))
	r.Interrupted = true
	g.Expect(apply(g, "requirement: "+minimum, r)).To(HaveExactElements(pass))
}

func TestVersionsAreThoseOfTheNode(t *testing.T) {
	g, r := NewWithT(t), rt.Report(cma(56, rt.Node("n1")), cma(56, rt.Node("n2")))
	r.Machines[0].Nodes = []report.Node{{Name: "n1", Versions: map[string]string{"dapl": "1"}}, {Name: "n2", Versions: map[string]string{"dapl": "2"}}}
	g.Expect(apply(g, "requirement: '*', versions: {dapl: 1}", r)).To(HaveExactElements(known, fail))
}

func TestPinsTakeEverySpellingOfABoolean(t *testing.T) {
	for spelling, want := range map[string]verdict.Status{"false": known, "False": known, "FALSE": known, "True": fail} {
		g, r := NewWithT(t), rt.Report(cma(56))
		r.Results[0].Observed["flagged"] = false
		g.Expect(apply(g, "requirement: "+minimum+", observed: {flagged: "+spelling+"}", r)).To(HaveExactElements(want), spelling)
	}
}

func TestSaysWhyAWaiverDidNotApply(t *testing.T) {
	g, r := NewWithT(t), rt.Report(cma(48, rt.Saying("advertises 48 bytes.")))
	apply(g, "requirement: "+minimum+", observed: {advertised: 56}", r)
	g.Expect(r.Results[0].Message).To(Equal("advertises 48 bytes. The waiver at w.yaml:3 does not cover this: it is for advertised 56, not 48."))

	apply(g, "requirement: "+minimum+", subject: misspelt", r)
	g.Expect(r.UnusedWaivers).To(HaveExactElements("w.yaml:3"))
}

func TestFaultsInAFileNameTheirLine(t *testing.T) {
	const head = "format: 1\nwaivers:\n  - requirement: dat.open\n"
	for text, want := range map[string]string{
		"waivers: []\n":                        `w:1: the file must start with "format: 1"`,
		"format: 2\nnovelty: 1\n":              "w:1: this rdmacheck reads waivers of format 1, not 2",
		head:                                   "w:3: this waiver needs a reason",
		head + "    reason: ' '\n":             "w:4: this waiver needs a reason",
		head + "    raeson: a\n":               `w:4: unknown key "raeson"; did you mean "reason"?`,
		head + "    reason: a\n    subject:\n": "w:5: subject is empty",
		head + "    reason: a\n    observed:\n      advertised:\n":                "w:6: advertised is empty",
		head + "    reason: a\n    node: n[2-\n":                                  "w:5: node: ",
		head + "    reason: a\n  - reason: b\n":                                   "w:5: this waiver names no requirement",
		head + "    reason: a\n  - {requirement: dat.opne, reason: b}\n":          `w:5: no requirement is called "dat.opne"; did you mean "dat.open"?`,
		head + "    reason: a\n  - {requirement: machine.available, reason: b}\n": "w:5: machine.available is only ever an error",
	} {
		_, err := waiver.Parse("w", []byte(text), catalogue)
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(want)))
	}
}

func TestHostlistsAreBounded(t *testing.T) {
	text := "format: 1\nwaivers:\n" + strings.Repeat("  - {requirement: dat.open, node: 'n[1-100000]', reason: a}\n", 1000)
	_, err := waiver.Parse("w", []byte(text), catalogue)
	NewWithT(t).Expect(err).To(MatchError(HavePrefix("w:13: the file's hostlists name more than")))
}

func TestPatterns(t *testing.T) {
	g := NewWithT(t)
	for pattern, text := range map[waiver.Pattern]string{"*": "", "a*c*": "a/b/c", "ssh:n[1-2]": "ssh:n[1-2]", `a\*`: "a*", "*aa": "aaa"} {
		g.Expect(pattern.Match(text)).To(BeTrue(), string(pattern))
	}
	for pattern, text := range map[waiver.Pattern]string{"a": "ab", "ab*bc": "abc", "n[1-2]": "n1", `a\*`: "ab", "": "a"} {
		g.Expect(pattern.Match(text)).To(BeFalse(), string(pattern))
	}
}

// waiveByDraft drafts waivers from a report and applies them to it.
func waiveByDraft(g Gomega, r *report.Report) {
	var draft bytes.Buffer
	g.Expect(waiver.Draft(&draft, r, "old")).To(Succeed())
	waivers, err := waiver.Parse("draft", draft.Bytes(), catalogue)
	g.Expect(err).NotTo(HaveOccurred(), draft.String())
	waiver.Apply(r, waivers)
}

func TestADraftCoversTheFailuresAndNothingElse(t *testing.T) {
	g := NewWithT(t)
	listed := rt.Result(open, "*", fail, rt.On("c"))
	listed.Observed = verdict.Observed{"components": []any{"a", "b"}, "firmware": "1.10", "bytes": 1e9, "none": nil}
	r := rt.Report(
		rt.Result(open, "x", fail, rt.On("a")), rt.Result(open, "y", pass, rt.On("a")),
		rt.Result(open, "x", pass, rt.On("b")), rt.Result(open, "y", fail, rt.On("b")),
		listed, rt.Result(open, "x", verdict.Error, rt.On("c")),
		cma(56, rt.Node("n1")), cma(64, rt.Node("n2")), cma(56, rt.Node("n3")),
	)
	var unfinished bytes.Buffer
	g.Expect(waiver.Draft(&unfinished, r, "")).To(Succeed())
	_, err := waiver.Parse("draft", unfinished.Bytes(), catalogue)
	g.Expect(err).To(MatchError(ContainSubstring("needs a reason")))

	waiveByDraft(g, r)
	g.Expect(statusesOf(r)).To(HaveExactElements(known, pass, pass, known, known, verdict.Error, known, pass, known))
}

func FuzzDraft(f *testing.F) {
	for _, seed := range []string{rt.Hostile, "", "null", "<<", `a\*\`, " a: #b ", "0x10"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g := NewWithT(t)
		text = string([]rune(text)) // As valid as any text in report.json.
		result := rt.Result(open, text, fail, rt.On(text), rt.In(text, 1), rt.Saying(text))
		result.Observed = verdict.Observed{text: text}
		r := rt.Report(result)
		waiveByDraft(g, r)
		g.Expect(statusesOf(r)).To(HaveExactElements(known))
	})
}

func FuzzParse(f *testing.F) {
	f.Add("format: 1\nwaivers:\n  - {requirement: dat.*, subject: [a, b*], node: 'n[1-3]', observed: {a: [1]}, versions: {b: 1}, reason: c}\n")
	f.Fuzz(func(t *testing.T, text string) {
		waivers, err := waiver.Parse("w", []byte(text), catalogue)
		if err != nil {
			return
		}
		r := rt.Report(rt.Result(open, "a", verdict.Error), cma(56))
		waiver.Apply(r, waivers)
		NewWithT(t).Expect(r.Results[0].Status).To(Equal(verdict.Error))
	})
}
