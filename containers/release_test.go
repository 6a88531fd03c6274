//go:build release

package containers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/containers/apt"
	"rdmacheck/containers/enginetest"
	"rdmacheck/harness/testkit"
)

func TestOtherSuites(t *testing.T) {
	useEngine(t)
	t.Run("bullseye", func(t *testing.T) { checkSuite(t, "bullseye", "11", true) })
	t.Run("trixie", func(t *testing.T) { checkSuite(t, "trixie", "13", false) })
}

func TestWorkflowPassesActionlint(t *testing.T) {
	shell(t, testkit.Root(t), "go run github.com/rhysd/actionlint/cmd/actionlint@v1.7.7 docs/recipes/github-actions.yml")
}

// daplSource unpacks Debian's source package in dir/dapl, whatever the host's sources list.
func daplSource(t *testing.T, dir, mirror string) {
	shell(t, dir, `
		mkdir -p apt/lists/partial
		echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $1 bookworm main" >apt/sources.list
		private=(-qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$PWD/apt/lists" -o Dir::Cache="$PWD/apt")
		apt-get "${private[@]}" update
		apt-get "${private[@]}" source dapl
		mv dapl-*/ dapl`, mirror)
}

// rebuildShrunk leaves in dir/debs a libdapl2 that is built from source to
// advertise 64 bytes in place of 68.
func rebuildShrunk(t *testing.T, dir string) {
	shell(t, dir, `
		[ ! -d debs ] || exit 0
		cp -r dapl shrunk && cd shrunk
		sed -i -E 's/(define\s+DCM_MAX_PDATA_SIZE\s+)68/\164/' dapl/openib_common/dapl_ib_common.h
		dpkg-buildpackage --build=any --no-sign
		mkdir ../debs && mv ../libdapl2_*.deb ../debs`)
}

// TestRecipes runs the files of docs/recipes as they stand.
func TestRecipes(t *testing.T) {
	enginetest.Need(t)
	testkit.Need(t, "mmdebstrap", "autopkgtest", "dh", "dpkg-buildpackage")
	g := NewWithT(t)
	engine, err := enginetest.StartOnHostNetwork()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(engine.Stop()).To(Succeed()) })
	t.Setenv("DOCKER_HOST", engine.Host)
	mirror, err := apt.Mirror(t.Context())
	g.Expect(err).NotTo(HaveOccurred())

	dir := t.TempDir()
	daplSource(t, dir, mirror)
	shell(t, dir, `cp -r "$1/docs/recipes" ci`, testkit.Root(t))
	shell(t, dir, `mmdebstrap --quiet --variant=minbase bookworm base.tar "$1"`, mirror)
	engine.Docker(t, nil, "import", filepath.Join(dir, "base.tar"), "base")

	t.Run("vendor", func(t *testing.T) { testVendorCheck(t, dir) })
	t.Run("runner image", func(t *testing.T) { testRunnerImage(t, engine, dir) })
	t.Run("autopkgtest", func(t *testing.T) { testAutopkgtest(t, dir) })
}

func expectShrinking(t *testing.T, gate *exec.Cmd) {
	g := NewWithT(t)
	output, _ := gate.CombinedOutput()
	t.Log(lastOf(string(output), 25))
	g.Expect(gate.ProcessState.ExitCode()).To(Equal(1), string(output))
	g.Expect(lastOf(string(output), 25)).To(MatchRegexp(`(?s)scm.*68.*64`))
}

func lastOf(output string, count int) string {
	lines := strings.Split(output, "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

func testVendorCheck(t *testing.T, dir string) {
	rebuildShrunk(t, dir)
	t.Setenv("PATH", filepath.Dir(testkit.Binary(t))+":"+os.Getenv("PATH"))
	shell(t, dir, `apt-get -qq download libdapl2 && dpkg-deb -x libdapl2_*.deb old && dpkg-deb -x debs/*.deb new`)
	check := exec.Command("ci/vendor-check.sh", "old/usr", "new/usr", "--only", minimum)
	check.Dir = dir
	expectShrinking(t, check)
}

func testRunnerImage(t *testing.T, engine *enginetest.Engine, dir string) {
	context := t.TempDir()
	shell(t, context, `mkdir bin scripts && cp "$1" bin/rdmacheck && cp "$2/scripts/setup" scripts && cp "$2/containers/runner/Dockerfile" .`,
		testkit.Binary(t), testkit.Root(t))
	engine.Docker(t, nil, "build", "--network", "host", "--build-arg", "BASE=base", "--tag", "runner", context)

	user := fmt.Sprintf("61235:%d", enginetest.Group)
	for on, adapter := range map[string]string{"soft-roce": "rxe0", "soft-iwarp": "siw0"} {
		devices := engine.Docker(t, nil, "run", "--rm", "--network", "none", "--user", user, "runner", "rdmacheck", "exec", "--on", on, "--", "ibv_devices")
		NewWithT(t).Expect(devices).To(ContainSubstring(adapter))
	}

	rebuildShrunk(t, dir)
	shell(t, dir, `rm -rf reports && chmod 777 .`)
	socket := strings.TrimPrefix(engine.Host, "unix://")
	expectShrinking(t, engine.Command("run", "--rm", "--network", "host", "--user", user,
		"--volume", socket+":/var/run/docker.sock", "--volume", dir+":/work", "runner", "ci/gate.sh", "bookworm", "debs", "--only", minimum))
}

func testAutopkgtest(t *testing.T, dir string) {
	g := NewWithT(t)
	known := testkit.Run(t, "--on", "soft-roce", "--suite", "datconf", "--suite", "dat")
	waivers := testkit.Exec(t, "waivers", "draft", "--reason", "An old fault.", known.Dir)
	g.Expect(waivers.Status).To(BeZero(), waivers.Stderr)
	g.Expect(os.CopyFS(dir+"/dapl/debian/tests", os.DirFS(dir+"/ci/autopkgtest"))).To(Succeed())
	g.Expect(os.WriteFile(dir+"/dapl/debian/tests/waivers.yaml", []byte(waivers.Stdout), 0o644)).To(Succeed())

	shell(t, testkit.Root(t), "ARCHES=amd64 make dist VERSION=0.0.0+trial && mv dist/*0.0.0+trial* \"$1\"", dir)
	shell(t, dir, `autopkgtest --apt-upgrade --no-built-binaries --output-dir out rdmacheck_*.deb ./dapl -- docker base --network host`)
	g.Expect(shell(t, dir, "cat out/summary")).To(MatchRegexp(`^rdmacheck +PASS$`))
	g.Expect(dir + "/out/artifacts/rdmacheck/junit.xml").To(BeARegularFile())
}
