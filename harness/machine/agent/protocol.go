// Package agent carries a machine.Node over a byte stream: a socket into a
// namespace, a VM's serial port, or the input and output of ssh.
//
// Each call has a yamux stream of its own, with gob messages on it.
package agent

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/hashicorp/yamux"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/topology"
)

type operation int

const (
	opHello operation = iota
	opTopology
	opReadFile
	opWriteScratch
	opRun
	opCancel
)

// request opens a call. After an opRun, the rest of the stream is the command's input.
type request struct {
	Operation operation
	Path      string
	Content   []byte
	Mode      fs.FileMode
	Command   machine.Command // without its streams
	Stream    uint32          // the call to cancel
}

// reply is output of a running command, or, with Last set, the end of a call.
type reply struct {
	Stdout, Stderr []byte

	Last       bool
	Err        *remoteError
	Name       string
	Executable string
	Path       string
	Content    []byte
	Topology   topology.Topology
	Exit       machine.Exit
}

// sentinels are the errors that errors.Is still finds after the crossing.
var sentinels = []error{machine.ErrNotFound, machine.ErrNotExecutable, fs.ErrNotExist, fs.ErrPermission}

type remoteError struct {
	Message   string
	Sentinels []int
}

func newRemoteError(err error) *remoteError {
	if err == nil {
		return nil
	}
	remote := &remoteError{Message: err.Error()}
	for index, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			remote.Sentinels = append(remote.Sentinels, index)
		}
	}
	return remote
}

func (e *remoteError) Error() string { return e.Message }

func (e *remoteError) Unwrap() []error {
	var wrapped []error
	for _, index := range e.Sentinels {
		wrapped = append(wrapped, sentinels[index])
	}
	return wrapped
}

// sessionConfig has no timers of its own: a starved VM is slow, not dead, and
// callers set deadlines through their contexts.
func sessionConfig() *yamux.Config {
	config := yamux.DefaultConfig()
	config.EnableKeepAlive = false
	config.ConnectionWriteTimeout = 24 * time.Hour
	config.StreamOpenTimeout = 0
	config.StreamCloseTimeout = 0
	config.LogOutput = io.Discard
	return config
}
