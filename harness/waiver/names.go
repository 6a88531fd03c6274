package waiver

import (
	"strings"

	"rdmacheck/harness/hostlist"
)

// nameSet is a list of patterns made quick to search, since a waiver can list
// thousands of subjects or nodes. The empty set matches every name.
type nameSet struct {
	exact map[string]bool
	globs Patterns
}

func newNameSet(patterns Patterns) nameSet {
	set := nameSet{exact: map[string]bool{}}
	for _, pattern := range patterns {
		if pieces := pattern.pieces(); len(pieces) == 1 {
			set.exact[pieces[0]] = true
		} else {
			set.globs = append(set.globs, pattern)
		}
	}
	return set
}

// newNodeSet takes each pattern without a star for a hostlist.
func newNodeSet(patterns Patterns) (nameSet, error) {
	set := nameSet{exact: map[string]bool{}}
	var lists []string
	for _, pattern := range patterns {
		if strings.Contains(string(pattern), "*") {
			set.globs = append(set.globs, pattern)
		} else {
			lists = append(lists, string(pattern))
		}
	}
	if len(lists) == 0 {
		return set, nil
	}
	names, err := hostlist.Expand(strings.Join(lists, ","))
	for _, name := range names {
		set.exact[name] = true
	}
	return set, err
}

// isFinite reports whether exact holds every name that matches.
func (s nameSet) isFinite() bool { return len(s.exact) > 0 && len(s.globs) == 0 }

// find returns the entry that matches.
func (s nameSet) find(name string) (Pattern, bool) {
	if s.exact[name] {
		return Literal(name), true
	}
	if s.isFinite() {
		return "", false
	}
	return s.globs.find(name)
}
