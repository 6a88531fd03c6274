package mpi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/role"
)

var rankRole = role.Define("mpi-rank", playRank)

// MPI must be called from one thread, and some libraries expect the first.
func init() {
	if len(os.Args) > 1 && os.Args[1] == rankRole.Args("")[1] {
		runtime.LockOSThread()
	}
}

const smallMessage = 8

// Program is what each rank does: start MPI, pass messages round a ring, and finish.
type Program struct {
	Library string
	ABI     ABI
	Bytes   int  // the size of the large message
	Fork    bool // fork once before finishing
	// Folders and Executables have the job's folder and rdmacheck on each node.
	// Rank i runs on node i modulo their number.
	Folders, Executables []string
}

// Args is the command line of every rank.
func (p Program) Args() []string {
	own := append([]string{p.Library, string(p.ABI), strconv.Itoa(p.Bytes), strconv.FormatBool(p.Fork)}, p.Folders...)
	args := rankRole.Args(p.Executables[0], own...)
	if last := p.Executables[len(p.Executables)-1]; last != p.Executables[0] {
		// The second node has its copy of rdmacheck at a path of its own.
		const choose = `[ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || { shift; exec "$0" "$@"; }; exec "$@"`
		return append([]string{"/bin/sh", "-c", choose, last}, args...)
	}
	return args
}

func parseProgram(args []string) (Program, error) {
	if len(args) < 5 {
		return Program{}, fmt.Errorf("too few arguments: %q", args)
	}
	size, sizeErr := strconv.Atoi(args[2])
	fork, forkErr := strconv.ParseBool(args[3])
	program := Program{Library: args[0], ABI: ABI(args[1]), Bytes: size, Fork: fork, Folders: args[4:]}
	return program, errors.Join(sizeErr, forkErr)
}

// rank is a running Program.
type rank struct {
	Program
	supervisor io.Writer
	reached    Stage
}

func playRank(args []string) error {
	program, err := parseProgram(args)
	if err != nil {
		return err
	}
	// A collection would interrupt the library's system calls with signals.
	debug.SetGCPercent(-1)
	number := launchedAs()
	supervisor, err := dialSupervisor(program.Folders[number%len(program.Folders)], greeting{Rank: number})
	if err != nil {
		return err
	}
	go exitWith(supervisor)
	if err := errors.Join(redirectOutput(supervisor), unbufferStdout(), restoreDefaultSignals()); err != nil {
		return err
	}
	self := &rank{Program: program, supervisor: supervisor}
	if err := self.run(); err != nil {
		self.report(Progress{Stage: self.reached, Failure: err.Error()})
		os.Exit(1)
	}
	return nil
}

// launchedAs is the number that the launcher gave this process, which is known before MPI_Init.
func launchedAs() int {
	number, _ := strconv.ParseUint(cmp.Or(os.Getenv("OMPI_COMM_WORLD_RANK"), os.Getenv("PMI_RANK")), 10, 16) // A singleton has none.
	return int(number)
}

// exitWith ends this process when the supervisor goes, whatever the library is doing.
func exitWith(supervisor io.Reader) {
	_, _ = io.Copy(io.Discard, supervisor) // Any end of the connection will do.
	os.Exit(1)
}

// redirectOutput bypasses the launcher, which loses output when a job aborts.
func redirectOutput(to *os.File) error {
	return errors.Join(unix.Dup3(int(to.Fd()), unix.Stdout, 0), unix.Dup3(int(to.Fd()), unix.Stderr, 0))
}

func (r *rank) report(progress Progress) {
	r.reached = progress.Stage
	encoded, _ := json.Marshal(progress)                              // Progress holds only plain data.
	_, _ = fmt.Fprintf(r.supervisor, "%s%s\n", progressMark, encoded) // exitWith sees to a lost supervisor.
}

func (r *rank) run() error {
	var memlock unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_MEMLOCK, &memlock); err != nil {
		return err
	}
	r.report(Progress{Stage: Started, Memlock: memlock.Cur})
	mpi, size, err := r.initialise()
	if err != nil {
		return err
	}
	if err := r.exchange(mpi, size); err != nil {
		return err
	}
	r.report(Progress{Stage: Exchanged})
	if r.Fork {
		status, err := forkChild()
		if err != nil {
			return err
		}
		if status.Signaled() {
			return fmt.Errorf("the child of fork was killed by %s", unix.SignalName(status.Signal()))
		}
	}
	r.report(Progress{Stage: Forked})
	if err := mpi.call("MPI_Finalize"); err != nil {
		return err
	}
	r.report(Progress{Stage: Finalised})
	return nil
}

func (r *rank) initialise() (mpi *library, size int, err error) {
	if mpi, err = load(r.Library); err != nil {
		return nil, 0, err
	}
	if err := mpi.findHandles(r.ABI); err != nil {
		return nil, 0, err
	}
	if err := mpi.call("MPI_Init", 0, 0); err != nil {
		return nil, 0, err
	}
	if size, err = mpi.ask("MPI_Comm_size"); err != nil {
		return nil, 0, err
	}
	handlers, err := installedHandlers()
	if err != nil {
		return nil, 0, err
	}
	r.report(Progress{Stage: Initialised, Size: size, Handlers: handlers})
	return mpi, size, nil
}

// exchange sends a small and a large message round the ring, since transports carry the two differently.
func (r *rank) exchange(mpi *library, size int) error {
	self, err := mpi.ask("MPI_Comm_rank")
	if err != nil {
		return err
	}
	next, previous := (self+1)%size, (self+size-1)%size
	pause := r.backOff()
	for _, length := range []int{smallMessage, r.Bytes} {
		received := make([]byte, length)
		if err := mpi.sendReceive(message(self, length), next, received, previous, pause); err != nil {
			return err
		}
		if !bytes.Equal(received, message(previous, length)) {
			return fmt.Errorf("a message of %d bytes from rank %d arrived damaged", length, previous)
		}
		// The large message takes many polls, and finds the connection made.
		pause = yield
	}
	if err := mpi.call("MPI_Barrier", mpi.world); err != nil {
		return err
	}
	r.meet(self, previous)
	return nil
}

// meet waits, for a limited time and without MPI, until a peer has left the
// barrier too. MPICH 4.0 over UCX's TCP now and then hangs in MPI_Finalize if
// one rank gets there while another is still polling, whatever the hardware.
func (r *rank) meet(self, peer int) {
	const pause = 5 * time.Millisecond
	tries := 1000
	if len(r.Folders) > 1 {
		tries = 100 // The peer's file is on another node, so this is a plain wait.
	}
	_ = os.WriteFile("passed-"+strconv.Itoa(self), nil, 0o600) // Without it, the peer waits its whole time.
	for range tries {
		if _, err := os.Stat("passed-" + strconv.Itoa(peer)); err == nil {
			break
		}
		time.Sleep(pause)
	}
}

// backOff sleeps ever longer, and reports the sum. Load slows the polls down,
// but cannot add to that sum, so it tells a lost message from a slow machine.
func (r *rank) backOff() func() {
	const longest = 100 * time.Millisecond
	pause := 2 * time.Millisecond
	var waited, reported time.Duration
	return func() {
		nap := unix.NsecToTimespec(pause.Nanoseconds())
		if unix.Nanosleep(&nap, nil) != nil {
			return
		}
		if waited += pause; waited-reported >= 5*longest {
			reported = waited
			r.report(Progress{Stage: Initialised, Waited: waited})
		}
		pause = min(longest, pause*9/8)
	}
}

func yield() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) } // It cannot fail.

// message repeats with a prime period, so that a misplaced block shows.
func message(sender, length int) []byte {
	period := make([]byte, 251)
	for i := range period {
		period[i] = byte(i + sender + 1)
	}
	return bytes.Repeat(period, length/len(period)+1)[:length]
}
