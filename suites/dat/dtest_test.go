package dat_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

func TestConnectAgreesWithDtestBetweenTwoNodes(t *testing.T) {
	needDAT(t)
	t.Parallel()
	g := NewWithT(t)
	datConf := writeDatConf(t, line("cma", cma, "ib0 0"), line("scm", scm, "rxe0 1"), line("ucm", ucm, "rxe0 1"))
	run := testkit.Run(t, "--on", "soft-roce-pair", "--dat-conf", datConf, "--only", "dat.connect", "--only", "dat.cr.query", "--only", "dat.transfer.rdma-*")

	blueprint, err := fixtures.Blueprint("soft-roce-pair")
	g.Expect(err).NotTo(HaveOccurred())
	pair, err := blueprint.Start(t.Context(), stack.Host())
	g.Expect(err).NotTo(HaveOccurred())
	defer func() { g.Expect(pair.Close()).To(Succeed()) }()

	var passed []string
	for _, name := range []string{"cma", "scm", "ucm"} {
		if !dtestPasses(t, pair, datConf, name) {
			expectResult(t, run, "dat.connect", name, verdict.Fail, "")
			continue
		}
		passed = append(passed, name)
		for _, requirement := range []string{"dat.connect", "dat.cr.query", "dat.transfer.rdma-read", "dat.transfer.rdma-write"} {
			expectResult(t, run, requirement, name, verdict.Pass, "")
		}
	}
	g.Expect(passed).To(ConsistOf("cma", "scm"), "the comparison needs providers of both kinds")
}

// dtestPasses tries again unless dtest's answer is plain, because its client
// can overtake its server.
func dtestPasses(t *testing.T, pair *machine.Machine, datConf, name string) bool {
	t.Helper()
	for range 5 {
		output := dtestOnce(t, pair, datConf, name)
		t.Logf("dtest on %s:\n%s", name, output)
		switch {
		case bytes.Contains(output, []byte("Complete. PASSED")):
			return true
		// The second is dtest's word for an address with no LID.
		case bytes.Contains(output, []byte("Error dat_ep_connect")), bytes.Contains(output, []byte("No valid data was received")):
			return false
		}
	}
	t.Fatalf("dtest on %s neither passed nor failed to connect", name)
	return false
}

// dtestOnce returns what the client printed.
func dtestOnce(t *testing.T, pair *machine.Machine, datConf, name string) []byte {
	t.Helper()
	dtest := func(args ...string) machine.Command {
		return machine.Command{
			Args: append([]string{"dtest", "-P", name, "-b", "64", "-B", "10"}, args...),
			Env:  []string{"DAT_OVERRIDE=" + datConf}, Timeout: time.Minute,
		}
	}
	ctx, stopServer := context.WithCancel(t.Context())
	progress, stdout := io.Pipe()
	go func() {
		server := dtest("-s")
		server.Stdout = stdout
		_, err := pair.Nodes[1].Run(ctx, server)
		stdout.CloseWithError(err)
	}()
	for lines := bufio.NewScanner(progress); lines.Scan(); {
		if strings.Contains(lines.Text(), "waiting for client") {
			break
		}
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(io.Discard, progress) // It ends with the server.
	}()

	client, err := machine.Capture(t.Context(), pair.Nodes[0], dtest("-h", "192.0.2.2"))
	stopServer()
	<-drained
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return append(client.Stdout, client.Stderr...)
}
