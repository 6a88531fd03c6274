package lint

import (
	"fmt"
	"strings"

	"rdmacheck/harness/datconf"
)

const (
	// maxPieces is the number of lines over which one entry may be spread:
	// one for each word.
	maxPieces = 10
	// usualWrapWidth is below the width at which any mail client wraps.
	usualWrapWidth = 64
)

// unwrapEntry joins the statement with the next lines, if together they make
// one entry.
func (r *statementReader) unwrapEntry(s *statement) bool {
	if len(r.tokens) > int(datconf.FieldCount) || len(r.tokens) > 1 && !startsEntry(r.tokens) {
		return false
	}
	joined := statement{flaws: s.flaws}
	pieces := []string{s.text}
	for line := s.first + 1; line < len(r.file.lines) && len(pieces) < maxPieces; line++ {
		piece, flaws := cleanLine(r.file.text(line), line)
		tokens := datconf.Tokenize(nil, piece)
		afterLoneName := len(pieces) == 1 && len(r.tokens) == 1
		if len(tokens) == 0 || startsEntry(tokens) || afterLoneName && !resemblesAPI(tokens[0].Value) {
			return false
		}
		joined.note(flaws...)
		pieces = append(pieces, piece)
		if text, complete := joinPieces(pieces); complete {
			s.last, s.text, s.flaws = line, text, nil
			s.note(r.wrapFlaw(s))
			s.note(joined.flaws...)
			return true
		}
	}
	return false
}

func (r *statementReader) wrapFlaw(s *statement) flaw {
	first := strings.TrimRight(r.file.text(s.first), " \t")
	found := flaw{
		cause:   "wrapped",
		problem: fmt.Sprintf("the entry is wrapped over %d lines, as mail clients do", s.last-s.first+1),
		at:      position{s.first, len(first)},
		certain: true,
	}
	if strings.HasSuffix(first, `\`) {
		found.problem = "the entry is continued with a backslash, but dat.conf has no continuation lines"
		found.at.offset--
	}
	return found
}

// joinPieces tries the two ways of wrapping: at spaces, which are lost, and at
// a fixed column, which may split a word.
func joinPieces(pieces []string) (text string, complete bool) {
	words := make([]string, len(pieces))
	for i, piece := range pieces {
		words[i] = strings.TrimLeft(piece, " \t")
		if i < len(pieces)-1 {
			words[i] = strings.TrimRight(words[i], " \t\\")
		}
	}
	for _, candidate := range []string{strings.Join(words, " "), strings.Join(pieces, "")} {
		tokens := datconf.Tokenize(nil, candidate)
		// The last two fields are quoted in any real entry, and not in stray text.
		if len(tokens) != int(datconf.FieldCount) || !isClosed(tokens[datconf.FieldParams]) || !isClosed(tokens[datconf.FieldPlatform]) {
			continue
		}
		if isTidy(tokens) {
			return candidate, true
		}
		if !complete {
			text, complete = candidate, true
		}
	}
	return text, complete
}

// isTidy reports whether joining has left no space where a field had none.
func isTidy(tokens []datconf.Token) bool {
	params := tokens[datconf.FieldParams].Value
	return strings.Count(params, " ") <= 1 && params == strings.TrimSpace(params) &&
		tokens[datconf.FieldPlatform].Value == "" && datconf.ReadLine(tokens).WellFormed()
}

// unwrapComment recognises the end of a comment that was wrapped onto a line of
// its own: its first word would not have fitted on the line before.
func (r *statementReader) unwrapComment(s *statement) bool {
	if !r.afterComment || resemblesEntry(r.tokens) {
		return false
	}
	if r.wrapWidth == 0 {
		for index := range r.file.lines {
			r.wrapWidth = min(max(r.wrapWidth, len(r.file.text(index))), usualWrapWidth)
		}
	}
	word, _, _ := strings.Cut(strings.TrimLeft(s.text, " \t"), " ")
	if len(r.file.text(s.first-1))+len(" ")+len(word) <= r.wrapWidth || r.wrapWidth < usualWrapWidth/2 {
		return false
	}
	s.text = "# " + s.text
	s.flaws = []flaw{{
		cause:   "wrapped-comment",
		problem: "the line is the end of the comment above it, wrapped as mail clients do",
		at:      position{line: s.first},
		certain: true,
	}}
	return true
}
