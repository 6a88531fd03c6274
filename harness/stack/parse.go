package stack

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Parse resolves a --stack value that names files on this computer.
func Parse(name string) (Stack, error) {
	if name == "host" {
		return Host(), nil
	}
	kind, dir, _ := strings.Cut(name, ":")
	if kind != "prefix" && kind != "root" {
		return Stack{}, fmt.Errorf("unknown stack %q; use host, prefix:DIR, root:DIR, image:REF or debian:SUITE", name)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Stack{}, err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return Stack{}, fmt.Errorf("stack %s: %w", name, err)
	}
	if kind == "prefix" {
		return Stack{Name: name, Root: "/", Prefix: dir}, nil
	}
	return Stack{Name: name, Root: dir}, nil
}
