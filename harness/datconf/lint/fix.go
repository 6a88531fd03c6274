package lint

import (
	"strings"

	"rdmacheck/harness/datconf"
)

// edit replaces the lines from first to last, which are indexes.
type edit struct {
	first, last int
	text        string
}

// maxPasses is ample: a repair can uncover another, as when a library's name in
// the right case shows which parameters it takes, but such chains are short.
const maxPasses = 8

// Repair is the result of Fix.
type Repair struct {
	Content  []byte
	Repaired []Finding
	// Remaining is the report on Content.
	Remaining *Report
}

// Fix repairs the findings that have one right answer, and keeps every other
// line as it is. Only a change of line ends touches the whole file.
func Fix(content []byte, site datconf.Site) Repair {
	repair := Repair{Content: content, Remaining: Lint(content, site)}
	for range maxPasses {
		report := repair.Remaining
		if len(report.edits) == 0 && !report.dropCarriageReturns {
			break
		}
		for _, finding := range report.Findings {
			if finding.Repairable {
				repair.Repaired = append(repair.Repaired, finding)
			}
		}
		repair.Content = report.edited()
		repair.Remaining = Lint(repair.Content, site)
	}
	return repair
}

func (r *Report) edited() []byte {
	lines := make([]string, 0, len(r.file.lines))
	edits := r.edits
	for index := 0; index < len(r.file.lines); index++ {
		switch {
		case len(edits) > 0 && edits[0].first == index:
			lines = append(lines, edits[0].text)
			index, edits = edits[0].last, edits[1:]
		case r.dropCarriageReturns:
			lines = append(lines, r.file.text(index))
		default:
			lines = append(lines, r.file.lines[index])
		}
	}
	return []byte(strings.Join(lines, "\n"))
}
