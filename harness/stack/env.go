package stack

import (
	"os"
	"slices"
	"strings"
)

const defaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// Env is the environment of every command that runs on the stack. Another root
// inherits nothing from this process, whose settings name the host's files.
func (s Stack) Env() []string {
	env := environment{"PATH=" + defaultPath, "HOME=/tmp"}
	if s.Root == "/" {
		env = os.Environ()
	}
	for _, setting := range s.Variables {
		name, value, _ := strings.Cut(setting, "=")
		env.set(name, value)
	}
	env.prepend("PATH", s.inPrefix("bin", "sbin"))
	env.prepend("LD_LIBRARY_PATH", s.prefixLibraryDirs())
	if files := s.inPrefix(datConfLocations...); len(files) > 0 {
		env.set(datOverride, files[0])
	}
	return env
}

func (s Stack) prefixLibraryDirs() []string {
	return s.inPrefix("lib/"+native.triplet, "lib64", "lib")
}

type environment []string

func (e environment) lookup(name string) (value string, found bool) {
	for _, setting := range e {
		if value, found := strings.CutPrefix(setting, name+"="); found {
			return value, true
		}
	}
	return "", false
}

func (e *environment) set(name, value string) {
	others := slices.DeleteFunc(*e, func(setting string) bool { return strings.HasPrefix(setting, name+"=") })
	*e = append(others, name+"="+value)
}

func (e *environment) prepend(name string, dirs []string) {
	if len(dirs) == 0 {
		return
	}
	if rest, _ := e.lookup(name); rest != "" {
		dirs = append(dirs, rest)
	}
	e.set(name, strings.Join(dirs, ":"))
}
