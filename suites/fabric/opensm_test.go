package fabric_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/fabric"
)

// subnet is a switch and two adapters, as ibsim reads them.
const subnet = `Switch 4 "switch"
[1] "manager"[1]
[2] "node"[1]

Hca 1 "manager"
[1] "switch"[1]

Hca 1 "node"
[1] "switch"[2]
`

// simulatedSubnet is a running ibsim.
type simulatedSubnet struct {
	t   *testing.T
	ctx context.Context
	dir string
}

func startSubnet(t *testing.T) simulatedSubnet {
	g := NewWithT(t)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	s := simulatedSubnet{t: t, ctx: ctx, dir: t.TempDir()}
	g.Expect(os.WriteFile(filepath.Join(s.dir, "subnet"), []byte(subnet), 0o600)).To(Succeed())

	output := gbytes.NewBuffer()
	ibsim := s.command("stdbuf", "-oL", "ibsim", "--start", "--no-console", "subnet")
	ibsim.Stdout, ibsim.Stderr = output, output
	g.Expect(ibsim.Start()).To(Succeed())
	t.Cleanup(func() {
		cancel()
		_ = ibsim.Wait() // It has been killed.
	})
	g.Eventually(ctx, output).Should(gbytes.Say("Network simulator ready"))
	return s
}

func (s simulatedSubnet) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(s.ctx, args[0], args[1:]...)
	command.Dir = s.dir
	command.Env = append(os.Environ(), fmt.Sprintf("IBSIM_SOCKNAME=rdmacheck-test-%d", os.Getpid()), "OSM_CACHE_DIR="+s.dir, "OSM_TMP_DIR="+s.dir)
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return command
}

// runOn runs a management tool on one of the subnet's adapters.
func (s simulatedSubnet) runOn(host string, args ...string) string {
	command := s.command(append([]string{"ibsim-run"}, args...)...)
	command.Env = append(command.Env, "SIM_HOST="+host)
	output, err := command.CombinedOutput()
	NewWithT(s.t).Expect(err).NotTo(HaveOccurred(), string(output))
	return string(output)
}

// judgePort shows rdmacheck the node's port as its PortInfo now stands, as a kernel driver would.
func (s simulatedSubnet) judgePort() verdict.Result {
	info := map[string]string{}
	for line := range strings.Lines(s.runOn("node", "smpquery", "--Direct", "portinfo", "0", "1")) {
		name, value, _ := strings.Cut(line, ":")
		info[name] = strings.Trim(value, ".\n")
	}
	state := map[string]string{"Down": "DOWN", "Initialize": "INIT", "Armed": "ARMED", "Active": "ACTIVE"}[info["LinkState"]]
	machine := writeProfile(s.t, "", fmt.Sprintf("ports: [{transport: infiniband, state: %s, phys_state: %s, lid: %s, sm_lid: %s}]",
		state, info["PhysLinkState"], info["Lid"], info["SMLid"]))
	results := runFabric(s.t, []string{machine}).Results(fabric.SubnetManager.ID, "mlx5_0:1")
	NewWithT(s.t).Expect(results).To(HaveLen(1))
	return results[0]
}

func TestOpenSMMendsAPortWithNoLID(t *testing.T) {
	testkit.Need(t, "ibsim", "ibsim-run", "/usr/sbin/opensm", "/usr/sbin/smpquery")
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	g, fabricUnderTest := NewWithT(t), startSubnet(t)

	before := fabricUnderTest.judgePort()
	g.Expect(before.Status).To(Equal(verdict.Fail))
	g.Expect(before.Observed).To(Equal(verdict.Observed{"state": "INIT", "has_lid": false}))

	fabricUnderTest.runOn("manager", "opensm", "--once", "--config", os.DevNull, "--log_file", "opensm.log")

	after := fabricUnderTest.judgePort()
	g.Expect(after.Status).To(Equal(verdict.Pass))
	g.Expect(after.Observed).To(Equal(verdict.Observed{"state": "ACTIVE", "has_lid": true}))
}
