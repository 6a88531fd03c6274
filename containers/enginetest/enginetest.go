// Package enginetest starts a throw-away Docker engine for the project's tests.
package enginetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rdmacheck/harness/testkit"
)

// Group may use the engine, as the docker group may use a system's.
const Group = 61234

// script runs as process 1 of new namespaces. When its input ends, the kernel
// ends the engine and its containers and drops their mounts. The empty /run
// hides a containerd of the host's.
const script = `
mount -t tmpfs tmpfs /run
dockerd --config-file "$1/daemon.json" --data-root "$1/data" --exec-root /run/engine --pidfile /run/engine.pid \
	--host "unix://$1/socket" --group "$2" --bridge=none --iptables=false --ip-forward=false --ip-masq=false &
read -r _
`

// Engine shares no image, container or network with any other.
type Engine struct {
	// Host is the value for DOCKER_HOST.
	Host string

	dir      string
	process  *exec.Cmd
	lifeline io.Closer
}

// Need skips a test, or fails it in CI, if no engine can be started.
func Need(t testing.TB) {
	t.Helper()
	testkit.Slow(t)
	testkit.Need(t, "dockerd", "docker", "unshare")
	if os.Geteuid() != 0 && os.Getenv("CI") == "" {
		t.Skip("only root can start a Docker engine")
	}
}

// Start starts an engine that has no network, and so can reach no registry.
func Start() (*Engine, error) { return start("--net") }

// StartOnHostNetwork starts an engine whose builds can reach the apt mirror.
func StartOnHostNetwork() (*Engine, error) {
	if _, err := os.Stat("/sys/class/net/docker0"); err == nil {
		return nil, errors.New("another engine runs here, and this one would remove its bridge")
	}
	return start()
}

func start(namespaces ...string) (*Engine, error) {
	dir, err := os.MkdirTemp("", "rdmacheck-engine-")
	if err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if err := errors.Join(os.Chmod(dir, 0o755), os.WriteFile(filepath.Join(dir, "daemon.json"), []byte("{}"), 0o644)); err != nil {
		return nil, err
	}
	engine := &Engine{Host: "unix://" + dir + "/socket", dir: dir}
	arguments := append(namespaces, "--pid", "--fork", "--mount-proc", "sh", "-ec", script, "engine", dir, fmt.Sprint(Group))
	engine.process = exec.Command("unshare", arguments...)
	engine.process.Stdout, engine.process.Stderr = log, log
	if engine.lifeline, err = engine.process.StdinPipe(); err != nil {
		return nil, err
	}
	if err := engine.process.Start(); err != nil {
		return nil, err
	}
	if err := engine.waitUntilReady(); err != nil {
		printed, _ := os.ReadFile(log.Name())
		return nil, errors.Join(fmt.Errorf("the engine did not start: %w\n%s", err, printed), engine.Stop())
	}
	return engine, nil
}

func (e *Engine) waitUntilReady() (err error) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if err = e.Command("version").Run(); err == nil {
			break
		}
	}
	return err
}

// Stop ends the engine and removes its data.
func (e *Engine) Stop() error {
	_ = e.lifeline.Close()
	_ = e.process.Wait() // The end of its input is a failure of read.
	return os.RemoveAll(e.dir)
}

// Command prepares the docker client for this engine.
func (e *Engine) Command(args ...string) *exec.Cmd {
	command := exec.Command("docker", append([]string{"--config", e.dir + "/client", "--host", e.Host}, args...)...)
	// Debian's docker.io has no buildx.
	command.Env = append(os.Environ(), "DOCKER_BUILDKIT=0")
	return command
}

// Docker runs the docker client, and returns what it printed. Input may be nil.
func (e *Engine) Docker(t testing.TB, input io.Reader, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := e.Command(args...)
	command.Stdin, command.Stderr = input, &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("docker %s: %v\n%s%s", strings.Join(args, " "), err, output, &stderr)
	}
	return strings.TrimSpace(string(output))
}
