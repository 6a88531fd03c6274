package stack

import (
	"errors"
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
	software, err := inDir(kind, dir)
	if err != nil {
		return Stack{}, fmt.Errorf("stack %s: %w", name, err)
	}
	software.Name = name
	return software, nil
}

func inDir(kind, dir string) (Stack, error) {
	if dir == "" {
		return Stack{}, fmt.Errorf("the folder is missing; write %s:DIR", kind)
	}
	// After a colon, shells leave the tilde alone.
	if home, err := os.UserHomeDir(); err == nil && (dir == "~" || strings.HasPrefix(dir, "~/")) {
		dir = home + dir[1:]
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Stack{}, err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return Stack{}, err
	}
	if kind == "prefix" {
		return prefixAt(dir)
	}
	return rootAt(dir)
}

// prefixAt refuses a folder that would add nothing, since the run would then
// test the host's software under the prefix's name.
func prefixAt(dir string) (Stack, error) {
	software := Stack{Root: "/", Prefix: dir}
	if strings.ContainsAny(dir, ":;") {
		return Stack{}, errors.New("a search path cannot hold a folder with a colon or a semicolon in its name")
	}
	if len(software.inPrefix("bin", "sbin", "lib", "lib64")) == 0 {
		if staged := software.inPrefix("usr/local/lib", "usr/lib64", "usr/lib"); len(staged) > 0 {
			return Stack{}, fmt.Errorf("it has no bin or lib folder; did you mean prefix:%s?", filepath.Dir(staged[0]))
		}
		if len(software.inPrefix("etc")) == 0 {
			return Stack{}, errors.New("it has no bin, lib or etc folder; name the folder that the build was installed in")
		}
	}
	return software, software.checkArchitecture()
}

func rootAt(dir string) (Stack, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return Stack{}, err
	}
	software := Stack{Root: dir}
	if _, found := software.first("/usr", "/lib", "/lib64", "/etc"); !found {
		return Stack{}, errors.New("it has no usr, lib or etc folder, so it is not a root file system")
	}
	return software, software.checkArchitecture()
}
