package main

import (
	"rdmacheck/harness/input"
	"rdmacheck/harness/spec"
)

// userFileLimit is far above any dat.conf or policy that a run could finish.
const userFileLimit = 16 << 20

// readUserFile returns nil for a flag that was not given.
func readUserFile(path string) (*spec.UserFile, error) {
	if path == "" {
		return nil, nil
	}
	content, err := input.ReadFile(path, userFileLimit)
	return &spec.UserFile{Path: path, Content: content}, err
}
