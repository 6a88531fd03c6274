package summary

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"rdmacheck/harness/report/plain"
)

// Screen is where a summary is shown.
type Screen struct {
	Columns, Rows int
	Colour        bool
	// Wrap breaks long lines between words. A log keeps them whole, for grep.
	Wrap bool
}

// Log is the screen assumed when output does not go to a terminal.
var Log = Screen{Columns: 120, Rows: 40}

// The bounds within which a terminal's own size is used.
const (
	fewestColumns, mostColumns = 60, 140
	fewestRows, mostRows       = 23, 60
)

// ScreenOf describes w. It follows the NO_COLOR convention.
func ScreenOf(w io.Writer) Screen {
	file, isFile := w.(*os.File)
	if !isFile {
		return Log
	}
	columns, rows, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return Log
	}
	screen := Log
	screen.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	if columns > 0 && rows > 0 {
		screen.Wrap = true
		screen.Columns = min(max(columns, fewestColumns), mostColumns)
		screen.Rows = min(max(rows-1, fewestRows), mostRows) // One row is for the prompt.
	}
	return screen
}

type colour string

const (
	red     colour = "1;31"
	green   colour = "1;32"
	yellow  colour = "1;33"
	magenta colour = "1;35"
	bold    colour = "1"
	faint   colour = "2"
)

// indent lines up with the text after a tag such as "FAIL   ".
const indent = "       "

// line is a head of our own words, then text that may come from anywhere and is
// escaped on its way out.
type line struct {
	head   string
	colour colour // of the head
	text   string
	most   int  // characters of text to keep, if not zero
	whole  bool // a command to copy, which must not be wrapped
}

// rows breaks a line's text as the screen would show it.
func (s Screen) rows(l line) []string {
	text := plain.Line(l.text)
	if l.most > 0 {
		text = plain.Shorten(text, l.most)
	}
	if !s.Wrap || l.whole {
		return []string{text}
	}
	var rows []string
	width := s.Columns - len(l.head)
	rest := []rune(text)
	for len(rest) > width {
		cut := width
		for cut > 0 && rest[cut] != ' ' {
			cut--
		}
		if cut == 0 {
			rows, rest = append(rows, string(rest[:width])), rest[width:]
		} else {
			rows, rest = append(rows, string(rest[:cut])), rest[cut+1:]
		}
	}
	return append(rows, string(rest))
}

func (s Screen) height(lines []line) int {
	height := 0
	for _, l := range lines {
		for _, row := range s.rows(l) {
			height += 1 + max(len(l.head)+utf8.RuneCountInString(row)-1, 0)/s.Columns
		}
	}
	return height
}

func (s Screen) print(w io.Writer, lines []line) error {
	var out strings.Builder
	for _, l := range lines {
		if s.Colour && l.colour != "" {
			out.WriteString("\x1b[" + string(l.colour) + "m" + l.head + "\x1b[0m")
		} else {
			out.WriteString(l.head)
		}
		out.WriteString(strings.Join(s.rows(l), "\n"+strings.Repeat(" ", len(l.head))))
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, out.String())
	return err
}
