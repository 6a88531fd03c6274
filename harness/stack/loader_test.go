package stack

import (
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestLinksNeverLeadToTheHost(t *testing.T) {
	g := NewWithT(t)
	hostLibrary := tree(t, map[string]string{"libhost.so": nativeELF}) + "/libhost.so"
	software := Stack{Root: tree(t, map[string]string{
		"/usr/lib64/libabsolute.so": "-> " + hostLibrary,
		"/usr/lib64/libclimbing.so": "-> ../../../../../../../../.." + hostLibrary,
		"/usr/lib64/libloop.so":     "-> libloop.so",
		"/usr/lib64/libchosen.so":   "-> /etc/alternatives/chosen",
		"/etc/alternatives/chosen":  "-> /opt/libreal.so",
		"/opt/libreal.so":           nativeELF,
	})}

	for _, name := range []string{"libabsolute.so", "libclimbing.so", "libloop.so", "libc.so.6", hostLibrary} {
		g.Expect(pathOf(software.FindLibrary(name))).To(BeEmpty(), name)
	}
	g.Expect(software.HostPath(pathOf(software.FindLibrary("libchosen.so")))).To(Equal(software.Root + "/opt/libreal.so"))
}

func TestSystemFoldersAreThoseOfTheStacksLoader(t *testing.T) {
	g := NewWithT(t)
	debian := Stack{Root: tree(t, map[string]string{
		native.loader: "-> " + multiarch + "/ld.so", multiarch + "/ld.so": nativeELF,
		multiarch + "/libone.so": nativeELF, "/usr/lib64/libtwo.so": nativeELF,
	})}
	g.Expect(pathOf(debian.FindLibrary("libone.so"))).To(Equal(multiarch + "/libone.so"))
	g.Expect(pathOf(debian.FindLibrary("libtwo.so"))).To(BeEmpty())

	fedora := Stack{Root: tree(t, map[string]string{
		native.loader: nativeELF, "/usr/lib/libone.so": nativeELF, "/usr/lib64/libtwo.so": nativeELF,
	})}
	g.Expect(pathOf(fedora.FindLibrary("libone.so"))).To(BeEmpty())
	g.Expect(pathOf(fedora.FindLibrary("libtwo.so"))).To(Equal("/usr/lib64/libtwo.so"))
}

func TestAnotherArchitectureIsPassedOver(t *testing.T) {
	g := NewWithT(t)
	software := Stack{Variables: []string{"LD_LIBRARY_PATH=/first:/second"}, Root: tree(t, map[string]string{
		"/first/libboth.so": foreignELF, "/second/libboth.so": nativeELF, "/first/libforeign.so": foreignELF,
	})}
	g.Expect(pathOf(software.FindLibrary("libboth.so"))).To(Equal("/second/libboth.so"))
	g.Expect(pathOf(software.FindLibrary("libforeign.so"))).To(Equal("/first/libforeign.so"))
}

func TestCacheWrittenByLdconfig(t *testing.T) {
	for _, format := range []string{"new", "compat"} {
		t.Run(format, func(t *testing.T) {
			g := NewWithT(t)
			software := Stack{Root: tree(t, map[string]string{"/etc/ld.so.conf": "/opt/ofed/lib\n"})}
			compile(t, software.Root+"/opt/ofed/lib/libcached.so.1", "int x;")
			g.Expect(pathOf(software.FindLibrary("libcached.so.1"))).To(BeEmpty(), "ld.so does not read ld.so.conf")

			run(t, "", "unshare", "--map-root-user", "/sbin/ldconfig", "-r", software.Root, "-c", format)
			g.Expect(pathOf(software.FindLibrary("libcached.so.1"))).To(Equal("/opt/ofed/lib/libcached.so.1"))
		})
	}
}

func TestAgreesWithTheRealLoader(t *testing.T) {
	g := NewWithT(t)
	compared := 0
	for line := range strings.Lines(run(t, "", "ldd", "/bin/ls", "/bin/bash")) {
		if fields := strings.Fields(line); len(fields) == 4 && fields[1] == "=>" {
			g.Expect(pathOf(Host().FindLibrary(fields[0]))).To(Equal(fields[2]))
			compared++
		}
	}
	g.Expect(compared).To(BeNumerically(">", 1))
}

func TestRunPathsOfTheCaller(t *testing.T) {
	for flag, want := range map[string]string{
		"-Wl,--disable-new-dtags": "/opt/private/libshadowed.so",
		"-Wl,--enable-new-dtags":  "/chosen/libshadowed.so",
	} {
		g := NewWithT(t)
		software := Stack{Variables: []string{"LD_LIBRARY_PATH=/chosen"}, Root: tree(t, map[string]string{
			"/opt/private/libonly.so": nativeELF, "/opt/private/libshadowed.so": nativeELF, "/chosen/libshadowed.so": nativeELF,
		})}
		compile(t, software.Root+"/opt/lib/libcaller.so", "int x;", "-Wl,-rpath,$ORIGIN/../private", flag)
		loader := software.Loader("/opt/lib/libcaller.so")
		g.Expect(pathOf(loader.Find("libonly.so"))).To(Equal("/opt/private/libonly.so"))
		g.Expect(pathOf(loader.Find("libshadowed.so"))).To(Equal(want), flag)
		g.Expect(pathOf(software.FindLibrary("libonly.so"))).To(BeEmpty())
	}
}

func TestPrefixComesFirst(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("LD_LIBRARY_PATH", "")
	t.Setenv("PATH", "/usr/bin")
	prefix := tree(t, map[string]string{"/lib64/libc.so.6": nativeELF, "/bin/mpirun": "", "/etc/rdma/dat.conf": ""})
	software := Stack{Root: "/", Prefix: prefix}
	g.Expect(pathOf(software.FindLibrary("libc.so.6"))).To(Equal(prefix + "/lib64/libc.so.6"))
	g.Expect(pathOf(software.DatConf())).To(Equal(prefix + "/etc/rdma/dat.conf"))
	g.Expect(software.Env()).To(ContainElements(
		"PATH="+prefix+"/bin:/usr/bin", "LD_LIBRARY_PATH="+prefix+"/lib64", "DAT_OVERRIDE="+prefix+"/etc/rdma/dat.conf"))
}

func TestARootInheritsNoSettings(t *testing.T) {
	t.Setenv("LD_LIBRARY_PATH", "/of/the/host")
	software := Stack{Root: t.TempDir(), Variables: []string{"PATH=/opt/mpi/bin", "UCX_TLS=rc"}}
	NewWithT(t).Expect(software.Env()).To(ConsistOf("PATH=/opt/mpi/bin", "HOME=/tmp", "UCX_TLS=rc"))
}

func TestDatConfIsTheOneThatLibdatReads(t *testing.T) {
	g := NewWithT(t)
	software := Stack{Root: tree(t, map[string]string{"/etc/dat.conf": "", "/etc/rdma/dat.conf": "", "/site.conf": ""})}
	g.Expect(pathOf(software.DatConf())).To(Equal("/etc/dat.conf"))

	compile(t, software.Root+"/usr/lib64/libdat2.so.2", `const char *a = "/etc/dat.conf", *b = "/etc/rdma/dat.conf";`)
	g.Expect(pathOf(software.DatConf())).To(Equal("/etc/rdma/dat.conf"))

	compile(t, software.Root+"/usr/lib64/libdat2.so.2", `const char *a = "/etc/dat.conf";`)
	g.Expect(os.Remove(software.Root + "/etc/dat.conf")).To(Succeed())
	g.Expect(pathOf(software.DatConf())).To(BeEmpty())

	software.Variables = []string{"DAT_OVERRIDE=/site.conf"}
	g.Expect(pathOf(software.DatConf())).To(Equal("/site.conf"))
}

func FuzzLoaderCache(f *testing.F) {
	f.Add([]byte(cacheMagic + "\xff\xff\xff\xff" + strings.Repeat("\x03\x03\x00\x00", 30)))
	if real, err := os.ReadFile("/etc/ld.so.cache"); err == nil {
		f.Add(real[:min(len(real), 4096)])
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		for name, path := range parseLoaderCache(content) {
			if !strings.Contains(string(content), name+"\x00") || !strings.Contains(string(content), path+"\x00") {
				t.Errorf("invented %q or %q", name, path)
			}
		}
	})
}

func BenchmarkFindLibrary(b *testing.B) {
	for b.Loop() {
		Host().FindLibrary(datRegistry)
	}
}
