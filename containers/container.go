package containers

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	tcexec "github.com/testcontainers/testcontainers-go/exec"
)

const noNetwork = "none"

// plan describes a container to start.
type plan struct {
	image Image
	// files are added before it starts.
	files func(*tar.Writer) error
	// mainProcess must run until its standard input ends.
	mainProcess []string
	confine     func(*container.HostConfig)
	user        string
}

// running is a started container without a network. Its main process reads
// the lifeline, a connection that this process holds. However this process
// ends, the lifeline closes, the container stops and the engine removes it.
type running struct {
	testcontainers.Container
	api      client.APIClient
	lifeline client.HijackedResponse
}

func (e *Engine) start(ctx context.Context, plan plan) (*running, error) {
	name := namePrefix + randomName()
	dismissJanitor, err := e.startJanitor(aContainer, name)
	if err != nil {
		return nil, err
	}
	defer dismissJanitor()
	// The engine finishes a request that was cancelled, so wait for its answer.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*answerTimeout)
	defer cancel()
	created, err := e.provider.CreateContainer(creating, plan.request(name))
	if err != nil {
		return nil, fmt.Errorf("creating a container of %s: %w", plan.image.Name, err)
	}
	c := &running{Container: created, api: e.client}
	if err := c.prepare(ctx, plan); err != nil {
		return nil, errors.Join(fmt.Errorf("preparing a container of %s: %w", plan.image.Name, err), c.Close())
	}
	if err := created.Start(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("starting a container of %s: %w", plan.image.Name, err), c.Close())
	}
	return c, nil
}

func (p plan) request(name string) testcontainers.ContainerRequest {
	return testcontainers.ContainerRequest{
		Name:  name,
		Image: p.image.Name,
		// An empty string, unlike an empty list, sets the image's own aside.
		Entrypoint: []string{""},
		Cmd:        p.mainProcess,
		ConfigModifier: func(config *container.Config) {
			config.Image, config.User, config.WorkingDir = p.image.ID, p.user, "/"
			config.Hostname = "rdmacheck"
			config.AttachStdin, config.OpenStdin, config.StdinOnce = true, true, true
			config.Healthcheck = &container.HealthConfig{Test: []string{"NONE"}}
		},
		HostConfigModifier: func(host *container.HostConfig) {
			host.NetworkMode, host.AutoRemove = noNetwork, true
			host.LogConfig.Type = "none"
			// Without a network, nothing else makes the host name resolve.
			host.ExtraHosts = []string{"rdmacheck:127.0.0.1"}
			if p.confine != nil {
				p.confine(host)
			}
		},
	}
}

// prepare copies the files as a plain stream, where testcontainers-go would
// spend seconds on gzip, and attaches the lifeline.
func (c *running) prepare(ctx context.Context, plan plan) error {
	files := tarStream(plan.files)
	defer files.Close()
	_, err := c.api.CopyToContainer(ctx, c.GetContainerID(), client.CopyToContainerOptions{DestinationPath: "/", Content: files})
	if err != nil {
		return err
	}
	attached, err := c.api.ContainerAttach(ctx, c.GetContainerID(), client.ContainerAttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	c.lifeline = attached.HijackedResponse
	return err
}

// Close removes the container and ends whatever runs in it.
func (c *running) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
	defer cancel()
	if c.lifeline.Conn != nil {
		defer c.lifeline.Close()
	}
	return removeContainer(ctx, c.api, c.GetContainerID())
}

func removeContainer(ctx context.Context, api client.APIClient, id string) error {
	_, err := api.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	if errdefs.IsConflict(err) {
		// The engine has begun to remove it by itself.
		removal := api.ContainerWait(ctx, id, client.ContainerWaitOptions{Condition: container.WaitConditionRemoved})
		select {
		case <-removal.Result:
			return nil
		case err = <-removal.Error:
		}
	}
	if err != nil && !errdefs.IsNotFound(err) {
		return fmt.Errorf("removing container %.12s: %w", id, err)
	}
	return nil
}

// run is for short commands of a container whose main process is not an agent.
func (c *running) run(ctx context.Context, env []string, args ...string) (output string, err error) {
	status, stream, err := c.Exec(ctx, args, tcexec.WithEnv(env), tcexec.Multiplexed())
	if err != nil {
		return "", err
	}
	printed, err := io.ReadAll(stream)
	if status != 0 {
		return "", fmt.Errorf("exit status %d after:\n%s", status, lastLines(string(printed), 20))
	}
	return string(printed), err
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}
