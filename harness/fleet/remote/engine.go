// Package remote reaches one node of a cluster through the site's own ssh or
// srun, and makes it a machine.Node.
package remote

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Engine is a site's way of starting a process on one of its nodes.
type Engine interface {
	// Command runs a one-line shell script on the node, which is a name from
	// hostlist.Expand. The script holds no single quote, backslash or '!'.
	Command(node, script string, limits Limits) *exec.Cmd
}

// Limits bound the wait for a node.
type Limits struct {
	// Silence is how long a node may give no sign of life, also while connecting.
	Silence time.Duration
	// Lifetime is the longest that a connection is needed.
	Lifetime time.Duration
}

// SSH is OpenSSH with the user's own configuration, keys and known hosts.
type SSH struct {
	// Config replaces the user's configuration file, as ssh -F does.
	Config string
}

// Command implements Engine. It overrides only the settings that suit a person
// at a terminal: prompts, a terminal, forwardings and a default command.
func (s SSH) Command(node, script string, limits Limits) *exec.Cmd {
	args := []string{
		"-T", "-x", "-a",
		"-o", "BatchMode=yes",
		"-o", "ClearAllForwardings=yes",
		"-o", "RemoteCommand=none",
		"-o", fmt.Sprintf("ConnectTimeout=%.0f", math.Ceil(limits.Silence.Seconds())),
	}
	if s.Config != "" {
		args = append(args, "-F", s.Config)
	}
	// The login shell may be csh or fish. All of them read this quoting alike.
	return exec.Command("ssh", append(args, "--", node, "exec /bin/sh -c '"+script+"'")...)
}

// Slurm is srun. In an allocation it starts job steps, and outside one, small jobs.
type Slurm struct{}

// Allocation returns the host list of the Slurm job that this process is in, or "".
func Allocation() string {
	if os.Getenv("SLURM_JOB_ID") == "" {
		return ""
	}
	return os.Getenv("SLURM_JOB_NODELIST")
}

// Command implements Engine. Resource limits are left to the site's
// PropagateResourceLimits, so that the step has those of a user's job.
func (Slurm) Command(node, script string, limits Limits) *exec.Cmd {
	args := []string{
		"--nodelist=" + node, "--nodes=1", "--ntasks=1", "--job-name=rdmacheck",
		"--quiet", "--chdir=/", "--export=ALL", "--mpi=none", "--cpu-bind=none",
	}
	if Allocation() != "" {
		// Take no processor or memory from the job's other steps, and wait for none.
		args = append(args, "--overlap", "--mem=0")
	} else {
		// Give up on a busy node in time to pass on srun's own reason.
		args = append(args,
			fmt.Sprintf("--immediate=%.0f", math.Ceil(limits.Silence.Seconds()/2)),
			fmt.Sprintf("--time=%.0f", math.Ceil(limits.Lifetime.Minutes())))
	}
	command := exec.Command("srun", append(args, "/bin/sh", "-c", script)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(reshapingVariables, name)
	})
	return command
}

// reshapingVariables would make srun redirect or label the step's streams, or
// lay it out as the surrounding job is. Those that choose an account, a
// partition or a reservation stay.
var reshapingVariables = []string{
	"SLURM_LABELIO", "SLURM_UNBUFFEREDIO", "SLURM_STDINMODE", "SLURM_STDOUTMODE", "SLURM_STDERRMODE",
	"SLURM_DISTRIBUTION", "SLURM_HOSTFILE", "SLURM_NTASKS_PER_NODE", "SLURM_NTASKS_PER_GPU",
	"SLURM_EXCLUSIVE", "SLURM_EXACT", "SLURM_BCAST", "SLURM_SRUN_MULTI", "SLURM_DEBUG",
}
