// Command rdmacheck checks RDMA software stacks on real, emulated and simulated hardware.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"rdmacheck/fixtures"
	"rdmacheck/harness/fleet"
	"rdmacheck/harness/fleet/remote"
	"rdmacheck/harness/role"
	"rdmacheck/harness/run"
	"rdmacheck/suites"
)

var _ = role.Define(string(run.WorkerRole), func(args []string) error {
	return run.Worker{Suites: suites.All(), Resolve: fleet.WithPairs(fixtures.Blueprint)}.Main(args)
})

var _ = role.Define(string(fleet.WorkerRole), func(args []string) error {
	return run.Worker{Suites: suites.All(), Resolve: fixtures.Blueprint, Connect: remote.Connect}.Main(args)
})

func main() {
	role.Dispatch()
	err := newRootCommand().ExecuteContext(interruptible())
	os.Exit(exitStatus(os.Stderr, err))
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "rdmacheck",
		Short: "Check an RDMA software stack on real, emulated and simulated hardware",
		Long: `rdmacheck runs the real libraries of an RDMA stack (uDAPL, rdma-core, MPIs) on
real, emulated or simulated hardware, and says what is wrong and how to mend it.

Exit status:
  0  something was checked, and no MUST failed without a waiver
  1  a MUST failed without a waiver, or a waived failure now passes
  2  bad usage or unreadable input
  3  could not test`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newConformanceCommand(), newRunCommand(), newExecCommand())
	root.AddCommand(newListCommand(), newExplainCommand())
	root.AddCommand(newReportCommand(), newDiffCommand(), newWaiversCommand())
	root.AddCommand(newDatconfCommand())
	root.AddCommand(newCaptureCommand())
	root.AddCommand(newDoctorCommand())
	root.AddCommand(newCacheCommand())
	explainMisuse(root)
	return root
}

// interruptible is cancelled by the first signal. The second ends the process.
func interruptible() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		signal.Stop(signals)
		cancel(run.ErrInterrupted)
	}()
	return ctx
}
