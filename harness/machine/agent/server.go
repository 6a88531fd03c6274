package agent

import (
	"bufio"
	"context"
	"encoding/gob"
	"io"
	"sync"

	"github.com/hashicorp/yamux"

	"rdmacheck/harness/machine"
)

// Serve answers calls on conn until it closes or ctx is cancelled. It then ends
// the commands that still run, and waits for them.
func Serve(ctx context.Context, conn io.ReadWriteCloser, node machine.Node) error {
	session, err := yamux.Server(conn, sessionConfig())
	if err != nil {
		return err
	}
	var calls sync.WaitGroup
	defer calls.Wait()
	ctx, cancelAll := context.WithCancel(ctx)
	defer cancelAll()
	context.AfterFunc(ctx, func() { _ = session.Close() })

	serving := &server{node: node}
	for {
		stream, err := session.AcceptStream()
		if err != nil {
			return nil // The client's hanging up is the normal end.
		}
		callCtx, cancel := context.WithCancel(ctx)
		serving.cancels.Store(stream.StreamID(), cancel)
		calls.Go(func() {
			defer cancel()
			defer serving.cancels.Delete(stream.StreamID())
			serving.answer(callCtx, stream)
		})
	}
}

type server struct {
	node    machine.Node
	cancels sync.Map // stream id to context.CancelFunc
}

// answer ignores errors of the stream, since nobody is left to hear of them.
func (s *server) answer(ctx context.Context, stream *yamux.Stream) {
	defer stream.Close()
	// With a ByteReader, gob reads no further than the request.
	input := bufio.NewReader(stream)
	var asked request
	if gob.NewDecoder(input).Decode(&asked) != nil {
		return
	}
	replies := &replyEncoder{encoder: gob.NewEncoder(stream)}
	last := reply{Last: true}
	var err error
	switch asked.Operation {
	case opHello:
		last.Name, last.Executable = s.node.Name(), s.node.Executable()
	case opTopology:
		last.Topology, err = s.node.Topology(ctx)
	case opReadFile:
		last.Content, err = s.node.ReadFile(ctx, asked.Path)
	case opWriteScratch:
		last.Path, err = s.node.WriteScratch(ctx, asked.Path, asked.Content, asked.Mode)
	case opRun:
		command := asked.Command
		command.Stdin = input
		command.Stdout = writerFunc(func(data []byte) error { return replies.send(reply{Stdout: data}) })
		command.Stderr = writerFunc(func(data []byte) error { return replies.send(reply{Stderr: data}) })
		last.Exit, err = s.node.Run(ctx, command)
	case opCancel:
		if cancel, running := s.cancels.Load(asked.Stream); running {
			cancel.(context.CancelFunc)()
		}
	}
	last.Err = newRemoteError(err)
	_ = replies.send(last)
}

type replyEncoder struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (e *replyEncoder) send(message reply) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.encoder.Encode(message)
}

type writerFunc func(data []byte) error

func (write writerFunc) Write(data []byte) (int, error) {
	if err := write(data); err != nil {
		return 0, err
	}
	return len(data), nil
}
