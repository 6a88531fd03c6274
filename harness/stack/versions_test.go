package stack

import (
	"os"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const dpkgStatus = `Package: libdapl2
Status: install ok installed
Architecture: ` + runtime.GOARCH + `
Version: 2.1.10-3
Description: providers
 Version: not a field

Package: libdapl2
Status: install ok installed
Architecture: i386
Version: 2.0.0-1

Package: libdat2
Status: deinstall ok config-files
Version: 1.0

Package: libopenmpi-dev
Status: install ok installed
Version: 4.1.4-3

Package: openmpi-bin
Status: hold ok installed
Version: 4.1.4-3

Package: bash
Status: install ok installed
Version: 5.2
`

func debianRoot(t *testing.T, more map[string]string) string {
	more["/var/lib/dpkg/status"] = dpkgStatus
	more["/etc/os-release"] = "NAME=Debian\nPRETTY_NAME=\"Debian 12\"\n"
	return tree(t, more)
}

func TestVersionsFromDpkg(t *testing.T) {
	NewWithT(t).Expect(Stack{Root: debianRoot(t, map[string]string{})}.Versions()).To(Equal(map[string]string{
		"distribution": "Debian 12", "libdapl2": "2.1.10-3", "openmpi-bin": "4.1.4-3",
	}))
}

func TestCondaPackagesReplaceTheHosts(t *testing.T) {
	software := Stack{Prefix: "/env", Root: debianRoot(t, map[string]string{
		"/env/conda-meta/mpich-5.0.0-h1234_100.json": "", "/env/conda-meta/rdma-core-59.0-h5_0.json": "",
		"/env/conda-meta/zlib-1.3-h1_2.json": "", "/env/conda-meta/history": "",
	})}
	NewWithT(t).Expect(software.Versions()).To(Equal(map[string]string{
		"distribution": "Debian 12", "libdapl2": "2.1.10-3", "mpich": "5.0.0-h1234_100", "rdma-core": "59.0-h5_0",
	}))
}

func TestBuildsAreToldApartByContent(t *testing.T) {
	g := NewWithT(t)
	versionsOf := func(library string) map[string]string {
		return Stack{Prefix: "/build", Root: debianRoot(t, map[string]string{
			"/build/lib/libdaploscm.so.2.0.0": library, "/build/lib/libdaploscm.so.2": "-> libdaploscm.so.2.0.0",
			"/build/lib/pkgconfig/ucx.pc": "Name: ucx\nVersion: 1.18.0\n",
		})}.Versions()
	}
	old := versionsOf("old")
	g.Expect(old).To(HaveKeyWithValue("ucx", "1.18.0"))
	g.Expect(old).To(HaveKeyWithValue("libdaploscm.so.2", HavePrefix("sha256:")))
	g.Expect(old).NotTo(HaveKey("libdapl2"))
	g.Expect(versionsOf("old")).To(Equal(old))
	g.Expect(versionsOf("new")).NotTo(Equal(old))
}

const rpmSpec = `Name: dapl
Epoch: 1
Version: 2.1.9
Release: 3.el9
Summary: Test
License: none
BuildArch: noarch
%description
%files
`

func TestVersionsFromRPM(t *testing.T) {
	g := NewWithT(t)
	work := tree(t, map[string]string{"dapl.spec": rpmSpec})
	software := Stack{Root: tree(t, map[string]string{"/var/lib/rpm": "-> /usr/lib/sysimage/rpm"})}
	database := software.Root + "/usr/lib/sysimage/rpm"
	run(t, "", "rpmbuild", "-bb", "--define", "_topdir "+work, "--dbpath", work+"/db", work+"/dapl.spec")
	run(t, "", "rpm", "--dbpath", database, "--install", "--justdb", "--nodeps", work+"/RPMS/noarch/dapl-2.1.9-3.el9.noarch.rpm")
	listing := func() string { return run(t, "", "ls", "-l", "--full-time", database) }
	before := listing()

	g.Expect(software.Versions()).To(Equal(map[string]string{"dapl": "1:2.1.9-3.el9"}))
	g.Expect(listing()).To(Equal(before), "the stack is never modified")

	g.Expect(os.WriteFile(database+"/rpmdb.sqlite", []byte(strings.Repeat("damaged", 1000)), 0o644)).To(Succeed())
	g.Expect(software.Versions()).To(HaveKeyWithValue("rpm database", HavePrefix("not read: ")))

	t.Setenv("PATH", "")
	g.Expect(software.Versions()).To(HaveKeyWithValue("rpm database", ContainSubstring("not found")))
}

func FuzzDpkgStatus(f *testing.F) {
	f.Add(dpkgStatus)
	f.Fuzz(func(t *testing.T, status string) {
		for name, version := range parseDpkgStatus(status) {
			if !isRDMAPackage(name) || strings.Contains(version, "\n") {
				t.Errorf("%q has version %q", name, version)
			}
		}
	})
}

func BenchmarkVersions(b *testing.B) {
	for b.Loop() {
		Host().Versions()
	}
}
