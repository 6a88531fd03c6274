package remote

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/role"
)

// A node writes whole lines, because slurmstepd holds back output until a line
// ends. They are marked, because login scripts and task prologs print too.
const (
	shipMark = "@rdmacheck ship "
	dataMark = "@rdmacheck data "

	maxFrameBytes = 32 << 10
	heartbeat     = time.Second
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

	// Login scripts may have left a line unfinished.
	if _, err := os.Stdout.WriteString("\n"); err != nil {
		return err
	}
	output := &frameWriter{lines: os.Stdout}
	go output.beat()
	node := machine.NewLocal(executable, withoutLauncher(os.Environ()))
	return errors.Join(agent.Serve(ctx, Stdio(output), node), node.Close())
}

// Stdio joins standard input and an output into a stream whose reads end when it is closed.
func Stdio(output io.Writer) io.ReadWriteCloser {
	// A read of standard input cannot be interrupted, but one of a pipe can.
	input, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, os.Stdin)
		feed.CloseWithError(err)
	}()
	return struct {
		io.ReadCloser
		io.Writer
	}{input, output}
}

// withoutLauncher hides the job step, in which an MPI would take itself for
// one of srun's tasks or spread over the whole allocation.
func withoutLauncher(env []string) []string {
	var kept []string
	for _, variable := range env {
		family, _, _ := strings.Cut(variable, "_")
		switch family {
		case "SLURM", "SLURMD", "SRUN", "PMI", "PMIX":
		default:
			kept = append(kept, variable)
		}
	}
	return kept
}

// frameWriter writes bytes as marked lines of base64.
type frameWriter struct {
	mu    sync.Mutex
	lines io.Writer
}

func (w *frameWriter) Write(data []byte) (int, error) {
	for written := 0; written < len(data); written += maxFrameBytes {
		if err := w.frame(data[written:min(len(data), written+maxFrameBytes)]); err != nil {
			return written, err
		}
	}
	return len(data), nil
}

func (w *frameWriter) frame(data []byte) error {
	line := append(base64.StdEncoding.AppendEncode([]byte(dataMark), data), '\n')
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.lines.Write(line)
	return err
}

// beat writes empty frames, which tell a busy node from a hung one.
func (w *frameWriter) beat() {
	for w.frame(nil) == nil {
		time.Sleep(heartbeat)
	}
}
