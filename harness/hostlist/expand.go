// Package hostlist expands and folds lists of host names in Slurm's syntax,
// such as "login1,rack[1-2]n[01-16,20]".
package hostlist

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

const (
	// MaxHosts is the most names that a list may stand for, repeats included.
	MaxHosts = 100_000
	// MaxBytes is the longest list, as written.
	MaxBytes = 4 << 20
	// MaxNameBytes is the longest name, the same as in DNS.
	MaxNameBytes = 253

	// maxDigits keeps every number inside an int64.
	maxDigits = 18
)

var errTooMany = fmt.Errorf("more than %d hosts", MaxHosts)

// Expand returns the names in a list, in the order written and without
// repeats. Commas and white space separate patterns. Every name holds only
// letters, digits, '.', '_' and '-' and starts with neither '-' nor '.', so no
// program can take it for an option or a path, and no shell for syntax.
func Expand(list string) ([]string, error) {
	if len(list) > MaxBytes {
		return nil, fmt.Errorf("host list is longer than %d bytes", MaxBytes)
	}
	var names []string
	for _, pattern := range splitPatterns(list) {
		expanded, err := expandPattern(pattern, MaxHosts-len(names))
		if err != nil {
			return nil, fmt.Errorf("host list, at %.60q: %w", pattern, err)
		}
		names = append(names, expanded...)
	}
	if len(names) == 0 {
		return nil, errors.New("host list is empty; write one such as n[01-64]")
	}
	return withoutRepeats(names), nil
}

// splitPatterns cuts a list at the separators that stand outside brackets.
func splitPatterns(list string) []string {
	var patterns []string
	start, inBrackets := 0, false
	for i, r := range list + "," {
		switch {
		case r == '[' || r == ']':
			inBrackets = r == '['
		case i == len(list) || !inBrackets && isSeparator(r):
			if i > start {
				patterns = append(patterns, list[start:i])
			}
			start = i + 1
		}
	}
	return patterns
}

func isSeparator(r rune) bool {
	return r == ',' || r < unicode.MaxASCII && unicode.IsSpace(r)
}

// expandPattern returns the names of one pattern, if there are at most room.
func expandPattern(pattern string, room int) ([]string, error) {
	parts, err := parsePattern(pattern, room)
	if err != nil {
		return nil, err
	}
	var names []string
	var build func(name []byte, rest [][]string)
	build = func(name []byte, rest [][]string) {
		if len(rest) == 0 {
			names = append(names, string(name))
			return
		}
		for _, choice := range rest[0] {
			build(append(name, choice...), rest[1:])
		}
	}
	build(nil, parts)
	return names, nil
}

// parsePattern returns, for each part of a pattern, the texts it stands for.
func parsePattern(pattern string, room int) ([][]string, error) {
	if pattern[0] == '-' || pattern[0] == '.' {
		return nil, fmt.Errorf("a host name cannot start with %q", pattern[0])
	}
	var parts [][]string
	count, length := 1, 0
	for rest := pattern; rest != ""; {
		choices, after, err := parsePart(rest)
		if err != nil {
			return nil, err
		}
		if count *= len(choices); count > room {
			return nil, errTooMany
		}
		if length += longest(choices); length > MaxNameBytes {
			return nil, fmt.Errorf("a host name cannot be longer than %d bytes", MaxNameBytes)
		}
		parts, rest = append(parts, choices), after
	}
	return parts, nil
}

// parsePart reads the plain text or the bracket that text starts with.
func parsePart(text string) (choices []string, rest string, err error) {
	if text[0] == '[' {
		inside, after, closed := strings.Cut(text[1:], "]")
		if !closed {
			return nil, "", errors.New("'[' is never closed")
		}
		choices, err = expandRanges(inside)
		return choices, after, err
	}
	plain, _, _ := strings.Cut(text, "[")
	for _, r := range plain {
		if !isNameRune(r) {
			return nil, "", badRune(r)
		}
	}
	return []string{plain}, text[len(plain):], nil
}

func isNameRune(r rune) bool {
	return r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r))
}

func badRune(r rune) error {
	if r == '@' || r == ':' {
		return fmt.Errorf("a host name cannot hold %q; users, ports and IPv6 addresses go in ssh's configuration", r)
	}
	return fmt.Errorf("a host name cannot hold %q", r)
}

// expandRanges expands the inside of a bracket. As in Slurm, the first number
// of a range sets the width: 08-10 is 08, 09, 10.
func expandRanges(ranges string) ([]string, error) {
	var numbers []string
	for item := range strings.SplitSeq(ranges, ",") {
		item = strings.TrimSpace(item)
		first, last, isRange := strings.Cut(item, "-")
		if !isRange {
			last = first
		}
		low, lowOK := parseNumber(first)
		high, highOK := parseNumber(last)
		switch {
		case !lowOK || !highOK:
			return nil, fmt.Errorf("%.40q is neither a number nor a range such as 01-16", item)
		case low > high:
			return nil, fmt.Errorf("the range %s runs backwards", item)
		case high-low >= int64(MaxHosts-len(numbers)):
			return nil, errTooMany
		}
		for n := low; n <= high; n++ {
			numbers = append(numbers, padded(n, len(first)))
		}
	}
	return numbers, nil
}

func parseNumber(digits string) (int64, bool) {
	n, err := strconv.ParseUint(digits, 10, 63)
	return int64(n), err == nil && len(digits) <= maxDigits
}

func padded(n int64, width int) string {
	digits := strconv.FormatInt(n, 10)
	return strings.Repeat("0", max(0, width-len(digits))) + digits
}

func longest(texts []string) int {
	length := 0
	for _, text := range texts {
		length = max(length, len(text))
	}
	return length
}

func withoutRepeats(names []string) []string {
	seen := make(map[string]bool, len(names))
	unique := make([]string, 0, len(names))
	for _, name := range names {
		if !seen[name] {
			seen[name] = true
			unique = append(unique, name)
		}
	}
	return unique
}
