// Package stack finds the software under test.
package stack

import (
	"os"
	"path/filepath"
)

// Stack is the software under test, as this process can read it. Paths that its
// methods take and return are those that a machine sees; HostPath translates them.
type Stack struct {
	Name   string // as given to --stack
	Root   string // the folder that machines see as /
	Prefix string // a build that comes before the root's own software, or ""
}

// Host is what is installed here.
func Host() Stack { return Stack{Name: "host", Root: "/"} }

// HostPath is where this process finds a file of the stack.
func (s Stack) HostPath(path string) string { return filepath.Join(s.Root, path) }

// Env is the environment of every command that runs on the stack.
func (s Stack) Env() []string {
	if s.Root != "/" {
		return []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/tmp"}
	}
	env := os.Environ()
	if s.Prefix != "" {
		env = append(env, prepend("PATH", s.Prefix+"/bin"), prepend("LD_LIBRARY_PATH", s.Prefix+"/lib"))
	}
	return env
}

func prepend(variable, dir string) string {
	if rest := os.Getenv(variable); rest != "" {
		dir += ":" + rest
	}
	return variable + "=" + dir
}

// FindLibrary returns the file that dlopen would load for a name or a path.
func (s Stack) FindLibrary(name string) (path string, found bool) {
	if filepath.IsAbs(name) {
		return s.first(name)
	}
	return s.first(s.Prefix+"/lib/"+name, "/usr/lib/x86_64-linux-gnu/"+name, "/usr/lib64/"+name, "/usr/lib/"+name)
}

// DatConf returns the path of the stack's own dat.conf.
func (s Stack) DatConf() (path string, found bool) {
	return s.first(s.Prefix+"/etc/dat.conf", "/etc/dat.conf", "/etc/rdma/dat.conf")
}

func (s Stack) first(paths ...string) (string, bool) {
	for _, path := range paths {
		if _, err := os.Stat(s.HostPath(path)); err == nil {
			return path, true
		}
	}
	return "", false
}
