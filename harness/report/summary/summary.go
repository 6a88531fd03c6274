// Package summary prints a report for the terminal: what is wrong and how to
// mend it first, the verdict last, and all of it on one screen.
package summary

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
)

// Options shape a summary.
type Options struct {
	Screen Screen
	// Verbose lifts the limit on length.
	Verbose bool
	// Page is the path of index.html, if it was written.
	Page string
	// Notes are sentences to print before the verdict.
	Notes []string
}

// Write prints the summary.
func Write(w io.Writer, d *digest.Digest, options Options) error {
	s := summary{Digest: d, Options: options}
	closing := s.closing()
	room := s.Screen.Rows - s.Screen.height(closing)
	if s.Verbose {
		room = math.MaxInt32
	}
	// fit gives a section up to most rows, and a blank line after it.
	fit := func(section func(rows int) []line, most int) []line {
		if s.Verbose {
			most = room
		}
		lines := section(min(most, room-1))
		if len(lines) == 0 {
			return nil
		}
		room -= s.Screen.height(lines) + 1
		return append(lines, line{})
	}

	// The short sections take their rows first, and fewer when there is much to report.
	s.findings = d.Findings()
	short, forWaivers := 5, room/3
	if len(s.findings) > room/10 {
		short = max(room/12, 1)
		forWaivers = short
	}
	unmet := fit(s.unmet, 6)
	fleets := fit(s.fleets, room/3)
	waived := fit(s.waived, forWaivers)
	notApplicable := fit(s.notApplicable, short)
	machines := fit(s.machines, short)
	problems := fit(s.problems, room-s.Screen.height(s.tables(room/5))-2)
	tables := fit(s.tables, room)
	passes := fit(s.passes, room)
	return s.Screen.print(w, slices.Concat(fleets, problems, unmet, waived, passes, notApplicable, tables, machines, closing))
}

type summary struct {
	*digest.Digest
	Options
	findings []*digest.Finding
}

func (s summary) closing() []line {
	var lines []line
	for _, sentence := range slices.Concat(s.Notes, s.Advice(), s.Caveats()) {
		lines = append(lines, line{text: sentence})
	}
	if s.Page != "" {
		lines = append(lines, line{head: "Report: ", text: s.Page})
	}
	colours := map[report.ExitStatus]colour{report.ExitPassed: green, report.ExitFailed: red, report.ExitUntested: yellow}
	return append(lines, line{
		head: s.Verdict() + ": ", colour: colours[s.Exit],
		text: s.Counts.String() + "." + s.circumstances(),
	})
}

func (s summary) circumstances() string {
	var parts []string
	if name := s.Report.Stack.Name; name != "" {
		parts = append(parts, "stack "+name)
	}
	if s.Report.Seconds > 0 {
		parts = append(parts, fmt.Sprintf("%.1f s", s.Report.Seconds))
	}
	if parts == nil {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// clip keeps the lines that fit, and spends the last row on counting the rest.
func (s summary) clip(lines []line, rows int) []line {
	if s.Screen.height(lines) <= rows {
		return lines
	}
	kept, used := 0, 1
	for ; used+s.Screen.height(lines[kept:kept+1]) <= rows; kept++ {
		used += s.Screen.height(lines[kept : kept+1])
	}
	if kept == 0 {
		return nil
	}
	return append(lines[:kept:kept], line{head: indent, text: fmt.Sprintf("... %d more with --verbose", len(lines)-kept)})
}

// brief cuts a line down to one row, unless the summary is verbose.
func (s summary) brief(l line) line {
	if !s.Verbose {
		l.most = s.Screen.Columns - len(l.head)
	}
	return l
}
