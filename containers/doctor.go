package containers

import (
	"context"

	"rdmacheck/containers/apt"
	"rdmacheck/harness/machine"
)

// Diagnose says whether image: and debian: stacks can be used on this computer.
func Diagnose(ctx context.Context) []machine.Diagnosis {
	engine := machine.Diagnosis{Subject: "Docker engine", Ready: true}
	if provider, err := newProvider(ctx); err != nil {
		engine.Ready, engine.Detail = false, "none answers; only image: and debian: stacks need one"
		engine.Remedy = "start one that this user may use, or set DOCKER_HOST"
	} else {
		engine.Detail = provider.Client().DaemonHost()
	}
	mirror := machine.Diagnosis{Subject: "Debian mirror", Ready: true, Detail: "known to apt"}
	if _, err := apt.Mirror(ctx); err != nil {
		mirror.Ready, mirror.Detail, mirror.Remedy = false, "none; only debian: stacks need one", err.Error()
	}
	return []machine.Diagnosis{engine, mirror}
}
