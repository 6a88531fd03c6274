package lint

import (
	"slices"
	"strings"

	"rdmacheck/harness/datconf"
)

// statement is what its author meant as one line: an entry, a comment or nothing.
type statement struct {
	first, last int    // indexes of lines
	text        string // with every certain repair made
	isEntry     bool
	name        string
	flaws       []flaw
}

// flaw is one way in which a statement's syntax is damaged.
type flaw struct {
	cause   string // a short, stable name
	problem string
	at      position
	certain bool   // it is repaired in the statement's text
	guess   string // otherwise, a line that may be what was meant
}

// understood reports whether the text is what the author meant.
func (s statement) understood() bool {
	return !slices.ContainsFunc(s.flaws, func(f flaw) bool { return !f.certain })
}

// note adds flaws, each cause once.
func (s *statement) note(flaws ...flaw) {
	for _, added := range flaws {
		if !slices.ContainsFunc(s.flaws, func(f flaw) bool { return f.cause == added.cause }) {
			s.flaws = append(s.flaws, added)
		}
	}
}

// find returns the place in the file of an offset in a repaired text.
func (s statement) find(file source, text string, offset int) position {
	if s.first == s.last && text == file.text(s.first) {
		return position{s.first, offset}
	}
	word, _, _ := strings.Cut(strings.TrimLeft(text[offset:], `"`), " ")
	for line := s.last; line >= s.first && word != ""; line-- {
		if at := strings.LastIndex(file.lines[line], word); at >= 0 {
			return position{line, at}
		}
	}
	return position{line: s.first}
}

// statementReader recovers the statements of a file, in order.
type statementReader struct {
	file   source
	line   int // the index of the next line
	tokens []datconf.Token
	// afterComment means that the previous line ended in a comment.
	afterComment bool
	wrapWidth    int // worked out when first needed
}

func (r *statementReader) more() bool {
	return r.line < len(r.file.lines)
}

func (r *statementReader) next() statement {
	s := statement{first: r.line, last: r.line}
	s.text, s.flaws = cleanLine(r.file.text(r.line), r.line)
	r.tokens = datconf.Tokenize(r.tokens, s.text)
	if len(r.tokens) > 0 {
		r.recover(&s)
	}
	r.line = s.last + 1
	r.afterComment = commentOf(s.text, r.tokens) != ""
	return s
}

// recover mends a statement that has fields, and leaves them in r.tokens.
func (r *statementReader) recover(s *statement) {
	reading := datconf.ReadLine(r.tokens)
	if !reading.WellFormed() {
		if !r.unwrapEntry(s) && r.unwrapComment(s) {
			r.tokens = r.tokens[:0]
			return
		}
		r.tokens = datconf.Tokenize(r.tokens, s.text)
		reading = datconf.ReadLine(r.tokens)
	}
	if s.isEntry = reading.WellFormed() || resemblesEntry(r.tokens); s.isEntry {
		s.name = r.tokens[datconf.FieldName].Value
	}
	if reading.Fate == datconf.Registered && !paramsLackQuotes(r.tokens) {
		return
	}

	mended := mendFields(s.text, r.tokens)
	found := flaw{cause: mended.cause, problem: mended.problem, at: s.find(r.file, s.text, mended.offset), certain: mended.certain}
	if mended.certain {
		s.text = mended.text
		r.tokens = datconf.Tokenize(r.tokens, s.text[strings.LastIndexByte(s.text, '\n')+1:])
	} else {
		found.guess = mended.text
	}
	if !s.isEntry {
		// Whatever else is odd about prose does not matter.
		s.flaws = nil
	}
	s.note(found)
}

// commentOf returns the comment that follows the tokens of a line.
func commentOf(line string, tokens []datconf.Token) string {
	line = line[strings.LastIndexByte(line, '\n')+1:]
	if len(tokens) > 0 {
		line = line[tokens[len(tokens)-1].End:]
	}
	return strings.TrimLeft(line, " \t")
}

// startsEntry reports whether the fields begin with a name and a version.
func startsEntry(tokens []datconf.Token) bool {
	return len(tokens) > int(datconf.FieldAPI) && resemblesAPI(tokens[datconf.FieldAPI].Value)
}

func resemblesAPI(word string) bool {
	return len(word) > 1 && strings.IndexByte("ukUK", word[0]) >= 0 && word[1] >= '0' && word[1] <= '9'
}

// resemblesEntry tells a damaged entry from prose.
func resemblesEntry(tokens []datconf.Token) bool {
	return startsEntry(tokens) || slices.ContainsFunc(tokens[:min(len(tokens), int(datconf.FieldLibrary))], func(token datconf.Token) bool {
		return strings.HasSuffix(strings.ToLower(token.Value), datconf.ThreadSafe)
	})
}
