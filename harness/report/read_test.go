package report_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/reporttest"
)

func encode(g Gomega, r *report.Report) string {
	var encoded strings.Builder
	g.Expect(r.WriteJSON(&encoded)).To(Succeed())
	return encoded.String()
}

func readText(t *testing.T, text string) (*report.Report, error) {
	t.Helper()
	dir := t.TempDir()
	NewWithT(t).Expect(os.WriteFile(filepath.Join(dir, report.FileName), []byte(text), 0o600)).To(Succeed())
	return report.Read(dir)
}

func TestAReportSurvivesTheTrip(t *testing.T) {
	hostile, _ := reporttest.HostileReport()
	for name, r := range map[string]*report.Report{"hostile": hostile, "empty": reporttest.Report(), "one result a line": reporttest.Fleet(401)} {
		g := NewWithT(t)
		written := encode(g, r)
		loaded, err := readText(t, "\ufeff"+strings.ReplaceAll(written, "\n", "\r\n"))
		g.Expect(err).NotTo(HaveOccurred(), name)
		g.Expect(encode(g, loaded) == written).To(BeTrue(), name)
	}
}

func TestFaultsInAReportNameTheirLine(t *testing.T) {
	const head = "{\"format\": 1,\n\"results\": [\n"
	for text, want := range map[string]string{
		"":                             ":1: the file is empty or cut short",
		head + `{"requirement": "a`:    ":3: the file is empty or cut short",
		"<testsuites/>":                ":1: not valid JSON",
		"[]":                           ":1: the file must be an object",
		`{"results": []}`:              `: not a report of rdmacheck: it lacks "format": 1`,
		`{"format": 1, "resutls": []}`: `: not a report of rdmacheck: it lacks "results"`,
		`{"format": 2, "results": 1}`:  ": the report has format 2",
		head + `{"line": "7"}]}`:       ":3: results/0/line must be a whole number",
		head + `{"requirement": "a", "level": "MUST", "stauts": "fail"}]}`: `:3: the result that ends here has "status" ""`,
		head + `{"requirement": "a", "level": "must", "status": "fail"}]}`: `:3: the result that ends here has "level" "must"`,
		head + `{"status": "fail", "status": "pass"}]}`:                    ":3: not valid JSON: duplicate",
		head + `{"observed": {"a": ` + strings.Repeat("[", 20_000):         ":3: not valid JSON: exceeded max depth",
	} {
		_, err := readText(t, text)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("report.json" + want)))
	}
}

func TestKeysOfLaterReleasesAreIgnored(t *testing.T) {
	g := NewWithT(t)
	loaded, err := readText(t, `{"format": 1, "new": 1, "results": [{"requirement": "a", "level": "MUST", "status": "fail", "new": {}}]}`)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(loaded.ExitStatus()).To(Equal(report.ExitFailed))
}

func FuzzDecode(f *testing.F) {
	hostile, _ := reporttest.HostileReport()
	var seed bytes.Buffer
	if err := hostile.WriteJSON(&seed); err != nil {
		f.Fatal(err)
	}
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		loaded, err := report.NewReader().Decode(bytes.NewReader(data))
		if err != nil {
			return
		}
		g := NewWithT(t)
		again, err := report.NewReader().Decode(strings.NewReader(encode(g, loaded)))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(again.ExitStatus()).To(Equal(loaded.ExitStatus()))
	})
}
