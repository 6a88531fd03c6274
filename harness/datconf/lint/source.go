package lint

import (
	"slices"
	"strings"

	"rdmacheck/harness/datconf"
)

// source is a file split into the lines that its author sees.
type source struct {
	lines []string // without their newlines, with any carriage returns
	// onlyCR means that bare carriage returns end the lines, so libdat2 sees one.
	onlyCR bool
}

func split(content string) source {
	body := strings.TrimRight(content, "\r\n")
	if strings.Contains(body, "\r") && !strings.Contains(body, "\n") {
		// A stray carriage return does not leave a whole entry on either side.
		// Where libdat2's one line corrupts the heap, that is the thing to report.
		lines := strings.Split(strings.TrimRight(content, "\n"), "\r")
		if slices.ContainsFunc(lines, isWellFormed) && datconf.Parse([]byte(content)).Aftermath != datconf.CorruptsHeap {
			return source{lines: lines, onlyCR: true}
		}
	}
	return source{lines: strings.Split(content, "\n")}
}

// text returns a line without its line end.
func (s source) text(index int) string {
	return strings.TrimRight(s.lines[index], "\r")
}
