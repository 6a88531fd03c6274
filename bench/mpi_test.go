package bench

import (
	"os"
	"path/filepath"
	"testing"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/harness/testkit"
)

// BenchmarkMPIAcrossProfiles times Debian's Open MPI on every plain profile. The target is 45 s on two cores.
func BenchmarkMPIAcrossProfiles(b *testing.B) {
	testkit.Need(b, "/usr/bin/orterun")
	// A prefix that holds one launcher leaves out the host's other MPIs.
	prefix := b.TempDir()
	if err := os.Mkdir(filepath.Join(prefix, "bin"), 0o755); err != nil {
		b.Fatal(err)
	}
	if err := os.Symlink("/usr/bin/orterun", filepath.Join(prefix, "bin/orterun")); err != nil {
		b.Fatal(err)
	}
	args := []string{testkit.Binary(b), "run", "--suite", "mpi", "--stack", "prefix:" + prefix, "--waivers", "builtin:debian-12"}
	for _, name := range profiles.Names() {
		args = append(args, "--on", "sim:"+name)
	}
	timeCommand(b, 0, args...)
}
