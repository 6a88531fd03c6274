// Package role lets the one binary start itself as a worker, an agent or a probe.
package role

import (
	"fmt"
	"os"
	"strings"
)

// marker keeps roles apart from the commands that users type.
const marker = "__"

// Role is a hidden entry point of the binary.
type Role string

var mains = map[string]func(args []string) error{}

// Define registers a role. Call it from a package-level variable declaration.
func Define(name string, main func(args []string) error) Role {
	if _, taken := mains[name]; taken {
		panic("role defined twice: " + name)
	}
	mains[name] = main
	return Role(name)
}

// Args is the command line on which executable plays the role.
func (r Role) Args(executable string, args ...string) []string {
	return append([]string{executable, marker + string(r)}, args...)
}

// ExitFault is the exit status of a role that returned an error.
const ExitFault = 125

// Dispatch plays the role that the command line names and exits. It returns if
// the command line names none.
func Dispatch() {
	if len(os.Args) < 2 {
		return
	}
	name, marked := strings.CutPrefix(os.Args[1], marker)
	main, defined := mains[name]
	if !marked || !defined {
		return
	}
	if err := main(os.Args[2:]); err != nil {
		fmt.Fprintf(os.Stderr, "rdmacheck %s: %v\n", name, err)
		os.Exit(ExitFault)
	}
	os.Exit(0)
}

// Executable is the path of the binary that plays the roles. Tests that run
// specs in their own process point it at a built rdmacheck.
var Executable = os.Executable
