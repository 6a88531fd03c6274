package requirement

import (
	"fmt"
	"path"
	"slices"
)

// Globs are shell patterns over requirement ids, such as "dat.private-data.*".
type Globs []string

// Match reports whether any pattern matches the whole id.
func (g Globs) Match(id string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		matched, _ := path.Match(pattern, id) // Validate reports bad patterns.
		return matched
	})
}

// Validate rejects a pattern that is malformed or matches nothing in the catalogue.
func (g Globs) Validate(catalogue []Requirement) error {
	for _, pattern := range g {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
		matches := func(r Requirement) bool { return Globs{pattern}.Match(r.ID) }
		if !slices.ContainsFunc(catalogue, matches) {
			return fmt.Errorf("%q matches no requirement; `rdmacheck list requirements` shows them all", pattern)
		}
	}
	return nil
}
