// Package stack finds the software under test.
package stack

import (
	"os"
	"path/filepath"

	securejoin "github.com/cyphar/filepath-securejoin"
)

// Stack is the software under test, as this process can read it. Paths that its
// methods take and return are those that a machine sees; HostPath translates them.
type Stack struct {
	Name   string // as given to --stack
	Root   string // the folder that machines see as /
	Prefix string // a build that comes before the root's own software, or ""
	// Variables are NAME=VALUE settings that belong to the root, such as those
	// of an image's ENV instructions.
	Variables []string `json:",omitempty"`
	// Packages, unless nil, stands in for the root's package database.
	Packages map[string]string `json:",omitempty"`
	// Provenance joins the versions, to say what an image was made from.
	Provenance map[string]string `json:",omitempty"`
}

// Host is what is installed here.
func Host() Stack { return Stack{Name: "host", Root: "/"} }

// HostPath is where this process finds a file of the stack. Links are followed
// inside the root, so the result is never one of the host's files. It is "" if
// the links form a loop.
func (s Stack) HostPath(path string) string {
	if s.Root == "/" {
		return filepath.Join("/", path)
	}
	resolved, err := securejoin.SecureJoin(filepath.Clean(s.Root), path)
	if err != nil {
		return ""
	}
	return resolved
}

func (s Stack) exists(path string) bool {
	_, err := os.Stat(s.HostPath(path))
	return err == nil
}

func (s Stack) first(paths ...string) (string, bool) {
	for _, path := range paths {
		if s.exists(path) {
			return path, true
		}
	}
	return "", false
}

// list returns the names in a folder, sorted; none if it cannot be read.
func (s Stack) list(dir string) []string {
	entries, _ := os.ReadDir(s.HostPath(dir))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// inPrefix returns those of the paths that the prefix has.
func (s Stack) inPrefix(paths ...string) []string {
	var present []string
	for _, path := range paths {
		if path = filepath.Join(s.Prefix, path); s.Prefix != "" && s.exists(path) {
			present = append(present, path)
		}
	}
	return present
}
