package lint

import (
	"rdmacheck/harness/datconf"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/verdict"
)

// trial is one entry, as its author meant it, before the rules.
type trial struct {
	*linter
	datconf.Entry
	placement datconf.Placement

	statement statement
	text      string
	faults    []fault
}

// fault is a rule's objection to one field.
type fault struct {
	broken    *requirement.Requirement
	field     datconf.Field
	problem   string
	effect    string
	corrected *datconf.Entry
	certain   bool
	observed  verdict.Observed
}

// judgeEntry applies the rules to the entry on a well-formed line, and returns
// the line with every certain correction made.
func (l *linter) judgeEntry(s statement, text string, registered bool) string {
	l.Entries++
	l.tokens = datconf.Tokenize(l.tokens, text)
	t := trial{linter: l, Entry: datconf.ReadLine(l.tokens).Entry, statement: s, text: text}
	t.Line = s.first + 1
	t.placement = l.site.Place(t.Entry)

	t.judgeLibrary()
	t.judgeVersion()
	t.judgeThreadSafety()
	t.judgeParams()
	t.judgeName()
	t.judgeUniqueness()
	if l.site.Hardware != nil {
		t.judgeHardware(registered)
	}
	return t.report()
}

func (t *trial) fail(f fault) {
	t.faults = append(t.faults, f)
}

func (t *trial) pass(held *requirement.Requirement) {
	t.unfaulted.pass(held, t.Name, t.Line)
}

func (t *trial) skip(unjudged *requirement.Requirement, reason string) {
	t.unfaulted.skip(unjudged, t.Name, t.Line, reason)
}

// report turns the faults into findings. The line that each shows has the
// certain corrections of the others too, so that any of them can be pasted.
func (t *trial) report() (repaired string) {
	repaired = t.text
	for _, f := range t.faults {
		if f.certain {
			repaired = rewrite(repaired, f.field, f.corrected)
		}
	}
	for _, f := range t.faults {
		finding := t.findingAt(f.broken, f.field)
		finding.Problem, finding.Effect, finding.Observed = f.problem, f.effect, f.observed
		if finding.Repairable = f.certain; f.certain {
			finding.Corrected = repaired
		} else if f.corrected != nil {
			finding.Corrected = rewrite(repaired, f.field, f.corrected)
		}
		t.add(finding)
	}
	return repaired
}

func (t *trial) findingAt(broken *requirement.Requirement, field datconf.Field) Finding {
	at := position{line: t.statement.first}
	if field != datconf.FieldName {
		at = t.statement.find(t.file, t.text, t.tokens[field].Start)
	}
	return t.newFinding(broken, t.statement, t.Name, at)
}

// rewrite takes one field from an entry and keeps the rest of the line as it is.
func rewrite(line string, field datconf.Field, from *datconf.Entry) string {
	var buffer [datconf.FieldCount]datconf.Token
	return replaceToken(line, datconf.Tokenize(buffer[:0], line)[field], from.Field(field))
}
