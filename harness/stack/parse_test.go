package stack

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseRefuses(t *testing.T) {
	for name, complaint := range map[string]string{
		"fedora":                "use host, prefix:DIR",
		"prefix:":               "write prefix:DIR",
		"root:/no/such/folder":  "no such file",
		"root:" + t.TempDir():   "not a root file system",
		"prefix:" + t.TempDir(): "no bin, lib or etc",
		"prefix:" + tree(t, map[string]string{"/usr/local/lib/x": ""}):                           "/usr/local?",
		"prefix:" + tree(t, map[string]string{"/a:b/lib/x": ""}) + "/a:b":                        "colon",
		"prefix:" + tree(t, map[string]string{"/lib/riscv64-linux-gnu/libx.so": foreignELF}):     "built for 64-bit riscv",
		"root:" + tree(t, map[string]string{"/bin/sh": "-> /usr/dash", "/usr/dash": foreignELF}): "built for 64-bit riscv",
	} {
		NewWithT(t).Expect(Parse(name)).Error().To(MatchError(ContainSubstring(complaint)), name)
	}
}

func TestParseAccepts(t *testing.T) {
	g := NewWithT(t)
	dir := tree(t, map[string]string{"/lib/liba.so": foreignELF, "/lib/libb.so": nativeELF})
	t.Setenv("HOME", filepath.Dir(dir))
	t.Chdir(dir)
	for _, name := range []string{"prefix:" + dir + "/", "prefix:.", "prefix:~/" + filepath.Base(dir)} {
		g.Expect(Parse(name)).To(Equal(Stack{Name: name, Root: "/", Prefix: dir}))
	}
	g.Expect(Parse("root:.")).To(Equal(Stack{Name: "root:.", Root: dir}))
}
