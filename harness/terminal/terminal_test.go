package terminal_test

import (
	"io"
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"rdmacheck/harness/testkit"
)

func TestShellOnAnotherMachine(t *testing.T) {
	testkit.Need(t, "bash", "stty")
	g, screen := NewWithT(t), gbytes.NewBuffer()
	command := exec.CommandContext(t.Context(), testkit.Binary(t), "exec", "--on", "sim:none", "--", "env", "PS1=ready>", "HISTFILE=", "bash", "--norc")
	terminal, err := pty.StartWithSize(command, &pty.Winsize{Rows: 31, Cols: 97})
	g.Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()
	go func() { _, _ = io.Copy(screen, terminal) }()
	converse := func(keys, answer string) {
		g.Expect(terminal.WriteString(keys)).Error().NotTo(HaveOccurred())
		g.Eventually(screen, time.Minute).Should(gbytes.Say("%s", answer))
	}

	converse("", "ready>")
	converse("stty size\r", "31 97")
	g.Expect(pty.Setsize(terminal, &pty.Winsize{Rows: 40, Cols: 120})).To(Succeed())
	converse("until stty size | grep ^40; do sleep 0.1; done\r", "40 120")
	converse("sh -c 'echo $((6*7))!; exec sleep 600'\r", "42!")
	converse("\x03", "ready>")
	converse("exit 7\r", "exit")
	g.Expect(command.Wait()).To(MatchError("exit status 7"))
}
