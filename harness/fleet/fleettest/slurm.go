package fleettest

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/onsi/gomega"
)

// Slurm is a controller and its nodes, each in namespaces of its own, on one
// bridge with the subnet 192.0.2.0/24 and no way out.
type Slurm struct {
	t     testing.TB
	dir   string
	head  int
	nodes int
}

// SlurmNode describes a node.
type SlurmNode struct {
	Name string
	// Setup is a shell script that runs before slurmd, in the node's namespaces.
	Setup string
}

const slurmConfig = `ClusterName=test
SlurmctldHost=head(192.0.2.254)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=DIR/munge.socket
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool-%n
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/%n.pid
SlurmctldLogFile=DIR/slurmctld.log
SlurmdLogFile=DIR/%n.log
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny
PropagateResourceLimitsExcept=MEMLOCK
MessageTimeout=60
PartitionName=all Nodes=ALL Default=YES State=UP
`

// NewSlurm starts a cluster with settings added to its slurm.conf, and waits until
// its nodes are idle. Each has one processor, so job steps that do not overlap block.
func NewSlurm(t testing.TB, settings string, nodes ...SlurmNode) *Slurm {
	t.Helper()
	need(t, "/usr/sbin/slurmctld", "/usr/sbin/slurmd", "/usr/sbin/munged", "srun", "ip", "nsenter")
	// The path of a socket must be shorter than those of t.TempDir.
	dir, err := os.MkdirTemp("", "slurm")
	gomega.NewWithT(t).Expect(err).NotTo(gomega.HaveOccurred())
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	c := &Slurm{t: t, dir: dir, nodes: len(nodes)}

	config := strings.ReplaceAll(slurmConfig, "DIR", dir) + settings + "\n"
	hosts := "127.0.0.1 localhost\n192.0.2.254 head\n"
	for i, node := range nodes {
		config += fmt.Sprintf("NodeName=%s NodeAddr=192.0.2.%d CPUs=1 RealMemory=1000\n", node.Name, i+1)
		hosts += fmt.Sprintf("192.0.2.%d %s\n", i+1, node.Name)
	}
	appendFile(t, c.path("slurm.conf"), config)
	appendFile(t, c.path("hosts"), hosts)
	// slurmd insists on a cgroup plugin. This one touches no cgroup unless a task plugin asks.
	appendFile(t, c.path("cgroup.conf"), "CgroupPlugin=cgroup/v1\n")
	appendFile(t, c.path("munge.key"), rand.Text()+rand.Text())

	var boot func()
	c.head, boot = c.newComputer("head", `
		ip link add switch up type bridge; ip address add 192.0.2.254/24 dev switch
		for port in $(ip -o link show type veth | sed 's/^[0-9]*: \([^@]*\).*/\1/'); do ip link set $port up master switch; done
		munged --force --key-file=munge.key --socket=$PWD/munge.socket --pid-file=munged.pid --log-file=munged.log --seed-file=munged.seed
		slurmctld -c`)
	var bootNodes []func()
	for i, node := range nodes {
		pid, bootNode := c.newComputer(node.Name, fmt.Sprintf(`
			ip address add 192.0.2.%d/24 dev eth0; ip link set eth0 up
			until scontrol ping >/dev/null 2>&1; do sleep 0.1; done
			%s
			mkdir spool-%s; slurmd || { cat $(hostname).log >&2; exit 1; }`, i+1, node.Setup, node.Name))
		run(t, "ip", "link", "add", node.Name, "netns", strconv.Itoa(c.head), "type", "veth", "peer", "eth0", "netns", strconv.Itoa(pid))
		bootNodes = append(bootNodes, bootNode)
	}
	boot()
	for _, bootNode := range bootNodes {
		bootNode()
	}
	c.awaitIdle()
	return c
}

// newComputer makes namespaces that last as long as the test's process, and
// returns a function that runs a script in them.
func (c *Slurm) newComputer(name, script string) (pid int, boot func()) {
	g := gomega.NewWithT(c.t)
	first := exec.Command("sh", "-ec", `read -r go
		mount --make-rprivate /; mount -t proc none /proc; mount -t sysfs none /sys; mount --bind hosts /etc/hosts
		hostname `+name+`; ip link set lo up
		`+script+`
		echo booted; cat`)
	first.Dir, first.Stderr = c.dir, os.Stderr
	first.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "SLURM_CONF=" + c.path("slurm.conf")}
	first.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS,
	}
	input, err := first.StdinPipe()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	output, err := first.StdoutPipe()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	g.Expect(first.Start()).To(gomega.Succeed())
	c.t.Cleanup(func() {
		_ = first.Process.Kill() // The end of a namespace's first process ends them all.
		_ = first.Wait()
	})
	return first.Process.Pid, func() {
		g.Expect(fmt.Fprintln(input)).Error().NotTo(gomega.HaveOccurred())
		g.Expect(fmt.Fscanf(output, "booted\n")).Error().NotTo(gomega.HaveOccurred(), "booting "+name)
	}
}

func (c *Slurm) awaitIdle() {
	states := func() ([]byte, error) { return c.Command("sinfo", "--noheader", "--format=%D %t").Output() }
	gomega.NewWithT(c.t).Eventually(states, 2*time.Minute, 200*time.Millisecond).
		Should(gomega.BeEquivalentTo(fmt.Sprintf("%d idle\n", c.nodes)))
}

// Command runs on the controller, as if it were the login node.
func (c *Slurm) Command(args ...string) *exec.Cmd {
	args = append([]string{"--target", strconv.Itoa(c.head), "--net", "--mount", "--uts", "--pid", "--"}, args...)
	command := exec.CommandContext(c.t.Context(), "nsenter", args...)
	command.Env = append(os.Environ(), "SLURM_CONF="+c.path("slurm.conf"))
	return command
}

func (c *Slurm) path(name string) string { return filepath.Join(c.dir, name) }
