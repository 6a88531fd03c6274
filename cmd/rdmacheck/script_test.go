package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"rdmacheck/harness/testkit"
)

// TestScripts runs testdata/*.txtar against the built binary.
func TestScripts(t *testing.T) {
	binary := testkit.Binary(t)
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+":"+env.Getenv("PATH"))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv("RDMACHECK_ACCEL", os.Getenv("RDMACHECK_ACCEL"))
			env.Setenv("DOCKER_HOST", "unix:///dev/null/no-engine")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits runs a command and demands one exit status: exits 2 rdmacheck run --bad
func exits(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: exits STATUS COMMAND...")
	}
	status := 0
	err := script.Exec(args[1], args[2:]...)
	if failed, exited := errors.AsType[*exec.ExitError](err); exited {
		status = failed.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}
