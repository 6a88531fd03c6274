package dat_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
)

const (
	cma = "libdaplofa.so.2"
	scm = "libdaploscm.so.2"
	ucm = "libdaploucm.so.2"
)

// needDAT is for tests that run Debian's dapl.
func needDAT(t *testing.T) {
	t.Helper()
	testkit.Slow(t)
	testkit.Need(t, "gcc", "dtest", "qemu-system-x86_64", "/usr/include/dat2/udat.h")
}

func hostLibrary(t *testing.T, name string) string {
	t.Helper()
	path, found := stack.Host().FindLibrary(name)
	NewWithT(t).Expect(found).To(BeTrue(), "%s is not installed", name)
	return path
}

func compile(t *testing.T, library string, args ...string) {
	t.Helper()
	flags := []string{"-shared", "-fPIC", "-Wall", "-Werror", "-o", library, "-Wl,-soname," + filepath.Base(library)}
	output, err := exec.Command("gcc", append(flags, args...)...).CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
}

// shimmedPrefix builds a prefix whose libdat2 is a shim from testdata. The real
// library stands behind it under another soname.
func shimmedPrefix(t *testing.T, shim string) string {
	t.Helper()
	g := NewWithT(t)
	const alias = "libdatR.so.2" // as long as the real name, which it overwrites
	prefix := t.TempDir()
	lib := filepath.Join(prefix, "lib")
	g.Expect(os.Mkdir(lib, 0o755)).To(Succeed())

	original, err := os.ReadFile(hostLibrary(t, datconf.RegistryLibrary))
	g.Expect(err).NotTo(HaveOccurred())
	renamed := bytes.ReplaceAll(original, []byte(datconf.RegistryLibrary+"\x00"), []byte(alias+"\x00"))
	g.Expect(os.WriteFile(filepath.Join(lib, alias), renamed, 0o644)).To(Succeed())

	compile(t, filepath.Join(lib, datconf.RegistryLibrary), "testdata/shim/"+shim+".c", "-Wl,--no-as-needed", filepath.Join(lib, alias))
	return prefix
}

// line is a dat.conf entry. Its platform parameters differ with its name, so
// that no two entries share a provider.
func line(name, library, params string) string {
	return fmt.Sprintf("%s u2.0 nonthreadsafe default %s dapl.2.0 %q %q", name, library, params, name)
}

func writeDatConf(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "dat.conf")
	NewWithT(t).Expect(os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644)).To(Succeed())
	return path
}
