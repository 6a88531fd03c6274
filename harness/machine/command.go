package machine

import (
	"errors"
	"fmt"
	"io"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Errors of Runner.Run, with the meanings that a shell gives to 127 and 126.
var (
	ErrNotFound      = errors.New("command not found")
	ErrNotExecutable = errors.New("cannot execute")
)

// Command is a process to run on a node.
type Command struct {
	Args []string // Args[0] is looked up in the node's PATH
	Env  []string // added to the stack's environment
	Dir  string   // the node's working directory if empty
	// Timeout kills the command and sets Exit.TimedOut. Zero means no limit.
	Timeout time.Duration
	// EndsWithStdin marks a command that cleans up and exits once its input
	// closes. It is left to do so when the process that started it dies.
	EndsWithStdin bool

	Stdin          io.Reader // nil is empty
	Stdout, Stderr io.Writer // nil discards
}

// Exit is how a command ended.
type Exit struct {
	Code     int            // 128 plus the signal, if one ended it
	Signal   syscall.Signal // zero if it exited
	TimedOut bool
	Elapsed  time.Duration
	CPU      time.Duration // of the command and the children that it waited for
	// Verbs is what the command and its children asked of simulated adapters.
	Verbs []VerbsCall
}

// VerbsCall is one command that a simulated adapter received.
type VerbsCall struct {
	Adapter string
	PID     int
	Command string
	Errno   syscall.Errno // zero if it succeeded
	// Unknown marks a command that the simulator does not implement. A failure
	// that follows from it is not the stack's.
	Unknown bool
}

// Answer says in a few words what became of the command.
func (c VerbsCall) Answer() string {
	switch {
	case c.Unknown:
		return "not simulated"
	case c.Errno != 0:
		return c.Errno.Error()
	default:
		return "ok"
	}
}

// Succeeded reports whether the command exited by itself with status 0.
func (e Exit) Succeeded() bool { return e.Code == 0 && !e.TimedOut }

// String completes the sentence "the command ...".
func (e Exit) String() string {
	switch {
	case e.TimedOut:
		return "did not end in time"
	case e.Signal != 0:
		return "was killed by " + unix.SignalName(e.Signal)
	default:
		return fmt.Sprintf("exited with status %d", e.Code)
	}
}
