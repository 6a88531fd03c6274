package yamlfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Position is a place in a loaded file:
//
//	return document.At("adapters", i, "driver").Errorf("unknown driver %q", name)
type Position struct {
	file string
	node *yaml.Node
	line int
}

// At follows a path of keys (strings) and list indexes (ints). Where the path
// leaves the file, as for a missing key, it stays on the last line it reached.
func (p Position) At(path ...any) Position {
	for _, step := range path {
		p = p.child(step)
	}
	return p
}

// Exists reports whether the file has a value here, even an empty one.
func (p Position) Exists() bool { return p.node != nil }

// Filled reports whether the file has a value here that is not empty.
func (p Position) Filled() bool { return p.node != nil && !isNull(resolve(p.node)) }

// Line is the line of the key or list item, counted from 1.
func (p Position) Line() int { return p.line }

// String gives the position as FILE:LINE.
func (p Position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

// Errorf returns an *Error at this position. It takes %w, as fmt.Errorf does.
func (p Position) Errorf(format string, args ...any) error {
	return &Error{File: p.file, Line: p.line, Err: fmt.Errorf(format, args...)}
}

func (p Position) child(step any) Position {
	missing := Position{file: p.file, line: p.line}
	if p.node == nil {
		return missing
	}
	node := resolve(p.node)
	index, isIndex := step.(int)
	switch {
	case node.Kind == yaml.SequenceNode && isIndex && index >= 0 && index < len(node.Content):
		item := node.Content[index]
		return Position{file: p.file, node: item, line: item.Line}
	case node.Kind == yaml.MappingNode:
		entries, _ := p.entries() // Loading has already reported any fault.
		name := fmt.Sprint(step)
		for _, entry := range entries {
			if entry.key.Value == name {
				return entry.value
			}
		}
	}
	return missing
}

// entry is one key of a mapping. The value's position has the key's line.
type entry struct {
	key   *yaml.Node
	value Position
}

// entries lists a mapping's own keys, then those that "<<" merges into it.
func (p Position) entries() ([]entry, error) {
	content := resolve(p.node).Content
	firstLine := make(map[string]int, len(content)/2)
	var entries, inherited []entry
	for i := 0; i+1 < len(content); i += 2 {
		key := resolve(content[i])
		value := Position{file: p.file, node: content[i+1], line: content[i].Line}
		if key.Kind != yaml.ScalarNode {
			return nil, value.Errorf("a key must be a single word, not %s", describe(key))
		}
		if line, repeated := firstLine[key.Value]; repeated {
			return nil, value.Errorf("key %q is already set on line %d", key.Value, line)
		}
		firstLine[key.Value] = value.line
		if key.Tag != "!!merge" {
			entries = append(entries, entry{key, value})
			continue
		}
		var err error
		if inherited, err = value.merged(); err != nil {
			return nil, err
		}
	}
	for _, entry := range inherited {
		if _, overridden := firstLine[entry.key.Value]; !overridden {
			firstLine[entry.key.Value] = entry.value.line
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

// merged lists the entries of the value of "<<": a mapping or a list of them.
func (p Position) merged() ([]entry, error) {
	node := resolve(p.node)
	if node.Kind == yaml.MappingNode {
		return p.entries()
	}
	if node.Kind != yaml.SequenceNode {
		return nil, p.Errorf(`"<<" needs keys to merge, not %s`, describe(node))
	}
	var all []entry
	for i := range node.Content {
		entries, err := p.child(i).merged()
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}
