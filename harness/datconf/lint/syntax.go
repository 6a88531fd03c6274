package lint

import (
	"fmt"
	"strings"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// outcome is what libdat2 really does with the lines of a statement.
type outcome struct {
	datconf.Reading
	registered bool
	unread     bool // libdat2 has stopped before it
}

// follow reads a statement's lines as libdat2 does, line ends and all.
func (l *linter) follow(s statement) outcome {
	actual := outcome{unread: l.stoppedAt != 0}
	for index := s.first; index <= s.last; index++ {
		line := l.file.lines[index]
		l.tokens = datconf.Tokenize(l.tokens, line)
		reading := datconf.ReadLine(l.tokens)
		if index == s.first {
			actual.Reading = reading
		}
		actual.Aftermath = max(actual.Aftermath, reading.Aftermath)

		hasCR := len(l.tokens) > 0 && l.tokens[len(l.tokens)-1].End > len(l.file.text(index))
		if l.file.onlyCR || hasCR && reading.Fate != datconf.Registered {
			l.lineEnds.note(s, index)
		} else if reading.Fate == datconf.Registered && l.stoppedAt == 0 {
			l.Registered++
			actual.registered = true
		}
		if reading.Aftermath != datconf.Continues && l.stoppedAt == 0 {
			l.stoppedAt = index + 1
		}
	}
	return actual
}

func (l *linter) judgeSyntax(s statement, actual outcome) {
	if len(s.flaws) == 0 {
		switch {
		case !s.isEntry:
		case actual.registered:
			l.unfaulted.pass(&Syntax, s.name, s.first+1)
		case actual.unread:
			l.unfaulted.skip(&Syntax, s.name, s.first+1, fmt.Sprintf("libdat2 does not get past line %d", l.stoppedAt))
		default:
			l.unfaulted.skip(&Syntax, s.name, s.first+1, "the entry is sound, and lost to the file's line ends")
		}
		return
	}

	problems := make([]string, len(s.flaws))
	for i, each := range s.flaws {
		problems[i] = each.problem
	}
	finding := l.newFinding(&Syntax, s, s.name, s.flaws[0].at)
	finding.Problem = strings.Join(problems, "; also, ")
	var fate string
	fate, finding.Effect = actual.describe(s)
	finding.Observed = l.observe(symptom{s.flaws[0].cause, fate})
	finding.Corrected = s.flaws[len(s.flaws)-1].guess
	if finding.Repairable = s.understood(); finding.Repairable {
		finding.Corrected = s.text
	}
	l.add(finding)
}

// symptom is what a syntax finding observes.
type symptom struct {
	cause, fate string
}

// observe lets findings share their facts, which would otherwise be most of
// the memory that a large, damaged file takes.
func (l *linter) observe(seen symptom) verdict.Observed {
	if l.symptoms[seen] == nil {
		l.symptoms[seen] = verdict.Observed{"cause": seen.cause, "libdat2": seen.fate}
	}
	return l.symptoms[seen]
}

// describe returns a stable word and a sentence for what libdat2 does.
func (o outcome) describe(s statement) (word, sentence string) {
	switch {
	case o.Aftermath == datconf.CorruptsHeap:
		return "corrupts-heap", "libdat2 copies the rest of the file over its heap: later entries are lost, and the program may crash"
	case o.Aftermath == datconf.Stops:
		return "stops", "libdat2 drops the line and ignores the rest of the file"
	case o.Aftermath == datconf.MayStop:
		return "unpredictable", "libdat2 reads past the end of a field, drops the line, and may ignore the rest of the file"
	case o.Fate == datconf.Unpredictable:
		return "unpredictable", "libdat2 reads past the end of the field, so stale memory decides whether the entry registers"
	case o.Fate == datconf.Registered:
		return "misreads", fmt.Sprintf("libdat2 registers the name %+q with the library %+q and the parameters %+q",
			o.Entry.Name, excerpt(o.Entry.Library), excerpt(o.Entry.Params))
	case o.Fate == datconf.Skipped:
		return "skips", "libdat2 leaves the entry out without a word"
	case s.isEntry:
		return "drops", "libdat2 drops the entry"
	default:
		return "drops", "libdat2 takes the line for a corrupt entry, and says so on the program's standard output"
	}
}

// lineEndDamage gathers the lines that carriage returns spoil, since together
// they are one mistake.
type lineEndDamage struct {
	found   bool
	example statement // the first entry, or else the first line
	line    int
	entries int
}

func (d *lineEndDamage) note(s statement, line int) {
	if !d.found || s.isEntry && !d.example.isEntry {
		d.found, d.example, d.line = true, s, line
	}
	if s.isEntry && line == s.last {
		d.entries++
	}
}

func (l *linter) judgeLineEnds() {
	damage := l.lineEnds
	if !damage.found {
		return
	}
	finding := l.newFinding(&Syntax, damage.example, damage.example.name, position{damage.line, len(l.file.text(damage.line))})
	finding.Problem = "the lines end in CRLF, as on Windows"
	finding.Effect = "libdat2 takes each carriage return for one more field, and drops " + countEntries(damage.entries)
	finding.Observed = verdict.Observed{"cause": "crlf", "libdat2": "drops", "entries": damage.entries}
	if l.file.onlyCR {
		finding.Problem = "the lines end in a carriage return alone"
		finding.Effect = "libdat2 takes the whole file for one line"
		finding.Observed["cause"] = "cr"
	}
	finding.Corrected, finding.Repairable = damage.example.text, true
	l.add(finding)
	l.dropCarriageReturns = true
}

func countEntries(count int) string {
	return strings.Replace(plain.Count(count, "entry"), "entrys", "entries", 1)
}
