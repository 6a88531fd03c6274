package stack

import (
	"debug/elf"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// tree writes files into a new folder. Content "-> X" makes a link to X.
func tree(t testing.TB, files map[string]string) string {
	t.Helper()
	g := NewWithT(t)
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			g.Expect(os.Symlink(target, path)).To(Succeed())
		} else {
			g.Expect(os.WriteFile(path, []byte(content), 0o755)).To(Succeed())
		}
	}
	return dir
}

func elfFor(machine elf.Machine) string {
	header := make([]byte, 64)
	copy(header, elf.ELFMAG)
	header[elf.EI_CLASS], header[elf.EI_DATA] = byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB)
	binary.LittleEndian.PutUint16(header[18:], uint16(machine))
	return string(header)
}

var (
	nativeELF  = elfFor(native.machine)
	foreignELF = elfFor(elf.EM_RISCV)
	multiarch  = "/usr/lib/" + native.triplet
)

func run(t testing.TB, input string, args ...string) string {
	t.Helper()
	command := exec.Command(args[0], args[1:]...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	return string(output)
}

// compile builds a real shared library.
func compile(t testing.TB, path, source string, flags ...string) {
	t.Helper()
	NewWithT(t).Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	run(t, source, append([]string{"gcc", "-shared", "-nostdlib", "-xc", "-", "-o", path, "-Wl,-soname," + filepath.Base(path)}, flags...)...)
}

// pathOf drops the flag that says what an empty path says too.
func pathOf(path string, _ bool) string { return path }
