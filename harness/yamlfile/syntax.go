package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"
)

// parseDocument returns the root of the one document in data. The library
// itself copes with CRLF, byte-order marks and UTF-16.
func parseDocument(name string, data []byte) (*yaml.Node, error) {
	if len(data) > MaxBytes {
		return nil, &Error{File: name, Err: fmt.Errorf("larger than the limit of %d MiB", MaxBytes>>20)}
	}
	roots, err := parseStream(data)
	switch {
	case err != nil:
		return nil, &Error{File: name, Line: lineOfFault(data, err), Err: explainSyntax(data, err)}
	case len(roots) == 0:
		return nil, &Error{File: name, Err: errors.New("the file is empty")}
	case len(roots) > 1:
		return nil, &Error{File: name, Line: roots[1].Line, Err: errors.New(`a second document starts here; remove the "---" above it`)}
	}
	return roots[0], nil
}

// parseStream returns the roots of the first two documents that are not empty.
func parseStream(data []byte) ([]*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var roots []*yaml.Node
	for len(roots) < 2 {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) == 1 && !isNull(document.Content[0]) {
			roots = append(roots, document.Content[0])
		}
	}
	return roots, nil
}

// lineOfFault finds the first line with which the file gives this fault. The
// library's own number is often that of the enclosing block, far above.
func lineOfFault(data []byte, fault error) int {
	var ends []int
	end := 0
	for line := range bytes.Lines(data) {
		end += len(line)
		ends = append(ends, end)
	}
	return 1 + sort.Search(len(ends)-1, func(i int) bool {
		_, err := parseStream(data[:ends[i]])
		return err != nil && err.Error() == fault.Error()
	})
}

// syntaxHints maps words in the library's errors to the usual cause.
var syntaxHints = []struct{ words, hint string }{
	{"tab character", "indent with spaces, not tabs"},
	{"cannot start any token", "indent with spaces, not tabs, and quote a value that starts with @, ` or %"},
	{"mapping values are not allowed", `check the indentation, and quote a value that contains ": "`},
	{"unknown anchor", "quote a value that starts with *"},
	{"alphabetic or numeric character", "quote a value that starts with * or &"},
	{"did not find expected key", "check the indentation and the quotes"},
	{"did not find expected '-'", "check the indentation"},
	{"unexpected end of stream", "a quote is not closed"},
	{"UTF-8", "save the file as UTF-8"},
}

func explainSyntax(data []byte, fault error) error {
	message := strings.TrimPrefix(fault.Error(), "yaml: ")
	if strings.HasPrefix(message, "line ") {
		_, message, _ = strings.Cut(message, ": ")
	}
	if bytes.ContainsRune(data, '\u00a0') {
		return fmt.Errorf("not valid YAML: %s (the file has no-break spaces, as text from a web page does; replace them)", message)
	}
	for _, known := range syntaxHints {
		if strings.Contains(message, known.words) {
			return fmt.Errorf("not valid YAML: %s (%s)", message, known.hint)
		}
	}
	return fmt.Errorf("not valid YAML: %s", message)
}
