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

// A lifeline protects only a running container. A janitor process stands by to
// remove one that has not started yet, and the seed image of a build.
var janitorRole = role.Define("container-janitor", runJanitor)

// The kinds of thing that a janitor removes.
const (
	aContainer = "container"
	anImage    = "image"
)

// namePrefix marks rdmacheck's containers. A label would not do: images inherit
// labels, and would pass them to containers that users start.
const namePrefix = "rdmacheck-tmp-"

func randomName() string { return strings.ToLower(rand.Text()) }

// startJanitor has something removed if this process ends before it calls dismiss.
func (e *Engine) startJanitor(kind, name string) (dismiss func(), err error) {
	executable, err := role.Executable()
	if err != nil {
		return nil, err
	}
	args := janitorRole.Args(executable, e.client.DaemonHost(), kind, name)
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
	if len(args) != 3 {
		return errors.New("want an engine, a kind and a name")
	}
	host, kind, name := args[0], args[1], args[2]
	_, _ = io.Copy(io.Discard, os.Stdin)
	api, err := client.New(client.FromEnv, client.WithHost(host))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	// The engine may still be creating the thing, or removing a container that uses it.
	const creation, pause = 10 * time.Second, 100 * time.Millisecond
	for started := time.Now(); ; time.Sleep(pause) {
		if kind == anImage {
			_, err = api.ImageRemove(ctx, name, client.ImageRemoveOptions{})
		} else {
			_, err = api.ContainerRemove(ctx, name, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		}
		mayAppear := errdefs.IsNotFound(err) && time.Since(started) < creation
		if !mayAppear && !errdefs.IsConflict(err) {
			return err
		}
	}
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
