package yamlfile

import (
	"cmp"
	"encoding"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"rdmacheck/harness/suggest"
)

// decode stores the value at a position in target. Errors call the value name.
// The library decodes scalars; the walk is ours so that errors speak of the
// file's keys rather than of Go's types.
func decode(at Position, name string, target reflect.Value) error {
	node := resolve(at.node)
	if isNull(node) {
		return nil
	}
	switch custom := target.Addr().Interface().(type) {
	case yaml.Unmarshaler:
		return blame(at, name, custom.UnmarshalYAML(node))
	case encoding.TextUnmarshaler:
		if node.Kind != yaml.ScalarNode {
			return mismatch(at, name, "a single value")
		}
		return blame(at, name, custom.UnmarshalText([]byte(node.Value)))
	}

	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return decode(at, name, target.Elem())
	case reflect.Struct:
		return decodeStruct(at, name, target)
	case reflect.Map:
		return decodeMap(at, name, target)
	case reflect.Slice:
		return decodeList(at, name, target)
	default:
		return decodeScalar(at, name, target)
	}
}

func decodeStruct(at Position, name string, target reflect.Value) error {
	fields := map[string]reflect.Value{}
	collectFields(target, fields)
	entries, err := mappingEntries(at, name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		key := entry.key.Value
		field, known := fields[key]
		if !known {
			return unknownKey(entry.value, key, slices.Sorted(maps.Keys(fields)))
		}
		if err := decode(entry.value, key, field); err != nil {
			return err
		}
	}
	return nil
}

func collectFields(target reflect.Value, fields map[string]reflect.Value) {
	for field, value := range target.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case strings.Contains(options, "inline") && value.Kind() == reflect.Struct:
			collectFields(value, fields)
		case field.IsExported() && key != "-":
			fields[cmp.Or(key, strings.ToLower(field.Name))] = value
		}
	}
}

func unknownKey(at Position, key string, valid []string) error {
	if nearest, found := suggest.Nearest(key, valid); found {
		return at.Errorf("unknown key %.60q; did you mean %q?", key, nearest)
	}
	return at.Errorf("unknown key %.60q; the keys here are %s", key, strings.Join(valid, ", "))
}

func decodeMap(at Position, name string, target reflect.Value) error {
	entries, err := mappingEntries(at, name)
	if err != nil {
		return err
	}
	if target.IsNil() {
		target.Set(reflect.MakeMapWithSize(target.Type(), len(entries)))
	}
	for _, entry := range entries {
		key := reflect.New(target.Type().Key()).Elem()
		keyAt := Position{file: at.file, node: entry.key, line: entry.value.line}
		if err := decode(keyAt, "a key of "+name, key); err != nil {
			return err
		}
		value := reflect.New(target.Type().Elem()).Elem()
		if err := decode(entry.value, entry.key.Value, value); err != nil {
			return err
		}
		target.SetMapIndex(key, value)
	}
	return nil
}

func mappingEntries(at Position, name string) ([]entry, error) {
	if resolve(at.node).Kind != yaml.MappingNode {
		return nil, mismatch(at, name, `a set of "key: value" lines`)
	}
	return at.entries()
}

func decodeList(at Position, name string, target reflect.Value) error {
	node := resolve(at.node)
	if node.Kind != yaml.SequenceNode {
		return mismatch(at, name, "a list")
	}
	list := reflect.MakeSlice(target.Type(), len(node.Content), len(node.Content))
	itemName := "an item of " + name
	for i := range node.Content {
		if err := decode(at.child(i), itemName, list.Index(i)); err != nil {
			return err
		}
	}
	target.Set(list)
	return nil
}

func decodeScalar(at Position, name string, target reflect.Value) error {
	node := resolve(at.node)
	// The library would cut 1.5 down to 1.
	truncates := (target.CanInt() || target.CanUint()) && node.ShortTag() == "!!float"
	if truncates || node.Decode(target.Addr().Interface()) != nil {
		return mismatch(at, name, wanted(target))
	}
	return nil
}

func wanted(target reflect.Value) string {
	switch {
	case target.Type() == reflect.TypeFor[time.Duration]():
		return "a duration such as 30s"
	case target.CanUint():
		return fmt.Sprintf("a whole number from 0 to %d", ^uint64(0)>>(64-target.Type().Bits()))
	case target.CanInt():
		return "a whole number"
	case target.CanFloat():
		return "a number"
	case target.Kind() == reflect.Bool:
		return "true or false"
	default:
		return "a single value"
	}
}

func mismatch(at Position, name, want string) error {
	return at.Errorf("%s must be %s, not %s", name, want, describe(resolve(at.node)))
}

func blame(at Position, name string, err error) error {
	if err == nil {
		return nil
	}
	return at.Errorf("%s: %w", name, err)
}

func describe(node *yaml.Node) string {
	switch {
	case node.Kind == yaml.SequenceNode:
		return "a list"
	case node.Kind == yaml.MappingNode:
		return "a set of keys"
	case node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		return fmt.Sprintf("the quoted text %.60q", node.Value)
	default:
		return fmt.Sprintf("%.60q", node.Value)
	}
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
