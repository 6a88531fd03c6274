package fleet

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"rdmacheck/harness/machine"
)

// hangUpGrace is how long a command has to tidy up after its input has ended.
const hangUpGrace = 10 * time.Second

// stdio is the input and output of a command on a node.
type stdio struct {
	*io.PipeReader
	input *io.PipeWriter
	ended chan struct{}
	kill  context.CancelFunc
}

// openStdio starts a command that ends with its input. If it fails, reads give the reason.
func openStdio(ctx context.Context, node machine.Runner, args []string) io.ReadWriteCloser {
	stdin, input := io.Pipe()
	output, stdout := io.Pipe()
	ctx, kill := context.WithCancel(ctx)
	stream := &stdio{PipeReader: output, input: input, ended: make(chan struct{}), kill: kill}
	go func() {
		defer close(stream.ended)
		err := runOn(ctx, node, machine.Command{Args: args, EndsWithStdin: true, Stdin: stdin, Stdout: ignoreHangUp{stdout}})
		stdout.CloseWithError(err)
		stdin.CloseWithError(err)
	}()
	return stream
}

func (s *stdio) Write(data []byte) (int, error) { return s.input.Write(data) }

// Close waits for the command to end.
func (s *stdio) Close() error {
	_ = s.input.Close()
	_ = s.PipeReader.Close()
	defer time.AfterFunc(hangUpGrace, s.kill).Stop()
	<-s.ended
	s.kill()
	return nil
}

// ignoreHangUp keeps a command from being killed for output that nobody awaits any more.
type ignoreHangUp struct{ io.Writer }

func (w ignoreHangUp) Write(data []byte) (int, error) {
	_, _ = w.Writer.Write(data)
	return len(data), nil
}

// runOn makes a command's failure an error that quotes it.
func runOn(ctx context.Context, node machine.Runner, command machine.Command) error {
	var stderr strings.Builder
	command.Stderr = &stderr
	exit, err := node.Run(ctx, command)
	if err == nil && !exit.Succeeded() {
		return fmt.Errorf("%s %s: %.500s", command.Args[0], exit, strings.TrimSpace(stderr.String()))
	}
	return err
}
