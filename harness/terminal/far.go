package terminal

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"

	"rdmacheck/harness/role"
)

// lastWords is how long a job that outlives the command may keep the terminal open.
const lastWords = 2 * time.Second

// farEnd runs its arguments on a new terminal, and exits as a shell would report them.
var farEnd = role.Define("terminal", func(args []string) error {
	inputs := gob.NewDecoder(os.Stdin)
	var first input
	if err := inputs.Decode(&first); err != nil {
		return err
	}
	command := exec.Command(args[0], args[1:]...)
	terminal, err := pty.StartWithSize(command, first.Size)
	if err != nil {
		fmt.Fprintf(os.Stderr, "rdmacheck: %v\r\n", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			os.Exit(127)
		}
		os.Exit(126)
	}
	go obey(inputs, terminal)
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(os.Stdout, terminal) // A terminal ends with an error.
	}()

	_ = command.Wait() // The status tells all.
	select {
	case <-drained:
	case <-time.After(lastWords):
	}
	if status, ok := command.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		os.Exit(128 + int(status.Signal()))
	}
	os.Exit(command.ProcessState.ExitCode())
	return nil
})

func obey(inputs *gob.Decoder, terminal *os.File) {
	for {
		var next input
		if inputs.Decode(&next) != nil {
			return
		}
		if next.Size != nil {
			_ = pty.Setsize(terminal, next.Size)
		}
		_, _ = terminal.Write(next.Keys) // A command need not read all its input.
	}
}
