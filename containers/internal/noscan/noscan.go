// Package noscan keeps testcontainers-go from slowing every start of rdmacheck.
//
// While it initialises, testcontainers-go reads the /proc entry of every
// process to derive a session id for its reaper, which rdmacheck does not use.
// Every probe would pay for that, and most on the largest nodes. Its process
// library looks for /proc in $HOST_PROC, and a random id serves if that fails.
//
// Go initialises the first ready package in order of import path. This one
// imports only syscall and sorts before "time", which os and so all of
// testcontainers-go wait for. Importing anything more would break that.
package noscan

import "syscall"

const variable = "HOST_PROC"

var original, wasSet = syscall.Getenv(variable)

func init() {
	_ = syscall.Setenv(variable, "/dev/null")
}

// Restore puts the environment back. Call it from the init function of a
// package that imports testcontainers-go.
func Restore() {
	if wasSet {
		_ = syscall.Setenv(variable, original)
		return
	}
	_ = syscall.Unsetenv(variable)
}
