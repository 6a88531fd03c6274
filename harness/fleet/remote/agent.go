package remote

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/role"
)

var agentRole = role.Define("fleet-agent", serveAgent)

// serveAgent offers this node on standard input and output until the input ends.
func serveAgent([]string) error {
	executable, err := role.Executable()
	if err != nil {
		return err
	}
	// Catching SIGPIPE turns a lost connection into an error, after which the node is tidied.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
	defer stop()

	input, output := Connect(os.Stdin, os.Stdout)
	node := machine.NewLocal(executable, os.Environ())
	return errors.Join(agent.Serve(ctx, Duplex(input, output), node), node.Close())
}

// Duplex joins an input and an output into a stream whose reads end when it is closed.
func Duplex(input io.Reader, output io.Writer) io.ReadWriteCloser {
	// A read of standard input cannot be interrupted, but one of a pipe can.
	closable, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, input)
		feed.CloseWithError(err)
	}()
	return struct {
		io.ReadCloser
		io.Writer
	}{closable, output}
}
