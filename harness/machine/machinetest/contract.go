// Package machinetest checks that a machine.Node keeps the interface's promises.
package machinetest

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/machine"
)

// CheckNode runs one subtest for each promise. The node needs a POSIX shell.
func CheckNode(t *testing.T, node machine.Node) {
	for name, check := range map[string]func(context.Context, *WithT, machine.Node){
		"passes streams and status":     passesStreams,
		"carries large streams":         carriesLargeStreams,
		"reports a signal":              reportsSignal,
		"reports a missing command":     reportsMissingCommand,
		"ends a command at its timeout": endsAtTimeout,
		"ends a cancelled command":      endsWhenCancelled,
		"ends what a command left":      endsLeftovers,
		"keeps scratch files":           keepsScratchFiles,
	} {
		t.Run(name, func(t *testing.T) { check(t.Context(), NewWithT(t), node) })
	}
}

func shell(script string) []string { return []string{"sh", "-c", script} }

func passesStreams(ctx context.Context, g *WithT, node machine.Node) {
	outcome, err := machine.Capture(ctx, node, machine.Command{
		Args:  shell(`cat; echo "$GREETING from $(pwd)" >&2; exit 3`),
		Env:   []string{"GREETING=hello"},
		Dir:   "/usr",
		Stdin: strings.NewReader("input"),
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(outcome.Stdout)).To(Equal("input"))
	g.Expect(string(outcome.Stderr)).To(Equal("hello from /usr\n"))
	g.Expect(outcome.Code).To(Equal(3))
}

func carriesLargeStreams(ctx context.Context, g *WithT, node machine.Node) {
	sent := bytes.Repeat([]byte("\x00\r\n\xff 0123456789"), 100_000)
	outcome, err := machine.Capture(ctx, node, machine.Command{Args: []string{"cat"}, Stdin: bytes.NewReader(sent)})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(bytes.Equal(outcome.Stdout, sent)).To(BeTrue(), "sent %d bytes and got %d", len(sent), len(outcome.Stdout))
}

func reportsSignal(ctx context.Context, g *WithT, node machine.Node) {
	exit, err := node.Run(ctx, machine.Command{Args: shell("kill -TERM $$")})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(exit.Signal).To(Equal(syscall.SIGTERM))
	g.Expect(exit.String()).To(Equal("was killed by SIGTERM"))
}

func reportsMissingCommand(ctx context.Context, g *WithT, node machine.Node) {
	_, err := node.Run(ctx, machine.Command{Args: []string{"no-such-program"}})
	g.Expect(err).To(MatchError(machine.ErrNotFound))
}

func endsAtTimeout(ctx context.Context, g *WithT, node machine.Node) {
	open, _ := io.Pipe() // Input that never ends must not hold up the call.
	defer open.Close()
	exit, err := node.Run(ctx, machine.Command{Args: shell(`trap "" TERM; sleep 600`), Timeout: 100 * time.Millisecond, Stdin: open})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(exit.TimedOut).To(BeTrue())
	g.Expect(exit.Succeeded()).To(BeFalse())
}

type cancelOnWrite struct {
	cancel  context.CancelFunc
	written bytes.Buffer
}

func (c *cancelOnWrite) Write(data []byte) (int, error) {
	defer c.cancel()
	return c.written.Write(data)
}

func endsWhenCancelled(ctx context.Context, g *WithT, node machine.Node) {
	runCtx, cancel := context.WithCancel(ctx)
	pid := &cancelOnWrite{cancel: cancel}
	_, err := node.Run(runCtx, machine.Command{Args: shell("echo $$; exec sleep 600"), Stdout: pid})
	g.Expect(err).To(MatchError(context.Canceled))
	expectEnded(ctx, g, node, pid.written.String())
}

func endsLeftovers(ctx context.Context, g *WithT, node machine.Node) {
	outcome, err := machine.Capture(ctx, node, machine.Command{Args: shell("sleep 600 & echo $!")})
	g.Expect(err).NotTo(HaveOccurred())
	expectEnded(ctx, g, node, string(outcome.Stdout))
}

// expectEnded accepts a zombie, whose command line is empty.
func expectEnded(ctx context.Context, g *WithT, node machine.Node, pid string) {
	g.Expect(pid).To(MatchRegexp(`^\d+\n$`))
	g.Eventually(func() []byte {
		commandLine, _ := node.ReadFile(ctx, "/proc/"+strings.TrimSpace(pid)+"/cmdline")
		return commandLine
	}, time.Minute).Should(BeEmpty())
}

func keepsScratchFiles(ctx context.Context, g *WithT, node machine.Node) {
	script := []byte("#!/bin/sh\necho ran\n")
	path, err := node.WriteScratch(ctx, "script", script, 0o700)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(node.WriteScratch(ctx, "script", nil, 0o600)).NotTo(Equal(path))
	g.Expect(node.ReadFile(ctx, path)).To(Equal(script))
	g.Expect(machine.Capture(ctx, node, machine.Command{Args: []string{path}})).To(HaveField("Stdout", []byte("ran\n")))

	_, err = node.ReadFile(ctx, path+".missing")
	g.Expect(err).To(MatchError(fs.ErrNotExist))
}
