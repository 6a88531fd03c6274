package lint_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/verdict"
)

const (
	head  = "ia u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0"
	sound = head + ` "ib0 0" ""`
	// later has a mistake of its own, to show that it is still judged.
	later = `later u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "mthca0 1" ""`
)

func changed(from, to string) string { return strings.Replace(sound, from, to, 1) }

func TestOneSyntaxMistakeGivesOneFinding(t *testing.T) {
	site := datconftest.Site(t, nil)
	for name, c := range map[string]struct {
		text, cause, libdat2 string
		column               int
		fixed                string // empty if Fix must leave it alone
	}{
		"byte-order mark":        {"\ufeff" + sound, "byte-order-mark", "misreads", 1, sound},
		"mark before a comment":  {"\ufeff# DAT", "byte-order-mark", "drops", 1, "# DAT"},
		"curly quotes":           {curl(sound), "curly-quotes", "drops", 56, sound},
		"curly, with a comment":  {curl(sound) + " # “kept”", "curly-quotes", "drops", 56, sound + " # “kept”"},
		"Windows-1252 quotes":    {head + " \x93ib0 0\x94 \x93\x94", "curly-quotes", "drops", 56, sound},
		"HTML entities":          {strings.ReplaceAll(sound, `"`, "&quot;"), "html", "drops", 56, sound},
		"non-breaking spaces":    {strings.ReplaceAll(sound, " ", "\u00a0"), "odd-space", "corrupts-heap", 3, sound},
		"one inside the quotes":  {changed("ib0 0", "ib0\u00a00"), "odd-space", "misreads", 60, sound},
		"zero-width space":       {changed("ia", "i\u200ba"), "invisible-character", "misreads", 2, sound},
		"non-breaking hyphen":    {changed("ia", "i\u2011a"), "odd-dash", "misreads", 2, changed("ia", "i-a")},
		"quoted in mail":         {"> > " + sound, "mail-quoting", "drops", 1, sound},
		"wrapped":                {changed(" libdaplofa", "\nlibdaplofa"), "wrapped", "drops", 30, sound},
		"wrapped before quotes":  {changed(` ""`, "\n\"\""), "wrapped", "drops", 63, sound},
		"wrapped inside quotes":  {changed("ib0 0", "ib0\n0"), "wrapped", "drops", 60, sound},
		"wrapped after the name": {changed(" ", "\n"), "wrapped", "drops", 3, sound},
		"folded inside a word":   {changed("ib0", "ib\n0"), "wrapped", "drops", 59, sound},
		"continued":              {changed(" dapl.2.0", " \\\n    dapl.2.0"), "wrapped", "unpredictable", 47, sound},
		"upper-case version":     {changed("u2.0", "U2.0"), "letter-case", "drops", 4, sound},
		"upper-case keywords":    {changed("nonthreadsafe default", "NonThreadSafe DEFAULT"), "letter-case", "drops", 9, sound},
		"misspelt keyword":       {changed("default", "defualt"), "bad-field", "drops", 23, sound},
		"hyphenated keyword":     {changed("nonthreadsafe", "non-threadsafe"), "bad-field", "drops", 9, sound},
		"ambiguous keyword":      {changed("nonthreadsafe", "unthreadsafe"), "bad-field", "drops", 9, ""},
		"version without u":      {changed("u2.0", "2.0"), "bad-field", "drops", 4, sound},
		"version without a dot":  {changed("u2.0", "u2"), "bad-field", "unpredictable", 4, sound},
		"short provider version": {changed("dapl.2.0", "dapl2.0"), "bad-field", "unpredictable", 47, sound},
		"swapped keywords":       {changed("nonthreadsafe default", "default nonthreadsafe"), "field-order", "drops", 9, sound},
		"no name":                {changed("ia ", ""), "missing-field", "drops", 1, ""},
		"no version":             {changed("u2.0 ", ""), "missing-field", "drops", 4, sound},
		"no thread safety":       {changed("nonthreadsafe ", ""), "missing-field", "drops", 9, sound},
		"no default":             {changed("default ", ""), "missing-field", "drops", 23, sound},
		"no library":             {changed("libdaplofa.so.2 ", ""), "missing-field", "unpredictable", 31, ""},
		"no provider version":    {changed("dapl.2.0 ", ""), "missing-field", "unpredictable", 47, sound},
		"no parameters":          {changed(`"ib0 0" `, ""), "missing-field", "drops", 58, ""},
		"no last field":          {head + ` "ib0 0" # kept`, "missing-field", "drops", 63, sound + " # kept"},
		"half an entry":          {"ia u2.0 nonthreadsafe", "missing-field", "drops", 22, ""},
		"extra blank field":      {sound + ` ""`, "extra-field", "drops", 67, sound},
		"extra word":             {sound + " fast", "extra-field", "drops", 67, ""},
		"doubled keyword":        {changed("nonthreadsafe", "u2.0 nonthreadsafe"), "extra-field", "drops", 9, sound},
		"space in the name":      {changed("ia", "my ia"), "extra-field", "drops", 4, ""},
		"two on a line":          {sound + changed("ia", "ib"), "joined-entries", "drops", 66, sound + "\n" + changed("ia", "ib")},
		"lost closing quote":     {head + ` "ib0 0 ""`, "lost-quote", "corrupts-heap", 56, sound},
		"lost last quote":        {head + ` "ib0 0" "`, "lost-quote", "corrupts-heap", 56, sound},
		"lost opening quote":     {head + ` ib0 0" ""`, "lost-quote", "drops", 56, sound},
		"quote in a bad line":    {changed("u2.0", "x") + ` "open`, "bad-field", "stops", 4, ""},
		"no quotes":              {head + " ib0 0", "unquoted-params", "misreads", 56, sound},
		"single quotes":          {head + " 'ib0 0' ''", "unquoted-params", "drops", 56, sound},
		"nondefault":             {changed("default", "nondefault"), "nondefault", "skips", 23, ""},
		"kernel version":         {changed("u2.0", "k2.0"), "kernel-version", "skips", 4, ""},
		"long name":              {changed("ia", strings.Repeat("n", 256)), "long-name", "skips", 1, ""},
		"prose":                  {"> Here is my file:", "stray-text", "drops", 3, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			content := []byte(c.text + "\n" + later + "\n")
			findings := lint.Lint(content, site).Findings
			g.Expect(findings).To(HaveLen(2))
			g.Expect(findings[0].Requirement.ID).To(Equal("datconf.syntax"))
			g.Expect(findings[0].Observed).To(Equal(verdict.Observed{"cause": c.cause, "libdat2": c.libdat2}))
			g.Expect([]int{findings[0].Line, findings[0].Column}).To(Equal([]int{1, c.column}))
			g.Expect(findings[1].Name).To(Equal("later"))

			fixed := string(lint.Fix(content, site).Content)
			if c.fixed == "" {
				g.Expect(fixed).To(Equal(string(content)))
				return
			}
			g.Expect(findings[0].Corrected).To(Equal(c.fixed))
			g.Expect(fixed).To(Equal(c.fixed + "\n" + later + "\n"))
		})
	}
}

func TestOddButSoundFilesHaveNoFinding(t *testing.T) {
	site := datconftest.Site(t, nil)
	for _, text := range []string{
		sound,
		"\t " + strings.Replace(sound, " ", "\t \t", 6) + "  \n\n",
		sound + ` # it's "odd, and “curly”`,
		sound + "# hard against the quote",
		"# a comment from Windows\r\n" + sound + " # and another\r\n",
		changed("ia", `"two words"`),
		changed("ia", "café#1"),
		changed("ia", strings.Repeat("n", datconf.MaxNameLength)),
		changed(`""`, `"“x” \"y\""`),
	} {
		report := lint.Lint([]byte(text), site)
		NewWithT(t).Expect(report.Findings).To(BeEmpty(), "%q", text)
		NewWithT(t).Expect(report.Registered).To(Equal(1), "%q", text)
	}
}

func TestLineEndsAreOneMistake(t *testing.T) {
	site := datconftest.Site(t, nil)
	text := "# DAT\n\n" + sound + "\n" + changed("ia", "ib") + "\n"
	for cause, end := range map[string]string{"crlf": "\r\n", "cr": "\r"} {
		g := NewWithT(t)
		damaged := []byte(strings.ReplaceAll(text, "\n", end))
		report := lint.Lint(damaged, site)
		g.Expect(report.Findings).To(HaveLen(1))
		g.Expect(report.Findings[0].Line).To(Equal(3))
		g.Expect(report.Findings[0].Observed).To(Equal(verdict.Observed{"cause": cause, "libdat2": "drops", "entries": 2}))
		g.Expect(report.Registered).To(BeZero())
		g.Expect(statuses(report, lint.Syntax.ID)).NotTo(ContainElement(verdict.Pass))
		g.Expect(string(lint.Fix(damaged, site).Content)).To(Equal(text))
	}
}

func TestEntriesThatLibdat2NeverReadsDoNotPass(t *testing.T) {
	report := lint.Lint([]byte(`stray text "open`+"\n"+sound), datconftest.Site(t, nil))
	NewWithT(t).Expect(statuses(report, lint.Syntax.ID)).To(ConsistOf(verdict.Fail, verdict.NotApplicable))
}

func statuses(report *lint.Report, id string) (found []verdict.Status) {
	for _, result := range report.Results("dat.conf") {
		if result.Requirement == id {
			found = append(found, result.Status)
		}
	}
	return found
}

func TestADamagedEntryIsNeverTakenForTheEndOfAComment(t *testing.T) {
	site := datconftest.Site(t, nil)
	comment := "# " + strings.Repeat("word ", 14) + "\n"
	for damaged, fixed := range map[string]string{
		"and its end":           "# and its end",
		changed("u2.0", "2.0"):  sound,
		"ia u2.0 nonthreadsafe": "ia u2.0 nonthreadsafe",
	} {
		NewWithT(t).Expect(string(lint.Fix([]byte(comment+damaged), site).Content)).To(Equal(comment + fixed))
	}
}
