package mpi

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/sync/errgroup"

	"rdmacheck/harness/machine"
	probe "rdmacheck/harness/probe/mpi"
)

const (
	// backstop ends a job whose supervisor has stopped keeping time. It gives an error, never a verdict.
	backstop = 40 * time.Minute
	// maxTranscript bounds the evidence of one job, in bytes.
	maxTranscript = 1 << 20
	// maxEvent allows for a longest line in which every byte is escaped.
	maxEvent = 1 << 20
)

// launch is a job under way.
type launch struct {
	nodes []machine.Node
	parts []probe.Launch // one for each node

	mu         sync.Mutex
	watch      *watch
	transcript bytes.Buffer
	verbs      []machine.VerbsCall
	// daemon carries the launcher's command for the second node.
	daemon chan string
}

func (s *Site) prepare(ctx context.Context, job Job, nodes []machine.Node) (*launch, error) {
	l := &launch{nodes: nodes, watch: newWatch(s, job, len(nodes)), daemon: make(chan string, 1)}
	executable := nodes[0].Executable()
	script := probe.PretendAgent(executable)
	if len(nodes) > 1 {
		script = probe.RelayAgent(executable)
	}
	program := probe.Program{Library: job.MPI.library, ABI: job.MPI.abi, Bytes: MessageBytes, Fork: job.Placement == OneProcess}
	var places []hosts
	for _, node := range nodes {
		agent, err := node.WriteScratch(ctx, "agent", script, 0o700)
		if err != nil {
			return nil, err
		}
		where := hosts{folder: filepath.Dir(agent), agent: agent, address: "127.0.0.1", netdev: "lo"}
		if len(nodes) > 1 {
			where.address, where.netdev = s.address, s.netdev
		}
		places = append(places, where)
		program.Folders = append(program.Folders, where.folder)
		program.Executables = append(program.Executables, node.Executable())
		l.parts = append(l.parts, probe.Launch{Folder: where.folder, Unset: job.unset(), Set: job.settings(where)})
	}
	l.parts[0].Command = program.Args()
	if job.Placement != OneProcess {
		l.parts[0].Command = slices.Concat([]string{job.MPI.launcher}, job.MPI.launcherArgs(job, places[0]), program.Args())
	}
	return l, nil
}

func (l *launch) follow(ctx context.Context, log Transcript) (*Run, error) {
	group, ctx := errgroup.WithContext(ctx)
	wanted, end := context.WithCancel(ctx)
	defer end()
	group.Go(func() error {
		defer end()
		return l.supervise(ctx, wanted, end, 0)
	})
	group.Go(func() error {
		select {
		case command := <-l.daemon:
			// The daemon is given the launcher's settings, and checks that the agent among them exists.
			command = strings.ReplaceAll(command, l.parts[0].Folder, l.parts[1].Folder)
			l.parts[1].Command, l.parts[1].Linger = []string{"/bin/sh", "-c", command}, true
			return l.supervise(ctx, wanted, end, 1)
		case <-wanted.Done():
			return nil
		}
	})
	err := group.Wait()
	run := l.watch.conclude()
	run.keepVerbs(l.verbs)
	log.Printf("=== %s, %s\n%s%s=== %s, after %+v\n", run.MPI.Name, run.Job, &l.transcript, summariseVerbs(l.verbs),
		cmp.Or(run.Problem, string(run.Outcome)), l.watch.clocks)
	if err != nil {
		return nil, err
	}
	return run, l.ownFault(run)
}

// supervise runs one node's part until it ends or is no longer wanted. It calls end to end the whole job.
func (l *launch) supervise(ctx, wanted context.Context, end func(), node int) error {
	part := l.parts[node]
	l.mu.Lock()
	fmt.Fprintf(&l.transcript, "%s$ %s %s\n", l.nodes[node].Name(), ShellSettings(part.Set), shellescape.QuoteCommand(part.Command))
	l.mu.Unlock()

	input, keepAlive := io.Pipe()
	defer keepAlive.Close()
	defer context.AfterFunc(wanted, func() { _ = keepAlive.Close() })()
	events, output := io.Pipe()
	var reading sync.WaitGroup
	var readErr error
	reading.Go(func() {
		readErr = l.read(node, events, end)
		_, _ = io.Copy(io.Discard, events) // The supervisor must not block.
	})
	var complaint strings.Builder
	// An interrupted run closes the input too, so that the supervisor can clear up.
	exit, err := l.nodes[node].Run(context.WithoutCancel(ctx), machine.Command{
		Args: part.Args(l.nodes[node].Executable()), Timeout: backstop,
		EndsWithStdin: true, Stdin: input, Stdout: output, Stderr: &complaint,
	})
	_ = output.Close() // A pipe always closes.
	reading.Wait()

	l.mu.Lock()
	defer l.mu.Unlock()
	l.verbs = append(l.verbs, exit.Verbs...)
	if err := cmp.Or(err, readErr, context.Cause(ctx)); err != nil {
		return err
	}
	if !exit.Succeeded() {
		return fmt.Errorf("the job's supervisor %s: %.300s", exit, complaint.String())
	}
	return nil
}

func (l *launch) read(node int, events io.Reader, end func()) error {
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		var event probe.Event
		if err := json.Unmarshal(lines.Bytes(), &event); err != nil {
			end()
			return fmt.Errorf("reading the job's supervisor: %w", err)
		}
		if event.Launch != "" && len(l.nodes) > 1 {
			select {
			case l.daemon <- event.Launch:
			default: // There is only one other node.
			}
		}
		l.mu.Lock()
		l.record(event)
		goOn := l.watch.see(node, event)
		l.mu.Unlock()
		if !goOn {
			end()
		}
	}
	return lines.Err()
}

func (l *launch) record(event probe.Event) {
	source := fmt.Sprintf("rank %d", event.Rank)
	if event.Rank == probe.Launcher {
		source = "launch"
	}
	switch {
	case l.transcript.Len() > maxTranscript:
	case event.Output != "":
		fmt.Fprintf(&l.transcript, "%s| %s\n", source, event.Output)
	case event.Progress != nil:
		fmt.Fprintf(&l.transcript, "%s: %s\n", source, event.Progress)
	case event.End != nil:
		fmt.Fprintf(&l.transcript, "%s: %s\n", source, machine.Exit{Code: event.End.Code, Signal: event.End.Signal})
	}
}

// ownFault keeps a failure of rdmacheck's probe or agent from being blamed on the MPI.
func (l *launch) ownFault(run *Run) error {
	for _, line := range run.Output {
		own := strings.HasPrefix(line.Text, "rdmacheck mpi-") || strings.Contains(line.Text, l.parts[0].Folder+"/agent")
		if own && run.Broke() && run.Reached == probe.NotStarted {
			return fmt.Errorf("the job could not be started (TMPDIR must allow programs to run): %.300s", line.Text)
		}
	}
	return nil
}

func summariseVerbs(calls []machine.VerbsCall) string {
	counts := map[machine.VerbsCall]int{}
	var kinds []machine.VerbsCall
	for _, call := range calls {
		call.PID = 0
		if counts[call]++; counts[call] == 1 {
			kinds = append(kinds, call)
		}
	}
	var text strings.Builder
	for _, call := range kinds {
		fmt.Fprintf(&text, "verbs: %d x %s %s: %s\n", counts[call], call.Adapter, call.Command, call.Answer())
	}
	return text.String()
}
