package fleettest

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"al.essio.dev/pkg/shellescape"
	"github.com/onsi/gomega"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/testkit"
)

// SSH is a cluster whose nodes each listen on a port of 127.0.0.1.
type SSH struct {
	// Config is the client's configuration, for ssh -F.
	Config string
	// Logins counts the connections that nodes have accepted.
	Logins atomic.Int64

	t   testing.TB
	dir string
}

// Host describes a node.
type Host struct {
	Name string
	// On is where sshd runs. Nil means this computer.
	On machine.Runner
	// Setup is a shell script that runs before sshd, in a private mount namespace.
	Setup string
	// Wrapper is a command to which each session's own is appended.
	Wrapper []string
	// UnknownKey leaves the node out of the client's known hosts.
	UnknownKey bool
}

// NewSSH returns a cluster without nodes.
func NewSSH(t testing.TB) *SSH {
	t.Helper()
	need(t, "/usr/sbin/sshd", "ssh", "ssh-keygen", "unshare")
	c := &SSH{t: t, dir: t.TempDir()}
	c.Config = c.path("ssh_config")
	for _, key := range []string{"host_key", "user_key"} {
		run(t, "ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", c.path(key))
	}
	appendFile(t, c.Config, fmt.Sprintf(`HostName 127.0.0.1
IdentityFile %s
IdentitiesOnly yes
IdentityAgent none
UserKnownHostsFile %s
GlobalKnownHostsFile /dev/null
UpdateHostKeys no
KexAlgorithms curve25519-sha256
`, c.path("user_key"), c.path("known_hosts")))
	return c
}

// Add starts a node.
func (c *SSH) Add(host Host) {
	c.t.Helper()
	if host.On == nil {
		host.On = machine.NewLocal("", []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"})
	}
	if !host.UnknownKey {
		key, err := os.ReadFile(c.path("host_key.pub"))
		gomega.NewWithT(c.t).Expect(err).NotTo(gomega.HaveOccurred())
		appendFile(c.t, c.path("known_hosts"), host.Name+" "+string(key))
	}
	script := "set -e; mount -t tmpfs none /run; mkdir /run/sshd; hostname " + host.Name + "\n" + host.Setup +
		"\nexec /usr/sbin/sshd -i -f " + c.writeServerConfig(host)
	c.listen(host.Name, func(ctx context.Context, conn net.Conn) {
		// The client tells what became of the connection.
		_, _ = host.On.Run(ctx, machine.Command{
			Args:  []string{"unshare", "--mount", "--uts", "sh", "-c", script},
			Stdin: conn, Stdout: conn, Stderr: os.Stderr,
		})
	})
}

// Simulated is the wrapper of a node whose sessions run on a machine such as sim:connectx5-ib.
func Simulated(t testing.TB, name string) []string {
	return []string{testkit.Binary(t), "exec", "--on", name, "--"}
}

// AddDead adds a node that drops every connection.
func (c *SSH) AddDead(name string) {
	c.t.Helper()
	c.listen(name, func(context.Context, net.Conn) {})
}

// AddHung adds a node that accepts connections and never answers.
func (c *SSH) AddHung(name string) {
	c.t.Helper()
	c.listen(name, func(ctx context.Context, _ net.Conn) { <-ctx.Done() })
}

func (c *SSH) writeServerConfig(host Host) string {
	// HOME is moved so that the shell reads none of the real user's files.
	config := fmt.Sprintf(`HostKey %s
AuthorizedKeysFile %s
SetEnv HOME=%s
StrictModes no
PermitUserRC no
PasswordAuthentication no
KbdInteractiveAuthentication no
`, c.path("host_key"), c.path("user_key.pub"), c.dir)
	if host.Wrapper != nil {
		config += "ForceCommand exec " + shellescape.QuoteCommand(host.Wrapper) + ` /bin/sh -c "$SSH_ORIGINAL_COMMAND"` + "\n"
	}
	path := c.path(host.Name + ".sshd_config")
	appendFile(c.t, path, config)
	return path
}

func (c *SSH) listen(name string, serve func(context.Context, net.Conn)) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	gomega.NewWithT(c.t).Expect(err).NotTo(gomega.HaveOccurred())
	appendFile(c.t, c.Config, fmt.Sprintf("Host %s\n\tHostKeyAlias %[1]s\n\tPort %d\n", name, listener.Addr().(*net.TCPAddr).Port))

	var sessions sync.WaitGroup
	c.t.Cleanup(func() {
		_ = listener.Close()
		sessions.Wait()
	})
	sessions.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			c.Logins.Add(1)
			sessions.Go(func() {
				defer conn.Close()
				serve(c.t.Context(), conn)
			})
		}
	})
}

func (c *SSH) path(name string) string { return filepath.Join(c.dir, name) }
