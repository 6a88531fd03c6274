// Package peer probes the way between two nodes: one listens, the other
// connects, and a message goes there and back.
package peer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/netip"
	"os"
	"time"

	"rdmacheck/harness/role"
)

// Protocol is a way of connecting.
type Protocol string

// The protocols.
const (
	TCP    Protocol = "tcp"
	RDMACM Protocol = "rdma-cm"
)

// MessageBytes spans several packets at any MTU, so that a link which drops
// full-size packets is noticed, yet fits a locked-memory limit of 64 KiB.
const MessageBytes = 20 << 10

// Request is what a probe is to do.
type Request struct {
	Protocol Protocol
	// Local is the address to listen on or to connect from. When connecting
	// with TCP it may be left to the routing table.
	Local netip.Addr
	// Remote is where to connect to. Without it, the probe listens.
	Remote netip.AddrPort
	// Timeout bounds the whole exchange, from the connecting side.
	Timeout time.Duration
}

// Event is one line of a probe's output.
type Event struct {
	// Port says that the probe listens.
	Port uint16 `json:"port,omitempty"`
	// Echoed is how many bytes came back intact.
	Echoed  int      `json:"echoed,omitempty"`
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is the step at which an exchange stopped.
type Failure struct {
	Step  Step   `json:"step"`
	Cause string `json:"cause"`
}

func (f *Failure) Error() string { return string(f.Step) + ": " + f.Cause }

// Step is a stage of an exchange.
type Step string

// The steps, in order. TCP has only some of them.
const (
	Load           Step = "load librdmacm"
	Open           Step = "open rdma_cm"
	Listen         Step = "listen"
	ResolveAddress Step = "resolve the address"
	ResolveRoute   Step = "resolve the route"
	Allocate       Step = "allocate a queue pair and memory"
	Connect        Step = "connect"
	Transfer       Step = "transfer the message"
)

// at attributes an error to a step.
func at(step Step, err error) error {
	if err == nil {
		return nil
	}
	return &Failure{Step: step, Cause: err.Error()}
}

var probe = role.Define("probe-peer", play)

// Args is the command line of a probe. A listener ends when its input does.
func Args(executable string, request Request) []string {
	encoded, _ := json.Marshal(request) // Every field can be encoded.
	return probe.Args(executable, string(encoded))
}

func play(args []string) error {
	var request Request
	if len(args) != 1 || json.Unmarshal([]byte(args[0]), &request) != nil {
		return errors.New("expected one request in JSON")
	}
	var err error
	if request.Remote.IsValid() {
		err = connect(request)
	} else {
		err = listen(request)
	}
	if failure, observed := errors.AsType[*Failure](err); observed {
		emit(Event{Failure: failure})
		return nil
	}
	return err
}

func emit(event Event) {
	_ = json.NewEncoder(os.Stdout).Encode(event) // Without a reader there is nobody to tell.
}

func listen(request Request) error {
	serve := map[Protocol]func(netip.Addr) error{TCP: echoTCP, RDMACM: echoRDMA}[request.Protocol]
	ended := make(chan error, 2)
	go func() {
		// After an echo the connection must stay until the other side has had it.
		if err := serve(request.Local); err != nil {
			ended <- err
		}
	}()
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		ended <- err
	}()
	return <-ended
}

func connect(request Request) error {
	exchange := map[Protocol]func(Request, []byte) ([]byte, error){TCP: exchangeTCP, RDMACM: exchangeRDMA}[request.Protocol]
	message := make([]byte, MessageBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(message) // It cannot fail.
	echo, err := exchange(request, message)
	if err != nil {
		return err
	}
	if !bytes.Equal(echo, message) {
		return at(Transfer, fmt.Errorf("the %d bytes that came back are not the %d that were sent", len(echo), len(message)))
	}
	emit(Event{Echoed: len(echo)})
	return nil
}
