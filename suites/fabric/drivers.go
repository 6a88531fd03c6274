package fabric

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/onsi/gomega"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/probe/verbslist"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/role"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

// The requirements on libibverbs' drivers.
var (
	UserspaceDriver = requirement.Requirement{
		ID:        "fabric.userspace-driver",
		Level:     requirement.Must,
		Statement: "The stack's libibverbs has a userspace driver for every adapter.",
		Source:    "Linux, Documentation/infiniband/user_verbs.rst; ibv_get_device_list(3), which leaves out an adapter that has none.",
		Remedy:    "Install rdma-core's providers (ibverbs-providers on Debian, libibverbs on Red Hat), in a release that knows this adapter.",
	}
	DriverABI = requirement.Requirement{
		ID:        "fabric.driver-abi",
		Level:     requirement.Must,
		Statement: "The userspace driver of every adapter accepts the ABI version of its kernel driver.",
		Source:    "rdma-core, libibverbs/init.c, match_device, which drops an adapter whose ABI is outside the driver's range.",
		Remedy:    "Take the kernel driver and rdma-core from one source: both from the distribution, or both from the vendor. A container needs the same as its host.",
	}
)

const listDeadline = 30 * time.Second

// abiWarning is what match_device prints.
var abiWarning = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`Driver (\S+) does not support the kernel ABI of \d+ \(supports (\d+) to (\d+)\) for device (\S+)`)
})

// discovery is what became of asking libibverbs for its adapters.
type discovery struct {
	verbslist.Listing
	exit     machine.Exit
	warnings string
}

// refusal is a driver that knew an adapter and turned down its ABI.
type refusal struct{ driver, oldest, newest string }

func checkDrivers(env *spec.Env) {
	discovered := spec.Observe(env, "libibverbs", func(ctx context.Context, log *spec.Log) (discovery, error) {
		return discover(ctx, env, log)
	})
	for _, adapter := range env.Topology.Adapters {
		subject := verdict.Subject{Name: adapter.Name}
		switch {
		case adapter.NodeType == topology.USNIC:
			env.NotApplicable(subject, "libfabric drives usNIC without libibverbs", UserspaceDriver, DriverABI)
		case adapter.Uverbs.Path == "" || adapter.Uverbs.Access == topology.Missing:
			env.NotApplicable(subject, "libibverbs passes over an adapter that has no device node", UserspaceDriver, DriverABI)
		default:
			env.Check(UserspaceDriver, subject, func(c *spec.Check) { hasDriver(c, discovered.Get(c), adapter) })
			env.Check(DriverABI, subject, func(c *spec.Check) { agreesOnABI(c, discovered.Get(c), adapter) })
			if env.Selected(UserspaceDriver, DriverABI) {
				discovered.Prefetch()
			}
		}
	}
}

func discover(ctx context.Context, env *spec.Env, log *spec.Log) (discovery, error) {
	outcome, err := log.Run(ctx, env.Node, machine.Command{
		Args:    verbslist.Role.Args(env.Node.Executable()),
		Env:     []string{"IBV_SHOW_WARNINGS=1"},
		Timeout: env.Deadline(listDeadline),
	})
	found := discovery{exit: outcome.Exit, warnings: string(outcome.Stderr)}
	switch {
	case err != nil:
		return found, fmt.Errorf("listing the adapters: %w", err)
	case outcome.TimedOut: // A starved node looks the same as a hung library.
		return found, fmt.Errorf("listing the adapters: ibv_get_device_list %s", outcome.Exit)
	case outcome.Code == role.ExitFault:
		return found, fmt.Errorf("listing the adapters: %s", bytes.TrimSpace(outcome.Stderr))
	case !outcome.Succeeded():
		return found, nil
	}
	// A driver may print before the probe does.
	lines := bytes.Split(bytes.TrimSpace(outcome.Stdout), []byte("\n"))
	if err := json.Unmarshal(lines[len(lines)-1], &found.Listing); err != nil {
		return found, fmt.Errorf("reading the list of adapters: %w", err)
	}
	return found, nil
}

func (d discovery) refusalOf(adapter topology.Adapter) (refusal, bool) {
	for _, match := range abiWarning().FindAllStringSubmatch(d.warnings, -1) {
		if path.Base(match[4]) == adapter.Name {
			return refusal{driver: match[1], oldest: match[2], newest: match[3]}, true
		}
	}
	return refusal{}, false
}

// loadFailure is libibverbs' complaint about the adapter's own driver or about
// its configuration, as a clause, or "".
func (d discovery) loadFailure(adapter topology.Adapter) string {
	for line := range strings.Lines(d.warnings) {
		_, warning, _ := strings.Cut(strings.TrimSpace(line), "Warning: ")
		ownDriver := adapter.Family != "" && strings.HasPrefix(warning, "couldn't load driver") && strings.Contains(warning, adapter.Family)
		if ownDriver || strings.Contains(warning, "config directory") {
			return ": it " + strings.TrimSuffix(warning, ".")
		}
	}
	return ""
}

func hasDriver(c *spec.Check, found discovery, adapter topology.Adapter) {
	if adapter.Family != "" {
		c.Observe("driver", adapter.Family)
	}
	switch {
	case !found.exit.Succeeded():
		c.Remedyf("Read the evidence, and reinstall libibverbs and its providers from one release.")
		c.Failf("a program that only called ibv_get_device_list %s.", found.exit)
	case found.LoadError != "":
		c.Remedyf("Install libibverbs and its providers (libibverbs1 and ibverbs-providers on Debian, libibverbs on Red Hat).")
		c.Failf("libibverbs cannot be loaded: %s.", found.LoadError)
	case found.ListError != "":
		c.Failf("ibv_get_device_list failed: %s.", found.ListError)
	}
	if refused, known := found.refusalOf(adapter); known {
		c.Passf("libibverbs has the driver %s", refused.driver)
		return
	}
	c.Expect(found.Adapters).To(gomega.ContainElement(adapter.Name),
		"libibverbs has no userspace driver for this %s adapter, so programs do not see it%s.",
		cmp.Or(adapter.Family, adapter.Driver, "RDMA"), found.loadFailure(adapter))
	c.Passf("libibverbs lists the adapter")
}

func agreesOnABI(c *spec.Check, found discovery, adapter topology.Adapter) {
	c.Observe("kernel_abi", adapter.ABI)
	if slices.Contains(found.Adapters, adapter.Name) {
		c.Passf("the userspace driver accepts ABI %d", adapter.ABI)
		return
	}
	refused, known := found.refusalOf(adapter)
	if !known {
		c.NotApplicablef("libibverbs has no userspace driver for the adapter")
	}
	accepted := refused.oldest + " to " + refused.newest
	if refused.oldest == refused.newest {
		accepted = "only " + refused.newest
	}
	c.Observe("driver", refused.driver)
	c.Failf("the kernel driver has ABI %d, and libibverbs' %s driver accepts %s, so programs do not see the adapter.",
		adapter.ABI, refused.driver, accepted)
}
