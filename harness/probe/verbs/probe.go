// Package verbs asks the stack's libibverbs what an adapter can do.
package verbs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/role"
	"rdmacheck/harness/topology"
)

// Description is what libibverbs tells of an adapter and sysfs does not.
type Description struct {
	Device topology.DeviceVerbs
	Ports  []topology.PortVerbs
}

// report is the probe's last line of output. Providers may print before it.
type report struct {
	Description
	Problem string
}

// patience is far more than any adapter needs, even on an emulated processor.
const patience = 2 * time.Minute

var probe = role.Define("verbs", func(args []string) error {
	if len(args) != 1 {
		return errors.New("want the name of an adapter")
	}
	var found report
	var err error
	if found.Description, err = describe(args[0]); err != nil {
		found.Problem = err.Error()
	}
	fmt.Println()
	return json.NewEncoder(os.Stdout).Encode(found)
})

// ErrUnopened means that the probe ran, and that libibverbs could not describe the adapter.
var ErrUnopened = errors.New("libibverbs cannot describe it")

// Describe opens an adapter in a process of its own.
func Describe(ctx context.Context, runner machine.Runner, adapter string) (Description, error) {
	outcome, err := machine.Capture(ctx, runner, machine.Command{Args: probe.Args(runner.Executable(), adapter), Timeout: patience})
	if err != nil {
		return Description{}, err
	}
	if !outcome.Succeeded() {
		complaint, _, _ := strings.Cut(string(outcome.Stderr), "\n")
		return Description{}, fmt.Errorf("%w: the probe %s: %.200s", ErrUnopened, outcome.Exit, complaint)
	}
	output := bytes.TrimSpace(outcome.Stdout)
	var found report
	if err := json.Unmarshal(output[bytes.LastIndexByte(output, '\n')+1:], &found); err != nil {
		return Description{}, fmt.Errorf("reading the verbs probe's output: %w", err)
	}
	if found.Problem != "" {
		return Description{}, fmt.Errorf("%w: %s", ErrUnopened, found.Problem)
	}
	return found.Description, nil
}
