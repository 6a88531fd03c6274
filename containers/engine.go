// Package containers supplies stacks from container images, through
// testcontainers-go and a Docker engine. Everything goes through the engine's
// API and nothing is bind-mounted, so the engine may be another computer's or
// a CI service.
package containers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/moby/moby/client"
	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/log"

	"rdmacheck/containers/internal/noscan"
)

func init() { noscan.Restore() }

// ErrBadInput marks the errors that the user mends by changing the command.
var ErrBadInput = errors.New("bad input")

type badInput struct{ error }

func (badInput) Is(target error) bool { return target == ErrBadInput }

const (
	answerTimeout  = time.Minute
	abandonedAfter = 10 * time.Minute
)

// Engine is a connection to a Docker engine.
type Engine struct {
	provider *testcontainers.DockerProvider
	client   client.APIClient
	progress func(step string)
}

// Connect finds the engine as testcontainers-go does: at $DOCKER_HOST, or else
// at the usual sockets.
func Connect(ctx context.Context) (*Engine, error) {
	provider, err := newProvider(ctx)
	if err != nil {
		return nil, fmt.Errorf("no Docker engine answers; start one or set DOCKER_HOST, or use root:DIR or prefix:DIR, which need none: %w", err)
	}
	engine := &Engine{provider: provider, client: provider.Client(), progress: func(string) {}}
	engine.removeAbandoned(ctx, time.Now().Add(-abandonedAfter))
	return engine, nil
}

func newProvider(ctx context.Context) (*testcontainers.DockerProvider, error) {
	// Left alone, testcontainers-go would pass over a DOCKER_HOST that is down
	// and use some other engine, with other images under the same names.
	if os.Getenv(client.EnvOverrideHost) != "" {
		if err := pingNamedEngine(ctx); err != nil {
			return nil, err
		}
	}
	// Its reaper needs an image from a registry, a network and the engine's
	// socket. The janitor and the lifeline do that job.
	if err := os.Setenv("TESTCONTAINERS_RYUK_DISABLED", "true"); err != nil {
		return nil, err
	}
	log.SetDefault(log.NewNoopLogger())
	// On an engine without the default network it would create a bridge.
	return testcontainers.NewDockerProvider(testcontainers.WithDefaultBridgeNetwork(noNetwork))
}

func pingNamedEngine(ctx context.Context) error {
	api, err := client.New(client.FromEnv)
	if err != nil {
		return err
	}
	defer api.Close()
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	_, err = api.Ping(ctx, client.PingOptions{})
	return err
}
