package hostlist

import (
	"cmp"
	"slices"
	"strings"
)

// maxDimensions is how many of a name's numbers, counted from its end, fold.
const maxDimensions = 4

// Fold writes names as a short list that Expand turns back into the same set.
// The result does not depend on the order of the names.
func Fold(names []string) string {
	names = withoutRepeats(names)
	slices.SortFunc(names, Compare)
	patterns := make([]pattern, len(names))
	for i, name := range names {
		patterns[i] = splitNumbers(name)
	}
	for dimension := range maxDimensions {
		patterns = foldDimension(patterns, dimension)
	}
	written := make([]string, len(patterns))
	for i, p := range patterns {
		written[i] = strings.Join(p, "")
	}
	return strings.Join(written, ",")
}

// Compare orders names as people do, with n2 before n10.
func Compare(a, b string) int {
	for a != "" && b != "" {
		runA, runB := firstRun(a), firstRun(b)
		if isDigit(a[0]) && isDigit(b[0]) && len(runA) != len(runB) {
			return cmp.Compare(len(runA), len(runB))
		}
		if runA != runB {
			return cmp.Compare(runA, runB)
		}
		a, b = a[len(runA):], b[len(runB):]
	}
	return cmp.Compare(a, b)
}

// A pattern is text, number, text, ..., text. Any text may be empty, and a
// number that has been folded is a bracket.
type pattern []string

func splitNumbers(name string) pattern {
	p := pattern{""}
	for name != "" {
		run := firstRun(name)
		if isDigit(run[0]) && len(run) <= maxDigits {
			p = append(p, run, "")
		} else {
			p[len(p)-1] += run
		}
		name = name[len(run):]
	}
	return p
}

// firstRun returns the digits, or the other characters, that text starts with.
func firstRun(text string) string {
	end := 1
	for end < len(text) && isDigit(text[end]) == isDigit(text[0]) {
		end++
	}
	return text[:end]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// foldDimension merges the patterns that differ only in one number: the last
// for dimension 0, the one before it for dimension 1, and so on.
func foldDimension(patterns []pattern, dimension int) []pattern {
	type surroundings struct{ before, after string }
	position := func(p pattern) int { return len(p) - 2 - 2*dimension }

	var folded []pattern
	indexOf := map[surroundings]int{}
	numbers := map[int][]string{}
	for _, p := range patterns {
		at := position(p)
		if at < 0 {
			folded = append(folded, p)
			continue
		}
		key := surroundings{strings.Join(p[:at], ""), strings.Join(p[at+1:], "")}
		index, known := indexOf[key]
		if !known {
			index = len(folded)
			indexOf[key] = index
			folded = append(folded, p)
		}
		numbers[index] = append(numbers[index], p[at])
	}
	for index, group := range numbers {
		if len(group) > 1 {
			folded[index][position(folded[index])] = bracket(group)
		}
	}
	return folded
}

// bracket writes sorted numbers as ranges, keeping their zero padding.
func bracket(numbers []string) string {
	var ranges []string
	for len(numbers) > 0 {
		first := numbers[0]
		low, _ := parseNumber(first)
		count := 1
		for count < len(numbers) && numbers[count] == padded(low+int64(count), len(first)) {
			count++
		}
		if count == 1 {
			ranges = append(ranges, first)
		} else {
			ranges = append(ranges, first+"-"+numbers[count-1])
		}
		numbers = numbers[count:]
	}
	return "[" + strings.Join(ranges, ",") + "]"
}
