package remote

import (
	"encoding/base64"
	"io"
	"os"
	"strings"
	"sync"
	"time"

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

// Connect is the first act of a role that bootstrap.sh has started. It returns
// the streams to the coordinator, and ends the process if that outlives its input.
func Connect(input io.Reader, output io.Writer) (io.Reader, io.Writer) {
	hideLauncher()
	_, _ = io.WriteString(output, "\n") // Login scripts may have left a line unfinished.
	frames := &frameWriter{lines: output}
	go frames.beat()
	return lifeline{input}, frames
}

// lifeline ends a process that is stuck, on a dead file server or a hung adapter,
// while the coordinator still waits for the node to tidy up.
type lifeline struct{ io.Reader }

func (l lifeline) Read(data []byte) (int, error) {
	n, err := l.Reader.Read(data)
	if err != nil {
		time.AfterFunc(tidyGrace*3/4, func() { os.Exit(role.ExitFault) })
	}
	return n, err
}

// hideLauncher hides the job step, in which an MPI would take itself for one of
// srun's tasks or spread over the whole allocation.
func hideLauncher() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		switch family, _, _ := strings.Cut(name, "_"); family {
		case "SLURM", "SLURMD", "SRUN", "PMI", "PMIX":
			_ = os.Unsetenv(name) // The name is valid.
		}
	}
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
