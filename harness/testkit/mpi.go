package testkit

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// OnlyMPI returns a --stack that is the host's, but has just the MPI of one launcher in /usr/bin.
func OnlyMPI(t testing.TB, launcher string) string {
	t.Helper()
	installed := filepath.Join("/usr/bin", launcher)
	Need(t, installed)
	prefix := t.TempDir()
	bin := filepath.Join(prefix, "bin")
	if err := errors.Join(os.Mkdir(bin, 0o755), os.Symlink(installed, filepath.Join(bin, launcher))); err != nil {
		t.Fatal(err)
	}
	return "prefix:" + prefix
}
