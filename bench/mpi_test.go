package bench

import (
	"testing"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/harness/testkit"
)

// BenchmarkMPIAcrossProfiles times Debian's Open MPI on every plain profile. The target is 45 s on two cores.
func BenchmarkMPIAcrossProfiles(b *testing.B) {
	args := []string{testkit.Binary(b), "run", "--suite", "mpi", "--stack", testkit.OnlyMPI(b, "orterun"), "--waivers", "builtin:debian-12"}
	for _, name := range profiles.Names() {
		args = append(args, "--on", "sim:"+name)
	}
	timeCommand(b, 0, args...)
}
