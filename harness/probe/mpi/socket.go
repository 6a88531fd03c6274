package mpi

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// greeting is the first line on a connection to the supervisor.
type greeting struct {
	Rank   int
	Launch string // from the launch agent
}

// dialSupervisor enters the job's folder, whose path may be too long for a
// socket address. The socket blocks, as C code expects of its standard output.
func dialSupervisor(folder string, hello greeting) (*os.File, error) {
	if err := os.Chdir(folder); err != nil {
		return nil, err
	}
	descriptor, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("making a socket: %w", err)
	}
	connection := os.NewFile(uintptr(descriptor), socketName)
	if err := unix.Connect(descriptor, &unix.SockaddrUnix{Name: socketName}); err != nil {
		return nil, errors.Join(fmt.Errorf("reaching the supervisor: %w", err), connection.Close())
	}
	return connection, json.NewEncoder(connection).Encode(hello)
}
