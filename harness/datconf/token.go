package datconf

import (
	"slices"
	"strings"
)

// Token is one field of a line, as dat_sr_read_token splits it.
type Token struct {
	Start, End int    // byte offsets in the line, quotes included
	Value      string // without quotes and escapes
	Quoted     bool
	Unclosed   bool // the opening quote has no partner, so libdat2 cannot read the token
}

// overflows reports whether the token is a lone quote at the end of its line.
// libdat2 computes a length of -1 for it, and copies the rest of the file into
// a buffer of no size.
func (t Token) overflows() bool {
	return t.Unclosed && t.End-t.Start == 1
}

// maxTokens bounds the memory that one line can take. Past it only the last
// token is kept, which is the only one that can still matter to libdat2.
const maxTokens = 64

// Tokenize returns the fields of one line, which has no newline, reusing the
// memory of buffer. Only spaces and tabs separate them, and # starts a comment
// only where a field could start.
func Tokenize(buffer []Token, line string) []Token {
	tokens := slices.Grow(buffer[:0], int(FieldCount))
	for at := 0; at < len(line); {
		switch line[at] {
		case ' ', '\t':
			at++
		case '#':
			return tokens
		default:
			token := readToken(line, at)
			tokens = append(tokens[:min(len(tokens), maxTokens-1)], token)
			at = token.End
		}
	}
	return tokens
}

func readToken(line string, start int) Token {
	token := Token{Start: start, Quoted: line[start] == '"'}
	token.End = tokenEnd(line, start, token.Quoted)
	text := line[start:token.End]
	switch {
	case !token.Quoted:
		token.Value = text
	case len(text) > 1 && text[len(text)-1] == '"':
		// An escaped quote closes the field too, if it ends the line.
		token.Value = unescape(text[1 : len(text)-1])
	default:
		token.Value, token.Unclosed = unescape(text[1:]), true
	}
	if nul := strings.IndexByte(token.Value, 0); nul >= 0 {
		token.Value = token.Value[:nul]
	}
	return token
}

// tokenEnd finds where a token stops. An unescaped quote ends even a token
// that did not start with one, and is part of it.
func tokenEnd(line string, start int, quoted bool) int {
	escaped := false
	for at := start + 1; at < len(line); at++ {
		c := line[at]
		if c > '"' && c != '\\' {
			escaped = false
			continue
		}
		if !quoted && (c == ' ' || c == '\t') {
			return at
		}
		if c == '"' && !escaped {
			return at + 1
		}
		escaped = c == '\\' && !escaped
	}
	return len(line)
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	value := make([]byte, 0, len(text))
	escaped := false
	for i := range len(text) {
		escaped = text[i] == '\\' && !escaped
		if !escaped {
			value = append(value, text[i])
		}
	}
	return string(value)
}
