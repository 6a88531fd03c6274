package bench

import (
	"strings"
	"testing"

	"rdmacheck/harness/testkit"
)

// BenchmarkSmallCommands times the commands that are little more than start-up.
func BenchmarkSmallCommands(b *testing.B) {
	for _, line := range []string{
		"--version",
		"list requirements",
		"list machines",
		"explain dat.open",
		"doctor",
		"exec --on host -- true",
	} {
		b.Run(line, func(b *testing.B) {
			timeCommand(b, 0, append([]string{testkit.Binary(b)}, strings.Fields(line)...)...)
		})
	}
}
