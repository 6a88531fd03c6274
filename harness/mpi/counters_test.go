package mpi

import (
	"context"
	"io/fs"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/machine"
)

type sysfsNode struct {
	machine.Node
	files map[string]string
}

func (n sysfsNode) ReadFile(_ context.Context, path string) ([]byte, error) {
	if content, exists := n.files[path]; exists {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

type noTranscript struct{}

func (noTranscript) Printf(string, ...any) {}

func TestTCPOverInfiniBandDoesNotCountAsRDMA(t *testing.T) {
	g := NewWithT(t)
	node := sysfsNode{files: map[string]string{}}
	site := &Site{Nodes: []machine.Node{node}, Hardware: connectX()}
	g.Expect(site.readCounters(t.Context(), noTranscript{})).To(BeEmpty())

	node.files["/sys/class/infiniband/mlx5_0/ports/1/counters/port_xmit_data"] = "1000\n"
	node.files["/sys/class/net/ib0/statistics/tx_bytes"] = "3900\n"
	g.Expect(site.readCounters(t.Context(), noTranscript{})).To(Equal(map[string]int64{"mlx5_0:1": 100}))
}
