package spec

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"

	"rdmacheck/harness/machine"
)

// Log is the transcript of one observation, kept as evidence. Its methods may
// be called concurrently.
type Log struct {
	mu    sync.Mutex
	text  bytes.Buffer
	cited []string
}

// Printf adds a line.
func (l *Log) Printf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(&l.text, format, args...)
	l.text.WriteByte('\n')
}

// Run captures a command, and adds it and all that it did to the transcript.
func (l *Log) Run(ctx context.Context, node machine.Node, command machine.Command) (machine.Outcome, error) {
	outcome, err := machine.Capture(ctx, node, command)

	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(&l.text, "%s$ %s\n", node.Name(), shellescape.QuoteCommand(slices.Concat(command.Env, command.Args)))
	l.section("standard output", outcome.Stdout)
	l.section("standard error", outcome.Stderr)
	l.section("commands to simulated adapters", describeVerbs(outcome.Verbs))
	if outcome.Truncated {
		l.text.WriteString("--- the rest of the output was not kept\n")
	}
	if err != nil {
		fmt.Fprintf(&l.text, "--- %v\n\n", err)
	} else {
		fmt.Fprintf(&l.text, "--- %s after %s\n\n", outcome.Exit, outcome.Elapsed.Round(time.Millisecond))
	}
	return outcome, err
}

func (l *Log) section(title string, content []byte) {
	if len(content) > 0 {
		fmt.Fprintf(&l.text, "--- %s\n%s\n", title, bytes.TrimSuffix(content, []byte("\n")))
	}
}

func (l *Log) cite(evidence []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cited = append(l.cited, evidence...)
}

func describeVerbs(calls []machine.VerbsCall) []byte {
	var text []byte
	for _, call := range calls {
		text = fmt.Appendf(text, "pid %d %s %s: %s\n", call.PID, call.Adapter, call.Command, call.Answer())
	}
	return text
}
