package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
)

// smallRoot holds a shell, and the libraries that it and rdmacheck need.
func smallRoot(t *testing.T) string {
	g, root := NewWithT(t), t.TempDir()
	listing, err := exec.Command("ldd", "/bin/sh", testkit.Binary(t)).Output()
	g.Expect(err).NotTo(HaveOccurred())
	for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllSubmatch(append(listing, "/bin/sh (0x"...), -1) {
		g.Expect(exec.Command("install", "-D", string(match[1]), root+string(match[1])).Run()).To(Succeed())
	}
	g.Expect(os.Mkdir(filepath.Join(root, "tmp"), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(root, "tmp/own"), []byte("from the root\n"), 0o644)).To(Succeed())
	g.Expect(os.Symlink("/tmp/own", filepath.Join(root, "link"))).To(Succeed())
	return root
}

func TestStackWithItsOwnRoot(t *testing.T) {
	testkit.Need(t, "ldd")
	root := smallRoot(t)
	const script = `read line </link; echo $line
		[ -e /etc ] || echo no host files
		{ echo >/bin/new || echo >/tmp/own || echo read-only; } 2>/dev/null
		echo >/tmp/new && [ -e /proc/$$/exe ] && "$0" --version >/dev/null && echo usable`
	for _, name := range []string{"host", "sim:connectx5-ib"} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			blueprint, err := fixtures.Blueprint(name)
			g.Expect(err).NotTo(HaveOccurred())
			running, err := blueprint.Start(t.Context(), stack.Stack{Name: "root:" + root, Root: root})
			g.Expect(err).NotTo(HaveOccurred())
			defer func() { g.Expect(running.Close()).To(Succeed()) }()

			node := running.Nodes[0]
			outcome, err := machine.Capture(t.Context(), node, machine.Command{Args: []string{"sh", "-c", script, node.Executable()}})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(outcome.Stdout)).To(Equal("from the root\nno host files\nread-only\nusable\n"), "%s", outcome.Stderr)
			g.Expect(node.WriteScratch(t.Context(), "file", nil, 0o644)).Error().NotTo(HaveOccurred())
			g.Expect(os.ReadDir(filepath.Join(root, "tmp"))).To(HaveLen(1), "the root is never modified")
		})
	}
}
