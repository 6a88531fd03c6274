// Package junit writes a report as the JUnit XML that CI systems show.
//
// The file has a failure or an error exactly when the exit status is not 0. So a
// failed SHOULD and a known failure appear as skipped, with their messages.
package junit

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// mostOutcomes bounds the text of a case on which every node failed in its own way.
const mostOutcomes = 50

type totals struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type document struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	totals
	Time   float64  `xml:"time,attr"`
	Suites []*suite `xml:"testsuite"`
}

type suite struct {
	Name string `xml:"name,attr"`
	totals
	Skipped    int        `xml:"skipped,attr"`
	Properties []property `xml:"properties>property"`
	Cases      []testCase `xml:"testcase"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type testCase struct {
	Name    string  `xml:"name,attr"`
	Class   string  `xml:"classname,attr"`
	Time    float64 `xml:"time,attr"`
	Failure *detail `xml:"failure"`
	Error   *detail `xml:"error"`
	Skipped *detail `xml:"skipped"`
	Output  string  `xml:"system-out,omitempty"`
}

type detail struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",cdata"`
}

// Write writes one suite for each machine, and one case for each check. The
// nodes of a fleet share a case, since CI systems cannot show half a million.
func Write(w io.Writer, d *digest.Digest) error {
	whole := document{Name: "rdmacheck", Time: d.Report.Seconds}
	suites := map[*digest.Machine]*suite{}
	for _, m := range d.Machines {
		suites[m] = newSuite(plain.Line(m.Name), d.Report, property{"fidelity", plain.Line(string(m.Fidelity))})
		whole.Suites = append(whole.Suites, suites[m])
	}
	taken := map[[2]string]int{}
	for _, check := range d.Checks {
		each := newCase(check)
		// Readers merge cases of one name, and a file may hold an entry twice.
		id := [2]string{each.Class, each.Name}
		if taken[id]++; taken[id] > 1 {
			each.Name += fmt.Sprintf(" #%d", taken[id])
		}
		suites[check.Machine].add(each)
	}
	if run := runSuite(d); run.Tests > 0 {
		whole.Suites = append(whole.Suites, run)
	}
	for _, each := range whole.Suites {
		whole.Tests += each.Tests
		whole.Failures += each.Failures
		whole.Errors += each.Errors
	}

	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	if err := encoder.Encode(whole); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

func newSuite(name string, r *report.Report, more ...property) *suite {
	properties := []property{{"stack", plain.Line(r.Stack.Name)}, {"rdmacheck", plain.Line(r.Rdmacheck)}}
	return &suite{Name: name, Properties: append(properties, more...)}
}

func (s *suite) add(each testCase) {
	s.Cases = append(s.Cases, each)
	s.Tests++
	switch {
	case each.Failure != nil:
		s.Failures++
	case each.Error != nil:
		s.Errors++
	case each.Skipped != nil:
		s.Skipped++
	}
}

// runSuite holds the reasons for exit status 3 that belong to no result.
func runSuite(d *digest.Digest) *suite {
	run := newSuite("rdmacheck", d.Report)
	add := func(name, message string) {
		run.add(testCase{Name: plain.Line(name), Class: "rdmacheck", Error: &detail{Message: plain.Line(message)}})
	}
	if d.Report.Interrupted {
		add("the run finishes", "the run was interrupted")
	}
	if d.NothingApplied() {
		add("something is tested", strings.Join(d.Advice(), " "))
	}
	for _, unmet := range d.Report.Unmet {
		add("--require "+unmet.Pattern+" on "+unmet.Machine, unmet.Reason)
	}
	return run
}

// newCase leaves line numbers out of the name, which CI follows from run to run.
func newCase(check *digest.Check) testCase {
	worst := check.Outcomes[0]
	result := worst.Sample()
	name := result.Requirement + " " + digest.SubjectLabel(verdict.Subject{Name: result.Name, Case: result.Case})
	if result.File != "" {
		name += " in " + result.File
	}
	each := testCase{Name: plain.Line(strings.TrimSpace(name)), Class: plain.Line(check.Machine.Label())}
	said := &detail{Message: plain.Line(result.Message), Text: describe(check)}
	switch worst.Grade {
	case digest.Failed, digest.UnexpectedPass:
		said.Type, each.Failure = string(result.Status), said
	case digest.Errored:
		said.Type, each.Error = string(result.Status), said
	case digest.Warned:
		said.Message, each.Skipped = "a SHOULD failed: "+said.Message, said
	case digest.KnownFail:
		said.Message, each.Skipped = "known failure: "+said.Message, said
	case digest.NotApplicable:
		each.Skipped = &detail{Message: "not applicable: " + said.Message}
	case digest.Passed:
		each.Output = said.Message
	}
	return each
}

func describe(check *digest.Check) string {
	var text strings.Builder
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", name, plain.Line(value))
		}
	}
	for i, outcome := range check.Outcomes {
		if outcome.Grade >= digest.Passed {
			break
		}
		if i == mostOutcomes {
			text.WriteString("report.json has the rest.\n")
			break
		}
		result := outcome.Sample()
		field("nodes", hostlist.Fold(outcome.Nodes()))
		field(string(result.Status), result.Message)
		for _, name := range slices.Sorted(maps.Keys(result.Observed)) {
			field("observed "+plain.Line(name), report.ValueText(result.Observed[name]))
		}
		if result.Waiver != nil {
			field("waiver", result.Waiver.Reason)
			field("bug", result.Waiver.Bug)
		}
		field("fix", result.Remedy)
		field("evidence", strings.Join(result.Evidence, " "))
		field("rerun", result.Rerun)
	}
	return text.String()
}
