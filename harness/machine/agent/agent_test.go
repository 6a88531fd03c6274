package agent_test

import (
	"net"
	"os"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/machine/agent"
	"rdmacheck/harness/machine/machinetest"
)

// connect returns a client of this computer, and the agent's end of the connection.
func connect(t *testing.T) (*agent.Client, net.Conn) {
	g := NewWithT(t)
	near, far := net.Pipe()
	local := machine.NewLocal("/there/rdmacheck", os.Environ())
	served := make(chan error)
	go func() { served <- agent.Serve(t.Context(), far, local) }()
	client, err := agent.Dial(t.Context(), near)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		g.Expect(client.Close()).To(Succeed())
		g.Expect(<-served).To(Succeed())
		g.Expect(local.Close()).To(Succeed())
	})
	return client, far
}

func TestClient(t *testing.T) {
	client, _ := connect(t)
	NewWithT(t).Expect(client.Executable()).To(Equal("/there/rdmacheck"))
	machinetest.CheckNode(t, client)
}

type closeOnWrite struct{ net.Conn }

func (c closeOnWrite) Write(data []byte) (int, error) { return len(data), c.Close() }

func TestLostNodeIsNotAFailedCommand(t *testing.T) {
	client, far := connect(t)
	_, err := client.Run(t.Context(), machine.Command{Args: []string{"sh", "-c", "echo up; sleep 600"}, Stdout: closeOnWrite{far}})
	NewWithT(t).Expect(err).To(MatchError(agent.ErrLost))
}
