package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"strings"

	"rdmacheck/harness/host"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/stack"
)

const pairMark = "fleet-pair:"

// pairAddress tells a worker how to reach its peer. It travels as a machine's name.
type pairAddress struct {
	Socket string
	// PeerPrefix is where the peer has the stack's prefix.
	PeerPrefix string
}

func (a pairAddress) String() string {
	encoded, _ := json.Marshal(a) // It holds only strings.
	return pairMark + string(encoded)
}

// WithPairs teaches a worker the machines that a fleet makes of two nodes.
func WithPairs(resolve func(string) (machine.Blueprint, error)) func(string) (machine.Blueprint, error) {
	return func(name string) (machine.Blueprint, error) {
		encoded, isPair := strings.CutPrefix(name, pairMark)
		if !isPair {
			return resolve(name)
		}
		var address pairAddress
		err := json.Unmarshal([]byte(encoded), &address)
		return machine.Blueprint{Name: "the pair", Fidelity: machine.Real, Start: address.start}, err
	}
}

func (a pairAddress) start(ctx context.Context, software stack.Stack) (*machine.Machine, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: a.Socket})
	if err != nil {
		return nil, err
	}
	if !isOwnUser(conn) {
		return nil, errors.Join(errors.New("the relay to the peer belongs to another user"), conn.Close())
	}
	peer, err := agent.Dial(ctx, conn)
	if err != nil {
		return nil, err
	}
	here, err := host.Blueprint().Start(ctx, software)
	if err != nil {
		return nil, errors.Join(err, peer.Close())
	}
	return &machine.Machine{
		Offers: here.Offers,
		Nodes:  []machine.Node{here.Nodes[0], relocated{Node: peer, paths: strings.NewReplacer(software.Prefix, a.PeerPrefix)}},
		Close:  func() error { return errors.Join(peer.Close(), here.Close()) },
	}, nil
}

// relocated is a node that has the stack's prefix at another path.
type relocated struct {
	machine.Node
	paths *strings.Replacer
}

func (r relocated) Run(ctx context.Context, command machine.Command) (machine.Exit, error) {
	command.Args, command.Env = r.replaceAll(command.Args), r.replaceAll(command.Env)
	return r.Node.Run(ctx, command)
}

func (r relocated) ReadFile(ctx context.Context, path string) ([]byte, error) {
	return r.Node.ReadFile(ctx, r.paths.Replace(path))
}

func (r relocated) replaceAll(texts []string) []string {
	replaced := make([]string, len(texts))
	for i, text := range texts {
		replaced[i] = r.paths.Replace(text)
	}
	return replaced
}
