package fabric

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/onsi/gomega"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

const (
	// leastMemlock is what a process gets on a current kernel if nobody lowers it.
	leastMemlock topology.Limit = 8 << 20
	// ampleMemlock spares sites that set the limit to a share of the node's memory.
	ampleMemlock topology.Limit = 4 << 30
)

const raiseMemlock = "Set memlock to unlimited where jobs get their limits: /etc/security/limits.conf for logins, " +
	"LimitMEMLOCK=infinity in the unit of slurmd or another service, --ulimit memlock=-1 for a container."

// The requirements on locked memory.
var (
	Memlock = requirement.Requirement{
		ID:        "fabric.memlock",
		Level:     requirement.Must,
		Statement: "The locked-memory limit is enough for RDMA: at least 8 MiB.",
		Source:    `rdma-core, Documentation/libibverbs.md, "Permissions": queues and registered memory count against it. UCX issue 8229: at 64 KiB a completion queue cannot be made.`,
		Remedy:    raiseMemlock,
	}
	MemlockUnlimited = requirement.Requirement{
		ID:        "fabric.memlock-unlimited",
		Level:     requirement.Should,
		Statement: "The locked-memory limit is unlimited, or at least 4 GiB, so that jobs can register their buffers.",
		Source:    "Open MPI, help-mpi-btl-openib.txt, which advises no limit for most HPC installations.",
		Remedy:    raiseMemlock,
	}
)

func checkMemlock(env *spec.Env) {
	limit := env.Topology.Memlock
	subject := verdict.Subject{Name: "memlock"}
	exempt := spec.Observe(env, "capabilities", func(ctx context.Context, _ *spec.Log) (bool, error) {
		status, err := env.Node.ReadFile(ctx, "/proc/self/status")
		return grantedIPCLock(string(status)), err
	})
	atLeast := func(c *spec.Check, least topology.Limit, consequence string) {
		c.Observe("soft", observedLimit(limit.Soft))
		c.Observe("hard", observedLimit(limit.Hard))
		if limit.Soft < least && exempt.Get(c) {
			c.Passf("the limit of %s does not bind a process that has CAP_IPC_LOCK", describeLimit(limit.Soft))
			return
		}
		if limit.Hard >= least {
			c.Remedyf("Run `ulimit -S -l hard` before the job, or raise the soft limit for good. %s", raiseMemlock)
		}
		c.Expect(limit.Soft).To(gomega.BeNumerically(">=", least), "locked memory is limited to %s (hard limit %s): %s.",
			describeLimit(limit.Soft), describeLimit(limit.Hard), consequence)
		c.Passf("the limit on locked memory is %s", describeLimit(limit.Soft))
	}

	env.Check(Memlock, subject, func(c *spec.Check) {
		atLeast(c, leastMemlock, "below 8 MiB, programs fail to create their queues")
	})
	env.Check(MemlockUnlimited, subject, func(c *spec.Check) {
		if limit.Soft < leastMemlock {
			c.NotApplicablef("the limit is below what %s asks", Memlock.ID)
		}
		atLeast(c, ampleMemlock, "a job that registers more than that will fail")
	})
}

// grantedIPCLock reports whether /proc/self/status shows CAP_IPC_LOCK given on
// purpose, as it is to containers. Full root has it too, but is not excused: its
// limit is the one that the jobs it starts inherit.
func grantedIPCLock(status string) bool {
	for line := range strings.Lines(status) {
		if mask, found := strings.CutPrefix(line, "CapEff:"); found {
			effective, _ := strconv.ParseUint(strings.TrimSpace(mask), 16, 64) // Unreadable is as good as none.
			return effective&(1<<unix.CAP_IPC_LOCK) != 0 && effective&(1<<unix.CAP_SYS_ADMIN) == 0
		}
	}
	return false
}

// observedLimit is a number of bytes, or "unlimited".
func observedLimit(limit topology.Limit) any {
	if limit == topology.Unlimited {
		return limit.String()
	}
	return uint64(limit)
}

func describeLimit(limit topology.Limit) string {
	switch {
	case limit == topology.Unlimited:
		return limit.String()
	case limit >= 1<<20 && limit%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", limit>>20)
	default:
		return fmt.Sprintf("%d KiB", limit>>10)
	}
}
