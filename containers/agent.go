package containers

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/moby/moby/api/pkg/stdcopy"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/role"
	"rdmacheck/harness/stack"
)

// ownDir holds all that rdmacheck adds to a container.
const (
	ownDir        = "/.rdmacheck-container"
	ownExecutable = ownDir + "/rdmacheck"
)

// A container under test serves a machine.Node on its lifeline.
var (
	agentRole = role.Define("container-agent", runAgent)
	initRole  = role.Define("container-init", runInit)
)

// runInit is process 1, which must collect the orphans. The agent cannot: it
// would take the exit statuses of its own commands.
func runInit([]string) error {
	streams := &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}}
	child, err := os.StartProcess(ownExecutable, agentRole.Args(ownExecutable), streams)
	if err != nil {
		return err
	}
	for {
		pid, err := unix.Wait4(-1, nil, 0, nil)
		if pid == child.Pid || (err != nil && !errors.Is(err, unix.EINTR)) {
			return err
		}
	}
}

func runAgent([]string) error {
	// nobody's home does not exist, and the image's own may be closed to it.
	if err := os.Setenv("HOME", "/tmp"); err != nil {
		return err
	}
	node := machine.NewLocal(ownExecutable, os.Environ())
	return agent.Serve(context.Background(), stream{os.Stdin, os.Stdout, os.Stdin}, node)
}

type stream struct {
	io.Reader
	io.Writer
	io.Closer
}

// node is a container under test.
type node struct {
	*agent.Client
	container *running
}

func (e *Engine) startNode(ctx context.Context, image Image) (*node, error) {
	confine, err := confinement()
	if err != nil {
		return nil, err
	}
	started, err := e.start(ctx, plan{
		image: image, files: addOwnFiles, mainProcess: initRole.Args(ownExecutable),
		user: nobody, confine: confine,
	})
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	stdout, demultiplexed := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, err := stdcopy.StdCopy(demultiplexed, &stderr, started.lifeline.Reader)
		demultiplexed.CloseWithError(err)
	}()
	client, err := agent.Dial(ctx, stream{stdout, started.lifeline.Conn, stdout})
	if err != nil {
		closeErr := started.Close()
		<-ended
		return nil, errors.Join(cannotRun(image, stderr.String(), err), closeErr)
	}
	return &node{Client: client, container: started}, nil
}

func addOwnFiles(archive *tar.Writer) error {
	executable, err := role.Executable()
	if err != nil {
		return err
	}
	return errors.Join(addDir(archive, "/tmp", 0o1777), addDir(archive, ownDir, 0o755), addFile(archive, ownExecutable, executable))
}

// cannotRun explains what the container printed in place of a greeting.
func cannotRun(image Image, stderr string, cause error) error {
	stderr = strings.TrimSpace(stderr)
	switch {
	case strings.Contains(stderr, "GLIBC_"):
		return fmt.Errorf("this rdmacheck needs a newer glibc than %s has; build it with CGO_ENABLED=0, as make build does", image.Name)
	case strings.Contains(stderr, "no such file or directory"), strings.Contains(stderr, "exec format error"):
		return lacksGlibc(image)
	case stderr != "":
		return fmt.Errorf("rdmacheck cannot run in %s: %s", image.Name, lastLines(stderr, 5))
	default:
		return fmt.Errorf("rdmacheck did not start in %s: %w", image.Name, cause)
	}
}

func lacksGlibc(image Image) error {
	return badInput{fmt.Errorf("image %s has no usable %s; a stack needs glibc for this computer's architecture", image.Name, stack.LoaderPath())}
}

func (n *node) Close() error {
	return errors.Join(n.container.Close(), n.Client.Close())
}
