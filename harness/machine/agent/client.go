package agent

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/hashicorp/yamux"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/topology"
)

// ErrLost means that the node itself stopped answering, as opposed to a command failing on it.
var ErrLost = errors.New("lost the node")

const (
	// cancelGrace is how long a cancelled call waits for the agent to confirm.
	cancelGrace = 3 * time.Second
	// silenceGrace is how long past a command's own timeout the agent may take to report it.
	silenceGrace = 2 * time.Minute
)

// Client is a machine.Node at the other end of a byte stream.
type Client struct {
	session          *yamux.Session
	name, executable string
}

// Dial greets the agent on conn. The client owns conn from then on, even after an error.
func Dial(ctx context.Context, conn io.ReadWriteCloser) (*Client, error) {
	session, err := yamux.Client(conn, sessionConfig())
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	client := &Client{session: session}
	hello, err := client.call(ctx, request{Operation: opHello})
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	client.name, client.executable = hello.Name, hello.Executable
	return client, nil
}

// Close hangs up, which makes the agent end its commands and return.
func (c *Client) Close() error { return c.session.Close() }

// Name implements machine.Node.
func (c *Client) Name() string { return c.name }

// Executable implements machine.Runner.
func (c *Client) Executable() string { return c.executable }

// Topology implements machine.Node.
func (c *Client) Topology(ctx context.Context) (topology.Topology, error) {
	last, err := c.call(ctx, request{Operation: opTopology})
	return last.Topology, err
}

// ReadFile implements machine.Node.
func (c *Client) ReadFile(ctx context.Context, path string) ([]byte, error) {
	last, err := c.call(ctx, request{Operation: opReadFile, Path: path})
	return last.Content, err
}

// WriteScratch implements machine.Node.
func (c *Client) WriteScratch(ctx context.Context, name string, content []byte, mode fs.FileMode) (string, error) {
	last, err := c.call(ctx, request{Operation: opWriteScratch, Path: name, Content: content, Mode: mode})
	return last.Path, err
}

// Run implements machine.Runner.
func (c *Client) Run(ctx context.Context, command machine.Command) (machine.Exit, error) {
	if command.Timeout > 0 {
		var cancel context.CancelFunc
		silent := fmt.Errorf("%w: it stopped answering", ErrLost)
		ctx, cancel = context.WithTimeoutCause(ctx, command.Timeout+silenceGrace, silent)
		defer cancel()
	}
	last, err := c.call(ctx, request{Operation: opRun, Command: command})
	return last.Exit, err
}

func (c *Client) call(ctx context.Context, asked request) (reply, error) {
	if err := context.Cause(ctx); err != nil {
		return reply{}, err
	}
	stream, err := c.session.OpenStream()
	if err != nil {
		return reply{}, fmt.Errorf("%w: %w", ErrLost, err)
	}
	defer stream.Close()
	stop := context.AfterFunc(ctx, func() {
		_ = stream.SetDeadline(time.Now().Add(cancelGrace))
		c.cancel(stream)
	})
	defer stop()

	last, err := exchange(stream, asked)
	if cause := context.Cause(ctx); cause != nil {
		return reply{}, cause
	}
	if err != nil {
		go c.cancel(stream)
		return reply{}, err
	}
	if last.Err != nil {
		return reply{}, last.Err
	}
	return last, nil
}

// cancel goes on a stream of its own, so that unread input cannot hold it up.
func (c *Client) cancel(call *yamux.Stream) {
	stream, err := c.session.OpenStream()
	if err != nil {
		return
	}
	defer stream.Close()
	_ = gob.NewEncoder(stream).Encode(request{Operation: opCancel, Stream: call.StreamID()})
}

func exchange(stream *yamux.Stream, asked request) (reply, error) {
	streams := asked.Command
	asked.Command.Stdin, asked.Command.Stdout, asked.Command.Stderr = nil, nil, nil
	if err := gob.NewEncoder(stream).Encode(asked); err != nil {
		return reply{}, fmt.Errorf("%w: %w", ErrLost, err)
	}
	go func() {
		if streams.Stdin != nil {
			_, _ = io.Copy(stream, streams.Stdin) // A command need not read all its input.
		}
		_ = stream.Close() // Closes this direction only.
	}()
	replies := gob.NewDecoder(stream)
	for {
		var message reply
		if err := replies.Decode(&message); err != nil {
			return reply{}, fmt.Errorf("%w: %w", ErrLost, err)
		}
		if message.Last {
			return message, nil
		}
		if err := errors.Join(forward(streams.Stdout, message.Stdout), forward(streams.Stderr, message.Stderr)); err != nil {
			return reply{}, err
		}
	}
}

func forward(to io.Writer, data []byte) error {
	if to == nil || len(data) == 0 {
		return nil
	}
	_, err := to.Write(data)
	return err
}
