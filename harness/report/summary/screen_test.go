package summary

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/report/reporttest"
)

func TestColourIsForTerminalsWithoutNoColor(t *testing.T) {
	g := NewWithT(t)
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	g.Expect(err).NotTo(HaveOccurred())
	defer terminal.Close()
	g.Expect(unix.IoctlSetWinsize(int(terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80})).To(Succeed())

	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")
	g.Expect(ScreenOf(terminal)).To(Equal(Screen{Columns: 80, Rows: 23, Colour: true, Wrap: true}))
	g.Expect(render(g, reporttest.Host(1), Options{Screen: ScreenOf(terminal)})).To(ContainSubstring("\x1b[1;32mPASSED"))
	g.Expect(ScreenOf(&strings.Builder{})).To(Equal(Log))

	t.Setenv("NO_COLOR", "1")
	g.Expect(render(g, reporttest.Host(1), Options{Screen: ScreenOf(terminal)})).NotTo(ContainSubstring("\x1b"))
}
