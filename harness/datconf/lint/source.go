package lint

import "strings"

// source is a file split into the lines that its author sees.
type source struct {
	lines []string // without their newlines, with any carriage returns
	// onlyCR means that bare carriage returns end the lines, so libdat2 sees one.
	onlyCR bool
}

func split(content string) source {
	body := strings.TrimRight(content, "\r\n")
	if strings.Contains(body, "\r") && !strings.Contains(body, "\n") {
		return source{lines: strings.Split(strings.TrimSuffix(content, "\n"), "\r"), onlyCR: true}
	}
	return source{lines: strings.Split(content, "\n")}
}

// text returns a line without its line end.
func (s source) text(index int) string {
	return strings.TrimRight(s.lines[index], "\r")
}
