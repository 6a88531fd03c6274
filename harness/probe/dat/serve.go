package dat

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/role"
)

var probeRole = role.Define("dat-probe", serve)

// serve is the probe process. It leaves by os.Exit, which runs none of the
// library's destructors: the kernel takes back whatever is still allocated.
func serve([]string) error {
	// The watchdog looks at this thread, and dlerror and capabilities belong to it.
	runtime.LockOSThread()
	signal.Ignore(unix.SIGPIPE)

	replies, err := claimStdout()
	if err != nil {
		return err
	}
	library := &loadedLibrary{}
	local := &side{lib: libdat.Library{Caller: library}}
	go library.watchdog.watch(unix.Gettid(), func(hang Trouble) {
		_ = replies.Encode(reply{Trouble: &hang}) // The process ends either way.
		os.Exit(0)
	})

	orders := json.NewDecoder(os.Stdin)
	for answer := (reply{}); ; {
		if err := replies.Encode(answer); err != nil {
			return err
		}
		var next order
		if err := orders.Decode(&next); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		library.trace.Store(next.Trace)
		answer = obey(next, local)
	}
}

// claimStdout keeps standard output for replies, and sends what providers
// print there to standard error.
func claimStdout() (*json.Encoder, error) {
	private, err := unix.FcntlInt(os.Stdout.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return json.NewEncoder(os.NewFile(uintptr(private), "replies")), unix.Dup3(unix.Stderr, unix.Stdout, 0)
}

func obey(next order, local *side) reply {
	if next.Scenario != "" {
		return play(next, local, local)
	}
	return guarded(func() reply {
		return reply{Result: local.lib.Call(next.Function, next.Args...), Args: next.Args}
	})
}

// loadedLibrary loads libdat2 on the first call, so that a crash or a hang
// while it reads dat.conf is observed like any other.
type loadedLibrary struct {
	load     sync.Once
	native   *libdat.Native
	problem  error
	trace    atomic.Bool
	watchdog watchdog
}

func (l *loadedLibrary) Call(function string, args ...libdat.Arg) uint64 {
	l.load.Do(func() {
		defer l.announce("dlopen(" + libdat.Soname + ")")()
		if l.native, l.problem = libdat.Load(); l.problem == nil {
			libdat.Library{Caller: l.native}.LineBufferOutput()
		}
	})
	if l.problem != nil {
		blocked("%v", l.problem)
	}
	defer l.announce(function)()
	return l.native.Call(function, args...)
}

func (l *loadedLibrary) announce(function string) (returned func()) {
	if l.trace.Load() && strings.Contains(function, "dat") {
		fmt.Fprintln(os.Stderr, tracePrefix+function)
	}
	return l.watchdog.enter(function)
}
