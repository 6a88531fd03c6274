package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/testkit"
)

// The fleets have 50 results a node, and a failure on every 500th.
var fleetSizes = []struct{ nodes, status int }{{10, 0}, {10_000, 1}}

// saveFleet writes the report of one run on many nodes.
func saveFleet(b *testing.B, nodes int) string {
	b.Helper()
	return reporttest.Save(b, b.TempDir(), reporttest.Fleet(nodes))
}

func BenchmarkReport(b *testing.B) {
	for _, size := range fleetSizes {
		b.Run(fmt.Sprintf("%d folders", size.nodes), func(b *testing.B) {
			args := []string{testkit.Binary(b), "report", "--out", b.TempDir()}
			parent := b.TempDir()
			for n := 1; n <= size.nodes; n++ {
				dir := reporttest.Save(b, filepath.Join(parent, strconv.Itoa(n)), reporttest.Host(n))
				args = append(args, dir)
			}
			timeCommand(b, size.status, args...)
		})
		b.Run(fmt.Sprintf("%d nodes in one file", size.nodes), func(b *testing.B) {
			timeCommand(b, size.status, testkit.Binary(b), "report", "--out", b.TempDir(), saveFleet(b, size.nodes))
		})
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, size := range fleetSizes {
		b.Run(fmt.Sprintf("%d nodes", size.nodes), func(b *testing.B) {
			timeCommand(b, 1, testkit.Binary(b), "diff", saveFleet(b, size.nodes), saveFleet(b, size.nodes-1))
		})
	}
}

func BenchmarkWaivers(b *testing.B) {
	for _, size := range fleetSizes {
		b.Run(fmt.Sprintf("draft for %d nodes", size.nodes), func(b *testing.B) {
			timeCommand(b, 0, testkit.Binary(b), "waivers", "draft", saveFleet(b, size.nodes))
		})
		b.Run(fmt.Sprintf("apply %d to as many nodes", size.nodes), func(b *testing.B) {
			var text strings.Builder
			text.WriteString("format: 1\nwaivers:\n")
			for n := 1; n <= size.nodes; n++ {
				fmt.Fprintf(&text, "  - {requirement: fabric.link, node: n%05d, versions: {libibverbs1: 43.*}, reason: old}\n", n)
			}
			waivers := filepath.Join(b.TempDir(), "waivers.yaml")
			if err := os.WriteFile(waivers, []byte(text.String()), 0o600); err != nil {
				b.Fatal(err)
			}
			timeCommand(b, size.status, testkit.Binary(b), "report", "--waivers", waivers, saveFleet(b, size.nodes))
		})
	}
}

// BenchmarkFabric times the check that a node makes of itself. The simulator
// stands in for the node, and its own cost is in the figures.
func BenchmarkFabric(b *testing.B) {
	binary := testkit.Binary(b)
	b.Run("no adapter", func(b *testing.B) {
		timeCommand(b, 3, binary, "run", "--on", "sim:none", "--suite", "fabric")
	})
	for _, profile := range []string{"connectx5-ib", "connectx5-roce"} {
		b.Run(profile, func(b *testing.B) {
			timeCommand(b, 0, binary, "exec", "--on", "sim:"+profile, "--", binary, "run", "--suite", "fabric")
		})
	}
}
