package containers

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/client"

	"rdmacheck/harness/role"
)

// A lifeline protects only a running container. For the moment between
// creating and starting one, a janitor process stands by to remove it.
var janitorRole = role.Define("container-janitor", runJanitor)

// namePrefix marks rdmacheck's containers. A label would not do: images inherit
// labels, and would pass them to containers that users start.
const namePrefix = "rdmacheck-tmp-"

func newContainerName() string { return namePrefix + strings.ToLower(rand.Text()) }

// startJanitor has the named container removed if this process ends before it
// calls dismiss.
func (e *Engine) startJanitor(name string) (dismiss func(), err error) {
	executable, err := role.Executable()
	if err != nil {
		return nil, err
	}
	args := janitorRole.Args(executable, e.client.DaemonHost(), name)
	janitor := exec.Command(args[0], args[1:]...)
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := janitor.StdinPipe(); err != nil {
		return nil, err
	}
	if err := janitor.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = janitor.Process.Kill()
		_ = janitor.Wait()
	}, nil
}

func runJanitor(args []string) error {
	if len(args) != 2 {
		return errors.New("want an engine and a container")
	}
	_, _ = io.Copy(io.Discard, os.Stdin)
	api, err := client.New(client.FromEnv, client.WithHost(args[0]))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	// The engine may still be at work on the request that creates it.
	const patience, pause = 10 * time.Second, 100 * time.Millisecond
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pause) {
		_, err := api.ContainerRemove(ctx, args[1], client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		if !errdefs.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// removeAbandoned removes the containers that never started because their
// janitor was killed along with rdmacheck.
func (e *Engine) removeAbandoned(ctx context.Context, createdBefore time.Time) {
	unstarted := client.Filters{}.Add("name", "^/?"+namePrefix).Add("status", "created")
	found, _ := e.client.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: unstarted})
	for _, summary := range found.Items {
		if time.Unix(summary.Created, 0).Before(createdBefore) {
			_ = removeContainer(ctx, e.client, summary.ID)
		}
	}
}
