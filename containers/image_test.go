package containers_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"rdmacheck/containers"
	"rdmacheck/containers/enginetest"
	"rdmacheck/harness/testkit"
)

const patience = 2 * time.Minute

func TestExecInAnImage(t *testing.T) {
	g := NewWithT(t)
	importTiny(t, useEngine(t), "tiny", "", "ENV VENDOR=acme", `ENTRYPOINT ["/bin/false"]`, "VOLUME /data", "EXPOSE 80", "USER root")

	script := `cat; echo "$VENDOR"; echo complaint >&2; exit 7`
	g.Expect(testkit.Invocation{Stdin: strings.NewReader("input\n")}.Exec(t, "exec", "--stack", "image:tiny", "--", "sh", "-c", script)).
		To(Equal(testkit.Output{Status: 7, Stdout: "input\nacme\n", Stderr: "complaint\n"}))
	g.Expect(testkit.Exec(t, "exec", "--stack", "image:tiny", "--", "gcc").Status).To(Equal(127), "the host's programs are not the stack's")
}

func TestContainerHasNoPrivilegeAndNoNetwork(t *testing.T) {
	g := NewWithT(t)
	importTiny(t, useEngine(t), "tiny", "")
	inside := testkit.Exec(t, "exec", "--stack", "image:tiny", "--", "sh", "-c", `cat /proc/self/status; echo /sys/class/net/*/carrier; echo >/etc/os-release`)
	for _, line := range []string{"Uid:\t65534", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"} {
		g.Expect(inside.Stdout).To(ContainSubstring(line))
	}
	g.Expect(inside.Stdout).NotTo(ContainSubstring("/eth"))
	g.Expect(inside.Stderr).To(ContainSubstring("Permission denied"))
}

func TestANewImageUnderAnOldNameIsNotStale(t *testing.T) {
	engine := useEngine(t)
	for _, release := range []string{"first", "second"} {
		importTiny(t, engine, "moving", "echo "+release+" >etc/release", "ENV VENDOR=acme")
		for _, on := range []string{"host", "soft-roce"} {
			output := testkit.Exec(t, "exec", "--on", on, "--stack", "image:moving", "--", "sh", "-c", "cat /etc/release; echo $VENDOR")
			NewWithT(t).Expect(output).To(Equal(testkit.Output{Stdout: release + "\nacme\n"}), on)
		}
	}
}

func TestUnusableImagesGiveOneMessage(t *testing.T) {
	engine := useEngine(t)
	importTiny(t, engine, "no-glibc", "rm usr/lib64/ld-*")
	loadForeignImage(t, engine)
	for stack, want := range map[string]struct {
		status  int
		message string
	}{
		"image:127.0.0.1:1/absent": {3, "has no image 127.0.0.1:1/absent"},
		"image:no-glibc":           {2, "a stack needs glibc"},
		"image:foreign":            {2, "is for linux/s390x"},
	} {
		g := NewWithT(t)
		output := testkit.Exec(t, "run", "--stack", stack, "--on", "host", "--on", "soft-roce")
		g.Expect(output.Status).To(Equal(want.status), output.Stderr)
		g.Expect(output.Stderr).To(ContainSubstring(want.message))
		g.Expect(strings.Count(output.Stdout+output.Stderr, "\n")).To(Equal(1), output.Stderr)
	}
}

func loadForeignImage(t *testing.T, engine *enginetest.Engine) {
	dir := t.TempDir()
	shell(t, dir, `
		echo '{"architecture": "s390x", "os": "linux", "rootfs": {"type": "layers"}}' >config.json
		echo '[{"Config": "config.json", "RepoTags": ["foreign:latest"]}]' >manifest.json
		tar -cf image.tar *.json`)
	engine.Docker(t, nil, "load", "--input", filepath.Join(dir, "image.tar"))
}

func TestKillLeavesNothing(t *testing.T) {
	engine := useEngine(t)
	importTiny(t, engine, "tiny", "", "VOLUME /data")
	g := NewWithT(t)

	// kill ends rdmacheck as soon as the engine reports an event, and waits
	// until the engine reports that the container is gone.
	kill := func(event string) {
		events := engine.Command("events", "--since", strconv.FormatFloat(float64(time.Now().UnixMicro())/1e6, 'f', 6, 64),
			"--filter", "type=container", "--format", "{{.Status}}")
		stream, err := events.StdoutPipe()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(events.Start()).To(Succeed())
		defer func() { _, _ = events.Process.Kill(), events.Wait() }()
		defer time.AfterFunc(patience, func() { _ = events.Process.Kill() }).Stop()
		lines := bufio.NewScanner(stream)
		await := func(status string) {
			for lines.Text() != status {
				g.Expect(lines.Scan()).To(BeTrue(), "no %s after a kill at %s", status, event)
			}
		}

		victim := exec.Command(testkit.Binary(t), "exec", "--stack", "image:tiny", "--", "sleep", "1000")
		victim.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		g.Expect(victim.Start()).To(Succeed())
		await(event)
		g.Expect(syscall.Kill(-victim.Process.Pid, syscall.SIGKILL)).To(Succeed())
		g.Expect(victim.Wait()).NotTo(Succeed())
		await("destroy")
	}
	for _, event := range []string{"create", "attach", "start"} {
		kill(event)
	}
	g.Eventually(func() string { return engine.Docker(t, nil, "volume", "ls", "--quiet") }, patience).Should(BeEmpty())
}

func TestOnlyAbandonedContainersAreSwept(t *testing.T) {
	engine := useEngine(t)
	g := NewWithT(t)
	importTiny(t, engine, "tiny", "")
	for _, name := range []string{"rdmacheck-tmp-abandoned", "my-rdmacheck-tmp-own"} {
		engine.Docker(t, nil, "create", "--network", "none", "--name", name, "tiny", "/bin/sh")
	}
	connected, err := containers.Connect(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(containersOf(t, engine)).To(HaveLen(2), "a new one may be another run's")

	connected.RemoveAbandonedNow(t.Context())
	g.Expect(containersOf(t, engine)).To(ConsistOf("my-rdmacheck-tmp-own"))
	engine.Docker(t, nil, "rm", "my-rdmacheck-tmp-own")
}

// Allocations stand in for time: a scan makes dozens for every process.
func TestStartUpDoesNotScanProcesses(t *testing.T) {
	g := NewWithT(t)
	trace := testkit.Invocation{Env: []string{"GODEBUG=inittrace=1"}}.Exec(t, "--version").Stderr
	found := regexp.MustCompile(`testcontainers-go/internal/core/bootstrap .* (\d+) allocs`).FindStringSubmatch(trace)
	g.Expect(found).NotTo(BeNil(), "if testcontainers-go has changed, package noscan may no longer be needed")
	g.Expect(strconv.Atoi(found[1])).To(BeNumerically("<", 60))

	_, inherited := os.LookupEnv("HOST_PROC")
	g.Expect(inherited).To(BeFalse())
	g.Expect(testkit.Invocation{Env: []string{"HOST_PROC=/own"}}.Exec(t, "exec", "--", "printenv", "HOST_PROC").Stdout).To(Equal("/own\n"))
}

func TestADamagedCopyIsMadeAgain(t *testing.T) {
	g := NewWithT(t)
	importTiny(t, useEngine(t), "tiny", "")
	cache := t.TempDir()
	lint := func() testkit.Output {
		invocation := testkit.Invocation{Env: []string{"XDG_CACHE_HOME=" + cache}}
		return invocation.Exec(t, "datconf", "lint", "--json", "--stack", "image:tiny", os.DevNull)
	}
	g.Expect(lint().Stdout).To(ContainSubstring(`"Tiny"`))
	shell(t, cache, `echo 'PRETTY_NAME="Damaged"' >rdmacheck/image-*/root/etc/os-release`)
	g.Expect(lint().Stdout).To(ContainSubstring(`"Tiny"`))
}

// The image's rpm is a script, so the answer cannot be the host's rpm's.
func TestVersionsComeFromTheImagesOwnRPM(t *testing.T) {
	engine := useEngine(t)
	importTiny(t, engine, "rpm", `mkdir -p var/lib/rpm && touch var/lib/rpm/rpmdb.sqlite
		printf '#!/bin/sh\necho version dapl 2.1.9-3.el9\n' | install /dev/stdin usr/bin/rpm`)
	for _, on := range []string{"sim:none", "soft-roce"} {
		finished := testkit.Run(t, "--stack", "image:rpm", "--on", on, "--only", "fabric.memlock")
		NewWithT(t).Expect(finished.Report.Stack.Versions).To(Equal(map[string]string{
			"dapl": "2.1.9-3.el9", "distribution": "Tiny", "image": engine.Docker(t, nil, "inspect", "--format", "{{.Id}}", "rpm"),
		}), on)
	}
}
