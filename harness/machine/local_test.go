package machine_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/machinetest"
)

func newLocal(t *testing.T) *machine.Local {
	node := machine.NewLocal("rdmacheck", os.Environ())
	t.Cleanup(func() { NewWithT(t).Expect(node.Close()).To(Succeed()) })
	return node
}

func TestLocal(t *testing.T) {
	machinetest.CheckNode(t, newLocal(t))
}

func TestOnlyAbandonedScratchIsRemoved(t *testing.T) {
	g := NewWithT(t)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	owner := newLocal(t)
	inUse, err := owner.WriteScratch(t.Context(), "file", nil, 0o600)
	g.Expect(err).NotTo(HaveOccurred())
	abandoned := filepath.Join(temp, "rdmacheck-scratch-1")
	g.Expect(os.Mkdir(abandoned, 0o700)).To(Succeed())
	old := time.Now().Add(-time.Hour)
	for _, dir := range []string{abandoned, filepath.Dir(filepath.Dir(inUse))} {
		g.Expect(os.Chtimes(dir, old, old)).To(Succeed())
	}

	g.Expect(newLocal(t).WriteScratch(t.Context(), "file", nil, 0o600)).To(BeARegularFile())
	g.Expect(abandoned).NotTo(BeAnExistingFile())
	g.Expect(inUse).To(BeARegularFile())

	g.Expect(owner.Close()).To(Succeed())
	g.Expect(inUse).NotTo(BeAnExistingFile())
}

func TestCaptureBoundsEndlessOutput(t *testing.T) {
	g := NewWithT(t)
	outcome, err := machine.Capture(t.Context(), newLocal(t), machine.Command{Args: []string{"head", "-c", "20M", "/dev/zero"}})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(outcome.Truncated).To(BeTrue())
	g.Expect(len(outcome.Stdout)).To(Equal(8 << 20))
}
