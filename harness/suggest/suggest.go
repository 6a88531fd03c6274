// Package suggest finds the word that a user probably meant to type.
package suggest

import "strings"

// Nearest returns the valid word closest to typed, if any is close enough to
// be a slip: a difference of case, or about one wrong letter in three.
func Nearest(typed string, valid []string) (nearest string, found bool) {
	typed = strings.ToLower(typed)
	best := max(len(typed)/3, 1) + 1
	for _, word := range valid {
		if len(typed) > 2*len(word) {
			continue
		}
		if d := distance(typed, strings.ToLower(word)); d < best {
			nearest, found, best = word, true, d
		}
	}
	return nearest, found
}

// distance counts the insertions, deletions, changes and swaps of neighbours
// that turn a into b.
func distance(a, b string) int {
	table := make([][]int, len(a)+1)
	for i := range table {
		table[i] = make([]int, len(b)+1)
		for j := range table[i] {
			switch {
			case i == 0 || j == 0:
				table[i][j] = i + j
			case a[i-1] == b[j-1]:
				table[i][j] = table[i-1][j-1]
			case i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1]:
				table[i][j] = 1 + min(table[i-2][j-2], table[i-1][j], table[i][j-1])
			default:
				table[i][j] = 1 + min(table[i-1][j-1], table[i-1][j], table[i][j-1])
			}
		}
	}
	return table[len(a)][len(b)]
}
