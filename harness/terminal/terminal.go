// Package terminal gives a command on another machine a terminal there, joined to the user's.
package terminal

import (
	"context"
	"encoding/gob"
	"io"
	"os"
	"os/signal"
	"sync"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"rdmacheck/harness/machine"
)

// input is what the far end reads: keys, or the window's new size.
type input struct {
	Keys []byte
	Size *pty.Winsize
}

// Run is runner.Run. If all the command's streams are the terminal at which
// the user sits, the command gets line editing, job control and Ctrl-C.
func Run(ctx context.Context, runner machine.Runner, command machine.Command) (machine.Exit, error) {
	keyboard, _ := command.Stdin.(*os.File)
	if _, here := runner.(*machine.Local); here || !inForeground(command.Stdin, command.Stdout, command.Stderr) {
		return runner.Run(ctx, command)
	}
	cooked, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return machine.Exit{}, err
	}
	defer term.Restore(int(keyboard.Fd()), cooked) //nolint:errcheck // It fails only if the terminal has gone.

	resized := make(chan os.Signal, 1)
	signal.Notify(resized, unix.SIGWINCH)
	defer close(resized)
	defer signal.Stop(resized)

	reader, writer := io.Pipe()
	defer reader.Close()
	go forward(keyboard, resized, &sender{encoder: gob.NewEncoder(writer)})

	command.Args, command.Stdin = farEnd.Args(runner.Executable(), command.Args...), reader
	command.Env = append(command.Env, "TERM="+os.Getenv("TERM"))
	return runner.Run(ctx, command)
}

func inForeground(streams ...any) bool {
	for _, stream := range streams {
		file, isFile := stream.(*os.File)
		if !isFile {
			return false
		}
		if group, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP); err != nil || group != unix.Getpgrp() {
			return false
		}
	}
	return true
}

// forward sends the size first, since the far end waits for it.
func forward(keyboard *os.File, resized <-chan os.Signal, to *sender) {
	sendSize := func() {
		size, _ := pty.GetsizeFull(keyboard)
		_ = to.send(input{Size: size})
	}
	sendSize()
	go func() { _, _ = io.Copy(to, keyboard) }() // It ends with this process.
	for range resized {
		sendSize()
	}
}

type sender struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (s *sender) send(message input) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.encoder.Encode(message)
}

func (s *sender) Write(keys []byte) (int, error) { return len(keys), s.send(input{Keys: keys}) }
