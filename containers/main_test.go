package containers_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/containers/enginetest"
	"rdmacheck/harness/testkit"
)

// noEngine is where DOCKER_HOST points until a test starts its own engine.
const noEngine = "unix:///dev/null/no-engine"

var (
	sharedEngine *enginetest.Engine
	startShared  = sync.OnceValue(func() (err error) {
		sharedEngine, err = enginetest.Start()
		return err
	})
)

func TestMain(m *testing.M) {
	_ = os.Setenv("DOCKER_HOST", noEngine)
	m.Run()
	if sharedEngine != nil {
		if err := sharedEngine.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
}

// useEngine points rdmacheck at the tests' engine, and demands that the test
// leaves no container, volume or network in it.
func useEngine(t *testing.T) *enginetest.Engine {
	t.Helper()
	enginetest.Need(t)
	g := NewWithT(t)
	g.Expect(startShared()).To(Succeed())
	t.Setenv("DOCKER_HOST", sharedEngine.Host)
	t.Cleanup(func() {
		g.Expect(containersOf(t, sharedEngine)).To(BeEmpty())
		g.Expect(sharedEngine.Docker(t, nil, "volume", "ls", "--quiet")).To(BeEmpty())
		g.Expect(sharedEngine.Docker(t, nil, "network", "ls", "--quiet", "--filter", "type=custom")).To(BeEmpty())
	})
	return sharedEngine
}

func containersOf(t *testing.T, engine *enginetest.Engine) []string {
	return strings.Fields(engine.Docker(t, nil, "ps", "--all", "--format", "{{.Names}}"))
}

// shell runs a script in dir, and returns what it printed.
func shell(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	command := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s", output)
	return strings.TrimSpace(string(output))
}

// importTiny makes an image of the host's shell and glibc, laid out as Fedora is.
func importTiny(t *testing.T, engine *enginetest.Engine, name, more string, changes ...string) {
	t.Helper()
	dir := t.TempDir()
	shell(t, dir, `
		mkdir -p root/{usr/bin,usr/lib64,etc/rdma} && cd root
		ln -s usr/bin bin && ln -s usr/lib64 lib64 && ln -s usr/lib64 lib
		cp /bin/{sh,cat,sleep} usr/bin
		cp $(ldd /bin/sh | grep -o '/[^ ]*') /lib/*-linux-gnu/{libdl.so.2,libpthread.so.0} usr/lib64
		echo 'PRETTY_NAME="Tiny"' >etc/os-release
		`+more+`
		tar -cf ../root.tar .`)
	arguments := []string{"import"}
	for _, change := range changes {
		arguments = append(arguments, "--change", change)
	}
	engine.Docker(t, nil, append(arguments, filepath.Join(dir, "root.tar"), name)...)
}

// asOrdinaryUser prepares rdmacheck for a user who has nothing but access to the engine.
func asOrdinaryUser(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	const user = 61235
	g := NewWithT(t)
	home, err := os.MkdirTemp("", "rdmacheck-user-")
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(os.RemoveAll(home)).To(Succeed()) })
	shell(t, home, `cp "$1" rdmacheck && chown -R "$2" .`, testkit.Binary(t), fmt.Sprint(user))
	command := exec.Command(home+"/rdmacheck", args...)
	command.Dir = home
	command.Env = append(os.Environ(), "HOME="+home, "XDG_CACHE_HOME=", "PATH=/usr/bin:/bin")
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user, Groups: []uint32{enginetest.Group}}}
	return command
}
