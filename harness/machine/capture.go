package machine

import (
	"bytes"
	"context"
	"io"
)

// captureLimit bounds what is kept of each stream, since a broken library can print without end.
const captureLimit = 8 << 20

// Outcome is how a command ended and what it printed.
type Outcome struct {
	Exit
	Stdout, Stderr []byte
	// Truncated means that a stream was longer than what was kept.
	Truncated bool
}

// Capture runs a command and keeps its output, as well as passing it to the command's own writers.
func Capture(ctx context.Context, runner Runner, command Command) (Outcome, error) {
	stdout := &boundedBuffer{also: command.Stdout}
	stderr := &boundedBuffer{also: command.Stderr}
	command.Stdout, command.Stderr = stdout, stderr
	exit, err := runner.Run(ctx, command)
	return Outcome{
		Exit:      exit,
		Stdout:    stdout.kept.Bytes(),
		Stderr:    stderr.kept.Bytes(),
		Truncated: stdout.truncated || stderr.truncated,
	}, err
}

type boundedBuffer struct {
	kept      bytes.Buffer
	truncated bool
	also      io.Writer
}

func (b *boundedBuffer) Write(data []byte) (int, error) {
	room := min(len(data), captureLimit-b.kept.Len())
	b.kept.Write(data[:room])
	b.truncated = b.truncated || room < len(data)
	if b.also != nil {
		return b.also.Write(data)
	}
	return len(data), nil
}
