package waiver

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Pattern is text in which * stands for any run of characters and \* for a
// star. Slashes and brackets are ordinary, unlike in path.Match, since machines
// have names such as sim:./a.yaml and ssh:n[01-64].
type Pattern string

// Literal returns the pattern that matches text alone.
func Literal(text string) Pattern {
	return Pattern(strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), `*`, `\*`))
}

// Match reports whether the pattern matches the whole of text.
func (p Pattern) Match(text string) bool {
	if !strings.ContainsAny(string(p), `*\`) {
		return string(p) == text
	}
	pieces := p.pieces()
	rest, found := strings.CutPrefix(text, pieces[0])
	if !found || len(pieces) == 1 {
		return found && rest == ""
	}
	last := len(pieces) - 1
	for _, piece := range pieces[1:last] {
		if _, rest, found = strings.Cut(rest, piece); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[last])
}

// pieces returns the literal text between the stars.
func (p Pattern) pieces() []string {
	var pieces []string
	var piece []byte
	for i := 0; i < len(p); i++ {
		switch {
		case p[i] == '*':
			pieces, piece = append(pieces, string(piece)), piece[:0]
		case p[i] == '\\' && i+1 < len(p) && (p[i+1] == '*' || p[i+1] == '\\'):
			i++
			piece = append(piece, p[i])
		default:
			piece = append(piece, p[i])
		}
	}
	return append(pieces, string(piece))
}

// Patterns is one pattern or a list of them. An empty list matches everything.
type Patterns []Pattern

// UnmarshalYAML takes a single value or a list.
func (p *Patterns) UnmarshalYAML(node *yaml.Node) error {
	items := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		items = node.Content
	}
	for _, item := range items {
		var text string
		if item.Decode(&text) != nil {
			return errors.New("must be a pattern or a list of patterns")
		}
		*p = append(*p, Pattern(text))
	}
	return nil
}

// Match reports whether text is within the patterns.
func (p Patterns) Match(text string) bool {
	_, found := p.find(text)
	return found
}

// find returns the first pattern that matches.
func (p Patterns) find(text string) (Pattern, bool) {
	i := slices.IndexFunc(p, func(pattern Pattern) bool { return pattern.Match(text) })
	if i < 0 {
		return "", len(p) == 0
	}
	return p[i], true
}
