// Package lint finds, explains and repairs the mistakes in a dat.conf.
//
// It reads each line twice: as libdat2 does, to tell what will happen, and as
// its author meant it, to correct it and to judge the entry behind the damage.
package lint

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// Finding is one mistake.
type Finding struct {
	Requirement *requirement.Requirement
	Name        string   // the ia_name as it was meant; empty if the line is no entry
	Line        int      // counted from 1
	Column      int      // in characters, counted from 1
	FirstLine   int      // the number of Source[0]
	Source      []string // the entry as it stands in the file
	Problem     string   // a sentence without a full stop
	Effect      string   // what libdat2 or the provider does as a result
	Corrected   string   // what to write instead; empty if there is no telling
	Repairable  bool     // Corrected is the one right answer, and Fix applies it
	Observed    verdict.Observed
}

// Report is all that Lint found out about one file.
type Report struct {
	Findings   []Finding // in the order of the file
	Entries    int       // those that the author wrote
	Registered int       // those that libdat2 registers
	// Usability is nil unless the site has hardware.
	Usability *Usability

	unfaulted *tally
	file      source
	edits     []edit

	dropCarriageReturns bool
	withoutUDAPL        bool
}

// Failed reports whether a MUST was broken.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Requirement.Level == requirement.Must })
}

// usualEntryLength helps to size tables at the start.
const usualEntryLength = 80

// linter is the state of one pass over a file.
type linter struct {
	*Report
	site datconf.Site

	tokens    []datconf.Token // a buffer
	stoppedAt int             // the line that libdat2 does not get past, or 0
	lineEnds  lineEndDamage
	winners   map[datconf.Key]winningEntry
	symptoms  map[symptom]verdict.Observed
	first     *firstEntry
}

// Lint judges a file against the site's stack and, if it has any, its hardware.
func Lint(content []byte, site datconf.Site) *Report {
	file := split(string(content))
	l := linter{
		Report:   &Report{file: file, unfaulted: newTally(len(file.lines)), withoutUDAPL: !site.Libraries.HasUDAPL()},
		site:     site,
		symptoms: map[symptom]verdict.Observed{},
		winners:  make(map[datconf.Key]winningEntry, len(content)/usualEntryLength),
	}
	if site.Hardware != nil {
		l.Usability = &Usability{}
	}
	statements := statementReader{file: file}
	for statements.more() {
		l.judge(statements.next())
	}
	if file.onlyCR {
		l.Registered = len(datconf.Parse(content).Entries)
	}
	l.judgeLineEnds()
	l.judgeFirstEntry()
	slices.SortStableFunc(l.Findings, func(a, b Finding) int { return cmp.Compare(a.FirstLine, b.FirstLine) })
	return l.Report
}

// judge applies every rule to one statement, and notes how to repair it.
func (l *linter) judge(s statement) {
	actual := l.follow(s)
	syntax := len(l.Findings)
	l.judgeSyntax(s, actual)

	if s.isEntry && s.understood() {
		var repaired []string
		for text := range strings.SplitSeq(s.text, "\n") {
			repaired = append(repaired, l.judgeEntry(s, text, actual.registered && len(s.flaws) == 0))
		}
		s.text = strings.Join(repaired, "\n")
		if len(s.flaws) > 0 {
			l.Findings[syntax].Corrected = s.text
		}
	} else if s.isEntry {
		l.Entries++
	}
	if (s.isEntry || s.understood()) && (s.first != s.last || s.text != l.file.text(s.first)) {
		l.edits = append(l.edits, edit{first: s.first, last: s.last, text: s.text})
	}
}

// add doubles the room for findings, which append would enlarge by quarters.
func (l *linter) add(finding Finding) {
	if len(l.Findings) == cap(l.Findings) {
		l.Findings = slices.Grow(l.Findings, len(l.Findings))
	}
	l.Findings = append(l.Findings, finding)
}

// position is a place in the file: the index of a line and a byte offset in it.
type position struct {
	line, offset int
}

// newFinding points at a position within a statement.
func (l *linter) newFinding(broken *requirement.Requirement, s statement, name string, at position) Finding {
	line := l.file.lines[at.line]
	return Finding{
		Requirement: broken,
		Name:        name,
		Line:        at.line + 1,
		Column:      utf8.RuneCountInString(line[:min(at.offset, len(line))]) + 1,
		FirstLine:   s.first + 1,
		Source:      l.file.lines[s.first : s.last+1],
	}
}
