// Package yamlfile loads the YAML files that users write: strictly, within
// limits, and with the file and line in every error.
//
// Struct fields are named by `yaml:"name"` tags, and `yaml:",inline"` folds a
// struct into its parent. A type may parse itself by implementing
// encoding.TextUnmarshaler or go.yaml.in/yaml/v3's Unmarshaler. Keys that the
// file leaves out or leaves empty keep the value that the target already has.
package yamlfile

import (
	"fmt"
	"reflect"

	"go.yaml.in/yaml/v3"

	"rdmacheck/harness/input"
)

// Limits on a file. MaxValues counts a value again for each alias that repeats it.
const (
	MaxBytes  = 4 << 20
	MaxDepth  = 32
	MaxValues = 1_000_000
)

// Error is a fault in a file. Line is 0 if the file as a whole is at fault.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", e.File, e.Err)
	}
	return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Load reads the file at path into target, which must be a pointer. It returns
// the position of the document, for reporting faults in what the file means.
func Load(path string, target any) (Position, error) {
	data, err := input.ReadFile(path, MaxBytes)
	if err != nil {
		return Position{}, err
	}
	return Parse(path, data, target)
}

// Parse is Load for data that is already in memory. Errors call it name.
func Parse(name string, data []byte, target any) (Position, error) {
	root, err := parseDocument(name, data)
	if err != nil {
		return Position{}, err
	}
	document := Position{file: name, node: root, line: root.Line}
	limits := budget{values: MaxValues}
	if err := limits.spend(document, root, 0); err != nil {
		return Position{}, err
	}
	return document, decode(document, "the file", reflect.ValueOf(target).Elem())
}

// budget bounds the document as it is with its aliases expanded.
type budget struct{ values int }

// spend charges for node and all below it. Inside an alias, blame stays on the alias.
func (b *budget) spend(blame Position, node *yaml.Node, depth int) error {
	blame.line = max(blame.line, node.Line)
	if depth > MaxDepth {
		return blame.Errorf("nested more than %d levels deep", MaxDepth)
	}
	if b.values--; b.values < 0 {
		return blame.Errorf("more than %d values once aliases are expanded", MaxValues)
	}
	for _, child := range resolve(node).Content {
		if err := b.spend(blame, child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// resolve returns the node that an alias stands for, or any other node itself.
func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
