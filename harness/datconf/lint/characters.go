package lint

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"rdmacheck/harness/datconf"
)

const byteOrderMark = '\ufeff'

// cleanLine undoes what editors, web pages and mail clients do to the
// characters of a line. It leaves the comment as it is.
func cleanLine(line string, index int) (string, []flaw) {
	var found statement
	if !isPlain(line) {
		cleaned, flaws := replaceLookalikes(line, index)
		// Inside a sound entry's quotes, a curly quote is just a character.
		if isWellFormed(cleaned) || !isSound(line) {
			line = cleaned
			found.note(flaws...)
		}
	}
	if strings.HasPrefix(line, ">") {
		line = strings.TrimLeft(line, "> \t")
		found.note(flaw{cause: "mail-quoting", problem: `the line starts with a mail client's ">"`, at: position{line: index}, certain: true})
	}
	return line, found.flaws
}

func isWellFormed(line string) bool {
	return datconf.ReadLine(datconf.Tokenize(nil, line)).WellFormed()
}

// isSound excludes a line that has eight fields only because curly quotes split one.
func isSound(line string) bool {
	tokens := datconf.Tokenize(nil, line)
	return datconf.ReadLine(tokens).WellFormed() && tokens[datconf.FieldParams].Quoted
}

func isPlain(line string) bool {
	for i := range len(line) {
		if c := line[i]; c > '~' || c < ' ' && c != '\t' || c == '&' {
			return false
		}
	}
	return true
}

func replaceLookalikes(line string, index int) (string, []flaw) {
	var (
		found    statement
		cleaned  strings.Builder
		inQuotes bool
		inName   = true
		previous = " "
	)
	for at := 0; at < len(line); {
		if line[at] == '#' && !inQuotes && strings.Contains(" \t\"", previous) {
			cleaned.WriteString(line[at:])
			break
		}
		character, size := decode(line[at:])
		plain := line[at : at+size]
		if lookalike := lookalikeOf(character, inName); lookalike != nil {
			plain = lookalike.plain
			if len(found.flaws) == 0 || found.flaws[len(found.flaws)-1].cause != lookalike.cause {
				found.note(flaw{cause: lookalike.cause, problem: lookalike.describe(character), at: position{index, at}, certain: true})
			}
		} else if entity, meant := cutEntity(line[at:]); entity != "" {
			plain, size = meant, len(entity)
			found.note(flaw{cause: "html", problem: "the line has " + entity + " from a web page's source", at: position{index, at}, certain: true})
		}
		cleaned.WriteString(plain)
		at += size
		if plain != "" {
			inQuotes = inQuotes != (plain == `"` && previous != `\`)
			inName = inName && plain != " " && plain != "\t"
			previous = plain
		}
	}
	return cleaned.String(), found.flaws
}

// decode reads a character of UTF-8 or, failing that, of Windows-1252.
func decode(text string) (character rune, size int) {
	character, size = utf8.DecodeRuneInString(text)
	if character == utf8.RuneError && size == 1 {
		character = charmap.Windows1252.DecodeByte(text[0])
	}
	return character, size
}

func cutEntity(text string) (entity, meant string) {
	switch {
	case strings.HasPrefix(text, "&quot;"):
		return "&quot;", `"`
	case strings.HasPrefix(text, "&nbsp;"):
		return "&nbsp;", " "
	default:
		return "", ""
	}
}

// lookalike is a class of characters that look like plain ones, or like nothing.
type lookalike struct {
	cause   string
	plain   string
	problem string // a format with one verb, for the code point
}

var (
	mark      = lookalike{"byte-order-mark", "", "the line starts with a byte-order mark (%U)"}
	curly     = lookalike{"curly-quotes", `"`, `the line has curly quotes (%U), and libdat2 knows only "`}
	oddSpace  = lookalike{"odd-space", " ", "the line has a non-breaking or other special space (%U), which separates nothing"}
	invisible = lookalike{"invisible-character", "", "the line has an invisible character (%U)"}
	oddDash   = lookalike{"odd-dash", "-", "the name has a typographic dash (%U), which nobody will type"}
)

func (l *lookalike) describe(character rune) string {
	return fmt.Sprintf(l.problem, character)
}

func lookalikeOf(character rune, inName bool) *lookalike {
	switch {
	case character >= ' ' && character <= '~' || character == '\t':
		return nil
	case character == byteOrderMark:
		return &mark
	case unicode.Is(unicode.Quotation_Mark, character) || character == '″':
		return &curly
	case unicode.IsSpace(character):
		return &oddSpace
	case unicode.In(character, unicode.Cf, unicode.Cc):
		return &invisible
	case inName && unicode.Is(unicode.Pd, character):
		return &oddDash
	default:
		return nil
	}
}
