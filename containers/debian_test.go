package containers_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/containers/enginetest"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
)

const (
	bookworm = "debian:bookworm"
	minimum  = "dat.private-data.minimum"
)

// TestDebian builds one image, and its parts share it.
func TestDebian(t *testing.T) {
	engine := useEngine(t)
	g := NewWithT(t)
	output, err := asOrdinaryUser(t, "exec", "--stack", bookworm, "--", "dpkg", "--audit").CombinedOutput()
	g.Expect(string(output)).To(BeEmpty())
	g.Expect(err).NotTo(HaveOccurred())

	t.Run("every kind of machine", func(t *testing.T) { checkSuite(t, "bookworm", "12", true) })
	t.Run("datconf and capture", testOtherCommands)
	t.Run("a package brings its dependencies", testDependencies)
	t.Run("a package that cannot be installed", testUninstallable)
	t.Run("a regression in a package", func(t *testing.T) { checkRegression(t, bookworm, "--stack", bookworm, "--deb", patchedPackage(t)) })
	t.Run("cache clean", func(t *testing.T) { testClean(t, engine) })
}

// scmOnly keeps the work under emulation small.
func scmOnly(t *testing.T) []string {
	datConf := filepath.Join(t.TempDir(), "dat.conf")
	entry := `fast u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "rxe0 1" ""` + "\n"
	NewWithT(t).Expect(os.WriteFile(datConf, []byte(entry), 0o600)).To(Succeed())
	return []string{"--on", "soft-roce", "--only", minimum, "--dat-conf", datConf}
}

// checkSuite runs the same commands on any suite.
func checkSuite(t *testing.T, suite, release string, hasUDAPL bool) {
	g := NewWithT(t)
	stack := "debian:" + suite
	inVM := testkit.Run(t, append(scmOnly(t), "--stack", stack)...)
	if hasUDAPL {
		g.Expect(inVM.Report.Results).To(HaveEach(HaveField("Status", verdict.Pass)), inVM.Stdout)
	} else {
		g.Expect(inVM.Report.Results).To(HaveEach(And(HaveField("Status", verdict.NotApplicable), HaveField("Message", ContainSubstring("no uDAPL")))))
	}

	inContainer := testkit.Run(t, "--stack", stack, "--on", "sim:chelsio-iwarp", "--only", "fabric.*", "--only", "mpi.starts")
	g.Expect(inContainer.Stderr).To(BeEmpty())
	g.Expect(inContainer.Report.Results).NotTo(ContainElement(HaveField("Status", verdict.Error)), inContainer.Stdout)
	g.Expect(inContainer.Results("mpi.starts", "")).To(ContainElement(HaveField("Status", verdict.Pass)), inContainer.Stdout)

	versions := inContainer.Report.Stack.Versions
	g.Expect(inVM.Report.Stack.Versions).To(Equal(versions))
	g.Expect(versions).To(HaveKeyWithValue("distribution", ContainSubstring(release+" ("+suite+")")))
	installed := testkit.Exec(t, "exec", "--stack", stack, "--", "dpkg-query", "--show", "--showformat=${Version}", "openmpi-bin")
	g.Expect(versions).To(HaveKeyWithValue("openmpi-bin", installed.Stdout))
}

func testOtherCommands(t *testing.T) {
	g := NewWithT(t)
	dir := t.TempDir()
	inDir := testkit.Invocation{Dir: dir}
	save := func(name string, args ...string) {
		output := inDir.Exec(t, append(args, "--stack", bookworm, "--on", "sim:infinihost-2x2")...)
		g.Expect(output.Status).To(BeZero(), output.Stderr)
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(output.Stdout), 0o600)).To(Succeed())
	}
	save("dat.conf", "datconf", "generate")
	save("node.yaml", "capture")
	g.Expect(inDir.Exec(t, "datconf", "lint", "--stack", bookworm, "dat.conf").Status).To(BeZero())
	g.Expect(inDir.Exec(t, "exec", "--stack", bookworm, "--on", "sim:./node.yaml", "--", "ibv_devices").Stdout).To(ContainSubstring("mthca1"))

	finished := inDir.Run(t, "--stack", bookworm, "--on", "sim:./node.yaml+no-sm", "--dat-conf", "dat.conf", "--only", "fabric.subnet-manager")
	g.Expect(finished.Report.Results).To(HaveEach(And(HaveField("Machine", "sim:./node.yaml+no-sm"), HaveField("Status", verdict.Fail))))
}

// buildPackage makes a package that holds nothing but its control files.
func buildPackage(t *testing.T, control, postinst string) string {
	dir := t.TempDir()
	shell(t, dir, `
		mkdir -p -m 755 package/DEBIAN
		printf 'Package: trial\nVersion: 1\nMaintainer: none\nDescription: none\n%s\n' "$1" >package/DEBIAN/control
		printf '#!/bin/sh\n%s\n' "$2" | install /dev/stdin package/DEBIAN/postinst
		dpkg-deb --root-owner-group --build package 'trial 1.deb'`, control, postinst)
	return filepath.Join(dir, "trial 1.deb")
}

func testDependencies(t *testing.T) {
	g := NewWithT(t)
	deb := buildPackage(t, "Architecture: all\nDepends: dapl2-utils", "echo installed >/etc/trial")
	script := "cat /etc/trial; command -v dtest"
	g.Expect(testkit.Exec(t, "exec", "--stack", bookworm, "--deb", filepath.Dir(deb), "--", "sh", "-c", script)).
		To(Equal(testkit.Output{Stdout: "installed\n/usr/bin/dtest\n"}))
	g.Expect(testkit.Exec(t, "exec", "--stack", bookworm, "--", "sh", "-c", script).Stdout).To(BeEmpty())
}

func testUninstallable(t *testing.T) {
	for complaint, deb := range map[string]string{
		"Depends: no-such-package": buildPackage(t, "Architecture: all\nDepends: no-such-package", ""),
		"out of cheese":            buildPackage(t, "Architecture: all", "echo out of cheese; exit 1"),
	} {
		output := testkit.Exec(t, "run", "--stack", bookworm, "--deb", deb)
		NewWithT(t).Expect(output).To(And(HaveField("Status", 3), HaveField("Stderr", ContainSubstring(complaint))))
	}
}

// shrink makes scm advertise 64 bytes in place of 68, which is still allowed.
// It changes the one function that returns that constant.
func shrink(t *testing.T, library string) {
	g := NewWithT(t)
	content, err := os.ReadFile(library)
	g.Expect(err).NotTo(HaveOccurred())
	returning := func(size byte) []byte { return []byte{0xb8, size, 0, 0, 0, 0xc3} }
	g.Expect(bytes.Count(content, returning(68))).To(Equal(1))
	g.Expect(os.WriteFile(library, bytes.Replace(content, returning(68), returning(64), 1), 0o644)).To(Succeed())
}

// patchedPackage keeps the version, as a packager's trial build does.
func patchedPackage(t *testing.T) string {
	dir := t.TempDir()
	shell(t, dir, `apt-get -qq download libdapl2 && dpkg-deb --raw-extract libdapl2_*.deb package`)
	shrink(t, filepath.Join(dir, "package/usr/lib/x86_64-linux-gnu/libdaploscm.so.2"))
	shell(t, dir, `dpkg-deb --root-owner-group --build package patched.deb`)
	return filepath.Join(dir, "patched.deb")
}

// checkRegression compares a stack whose scm was shrunk with the one that it is made from.
func checkRegression(t *testing.T, original string, shrunk ...string) {
	g := NewWithT(t)
	selection := scmOnly(t)
	before := testkit.Run(t, append(selection, "--stack", original)...)
	after := testkit.Run(t, append(selection, shrunk...)...)

	diff := testkit.Exec(t, "diff", before.Dir, after.Dir)
	g.Expect(diff.Status).To(Equal(1), diff.Stdout)
	g.Expect(diff.Stdout).To(And(ContainSubstring("scm"), ContainSubstring("68"), ContainSubstring("64")))
	g.Expect(after.Report.Results[0].Rerun).To(ContainSubstring(shrunk[len(shrunk)-1]))
}

func TestRegressionInAPrefix(t *testing.T) {
	testkit.Slow(t)
	const library = "/usr/lib/x86_64-linux-gnu/libdaploscm.so.2"
	testkit.Need(t, library, "qemu-system-x86_64")
	prefix := t.TempDir()
	shell(t, prefix, `mkdir lib && cp "$1" lib`, library)
	shrink(t, filepath.Join(prefix, "lib", filepath.Base(library)))
	checkRegression(t, "host", "--stack", "prefix:"+prefix)
}

func testClean(t *testing.T, engine *enginetest.Engine) {
	g := NewWithT(t)
	importTiny(t, engine, "users-own", "")
	output := testkit.Invocation{Env: []string{"XDG_CACHE_HOME=" + t.TempDir()}}.Exec(t, "cache", "clean", "--images")
	g.Expect(output.Status).To(BeZero(), output.Stderr)
	g.Expect(engine.Docker(t, nil, "images")).To(And(ContainSubstring("users-own"), Not(ContainSubstring("rdmacheck"))))
}

func TestSuiteThatTheMirrorLacks(t *testing.T) {
	useEngine(t)
	mirror := httptest.NewServer(http.NotFoundHandler())
	defer mirror.Close()
	t.Setenv("RDMACHECK_DEBIAN_MIRROR", mirror.URL)
	NewWithT(t).Expect(testkit.Exec(t, "run", "--stack", "debian:bookwurm")).
		To(And(HaveField("Status", 2), HaveField("Stderr", ContainSubstring(`does not serve "bookwurm"`))))
}

func TestPackagesAreCheckedBeforeTheEngine(t *testing.T) {
	g := NewWithT(t)
	refusal := func(debs ...string) string {
		args := []string{"run", "--stack", bookworm}
		for _, deb := range debs {
			args = append(args, "--deb", deb)
		}
		output := testkit.Exec(t, args...)
		g.Expect(output.Status).To(Equal(2), output.Stderr)
		return output.Stderr
	}
	g.Expect(refusal(buildPackage(t, "Architecture: s390x", ""))).To(ContainSubstring("is for s390x"))
	g.Expect(refusal(buildPackage(t, "Architecture: all", "one"), buildPackage(t, "Architecture: all", "two"))).To(ContainSubstring("are both trial"))
}
