package lint

import (
	"bufio"
	"fmt"
	"io"
	"strconv"
	"strings"

	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/requirement"
)

const (
	// maxShown is the number of characters of a line that a finding shows.
	maxShown = 500
	// maxListed is the number of entries that the summary names in each group.
	maxListed = 20
	indent    = "    "
)

// WriteText prints the findings as a compiler would, and then a summary.
// machine describes the site's hardware, if it has any.
func (r *Report) WriteText(w io.Writer, file, machine string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	file = plain.Line(file)
	for i := range r.Findings {
		r.Findings[i].write(out, file)
	}
	if r.Usability != nil && r.Entries > 0 {
		r.Usability.write(out, machine)
	}
	r.writeSummary(out, file)
	return out.Flush()
}

// WriteText lists the repairs, and prints in full the findings that remain.
// The former have the line numbers of the old file, the latter of the new.
func (r Repair) WriteText(w io.Writer, file string) error {
	out := bufio.NewWriterSize(w, 64<<10)
	file = plain.Line(file)
	for i := range r.Repaired {
		r.Repaired[i].writeHeadline(out, file, "repaired")
	}
	remaining := r.Remaining.Findings
	if len(remaining) > 0 && len(r.Repaired) > 0 {
		writeLine(out)
	}
	for i := range remaining {
		remaining[i].write(out, file)
	}
	summary := file + ": repaired " + plain.Count(len(r.Repaired), "mistake")
	if len(remaining) > 0 {
		summary += fmt.Sprintf("; could not repair %d, for want of one right answer", len(remaining))
	}
	writeLine(out, summary, ".")
	return out.Flush()
}

func (f *Finding) writeHeadline(out *bufio.Writer, file, label string) {
	writeLine(out, file, ":", strconv.Itoa(f.Line), ":", strconv.Itoa(f.Column), ": ", label, ": ", shown(f.Problem), " [", f.Requirement.ID, "]")
}

func (f *Finding) write(out *bufio.Writer, file string) {
	severity := "error"
	if f.Requirement.Level != requirement.Must {
		severity = "warning"
	}
	f.writeHeadline(out, file, severity)
	for i, line := range f.Source {
		writeLine(out, indent, shown(line))
		if f.FirstLine+i == f.Line && f.Column <= maxShown {
			writeLine(out, indent, strings.Repeat(" ", widthBefore(line, f.Column)), "^")
		}
	}
	writeLine(out, "  ", shown(f.Effect), ".")
	switch {
	case strings.TrimSpace(f.Corrected) != "":
		writeLine(out, "  ", f.advice(), ":")
		for line := range strings.SplitSeq(f.Corrected, "\n") {
			writeLine(out, indent, shown(line))
		}
	case f.Repairable:
		writeLine(out, "  Leave the line empty.")
	default:
		writeLine(out, "  ", f.Requirement.Remedy)
	}
	writeLine(out)
}

// writeLine leaves errors to Flush, which reports the first.
func writeLine(out *bufio.Writer, parts ...string) {
	for _, part := range parts {
		_, _ = out.WriteString(part)
	}
	_ = out.WriteByte('\n')
}

// shown makes text from the file safe for a terminal, and its invisible
// characters visible.
func shown(text string) string {
	if len(text) > maxShown {
		text = plain.Shorten(text[:min(len(text), 8*maxShown)], maxShown)
	}
	return plain.Line(strings.ReplaceAll(text, "\t", " "))
}

// widthBefore is the width of the shown form of a line, up to a column.
func widthBefore(line string, column int) int {
	for offset := range line {
		if column--; column == 0 {
			line = line[:offset]
			break
		}
	}
	width := 0
	for range shown(line) {
		width++
	}
	return width
}

func (u *Usability) write(out *bufio.Writer, machine string) {
	writeLine(out, "On ", plain.Line(machine), ":")
	usable := "none"
	if len(u.Usable) > 0 {
		usable = strings.Join(u.Usable[:min(len(u.Usable), maxListed)], ", ")
	}
	if len(u.Usable) > maxListed {
		usable += fmt.Sprintf(" and %d more", len(u.Usable)-maxListed)
	}
	writeLine(out, "  can work: ", plain.Line(usable))
	for _, each := range u.Hindered[:min(len(u.Hindered), maxListed)] {
		writeLine(out, "  cannot work: ", shown(each.Name), " (", shown(each.Reason), ")")
	}
	if len(u.Hindered) > maxListed {
		writeLine(out, "  cannot work: ", strconv.Itoa(len(u.Hindered)-maxListed), " more")
	}
	if u.Absent > 0 {
		writeLine(out, "  for absent hardware, which is no fault: ", countEntries(u.Absent))
	}
	if u.Undetermined > 0 {
		writeLine(out, "  not known without opening them: ", countEntries(u.Undetermined))
	}
	if u.FirstUsable {
		writeLine(out, "  The first entry, ", shown(u.First), ", can work.")
	} else if u.First != "" {
		writeLine(out, "  The first entry, ", shown(u.First), ", is not among those that can work.")
	}
	writeLine(out)
}

func (r *Report) writeSummary(out *bufio.Writer, file string) {
	var errors, repairable int
	for i := range r.Findings {
		if r.Findings[i].Requirement.Level == requirement.Must {
			errors++
		}
		if r.Findings[i].Repairable {
			repairable++
		}
	}
	writeLine(out, fmt.Sprintf("%s: %s, of which libdat2 registers %d; %s, %s.",
		file, countEntries(r.Entries), r.Registered, plain.Count(errors, "error"), plain.Count(len(r.Findings)-errors, "warning")))
	if repairable > 0 {
		writeLine(out, fmt.Sprintf("`rdmacheck datconf fix` repairs %d of them.", repairable))
	}
	if r.withoutUDAPL && r.Entries > 0 {
		writeLine(out, "The stack has no uDAPL, so missing libraries were not counted as faults.")
	}
}
