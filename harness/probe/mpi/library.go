package mpi

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/role"
)

// Identify prints the MPI_Get_library_version of the library that it is given.
var Identify = role.Define("mpi-identify", identify)

// ExitUnloadable is the exit status of Identify for a library that the loader rejects.
const ExitUnloadable = 3

// ABI is the way in which a library represents handles such as MPI_COMM_WORLD.
type ABI string

// The ABIs.
const (
	OpenMPI ABI = "openmpi" // addresses of exported objects
	MPICH   ABI = "mpich"   // integer constants
)

const (
	mpichCommWorld = 0x44000000
	mpichByte      = 0x4c00010d
	// versionRoom is the largest MPI_MAX_LIBRARY_VERSION_STRING, which is MPICH's.
	versionRoom = 8192
)

// library is a loaded libmpi.
type library struct {
	handle          uintptr
	world, byteType uintptr
}

func load(path string) (*library, error) {
	// Open MPI's components resolve their symbols against libmpi.
	handle, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	return &library{handle: handle}, err
}

func (l *library) findHandles(abi ABI) (err error) {
	if abi == MPICH {
		l.world, l.byteType = mpichCommWorld, mpichByte
		return nil
	}
	if l.world, err = purego.Dlsym(l.handle, "ompi_mpi_comm_world"); err != nil {
		return err
	}
	l.byteType, err = purego.Dlsym(l.handle, "ompi_mpi_byte")
	return err
}

// call runs an MPI function and turns its return code into an error.
//
//go:uintptrescapes
func (l *library) call(name string, args ...uintptr) error {
	function, err := purego.Dlsym(l.handle, name)
	if err != nil {
		return err
	}
	if code, _, _ := purego.SyscallN(function, args...); int32(code) != 0 {
		return fmt.Errorf("%s returned %d", name, int32(code))
	}
	return nil
}

// ask calls MPI_Comm_size or MPI_Comm_rank on MPI_COMM_WORLD.
func (l *library) ask(name string) (int, error) {
	var answer int32
	err := l.call(name, l.world, uintptr(unsafe.Pointer(&answer)))
	return int(answer), err
}

// transfer is a send and a receive under way. The library holds pointers into it.
type transfer struct {
	out, in []byte
	// requests has room for handles of either ABI, and status for any MPI_Status.
	requests [2]uintptr
	status   [16]int64
}

// sendReceive calls pause between polls.
func (l *library) sendReceive(out []byte, to int, in []byte, from int, pause func()) error {
	const tag = 7
	t := &transfer{out: out, in: in}
	var pinned runtime.Pinner
	pinned.Pin(t)
	defer pinned.Unpin()
	receiving, sending := uintptr(unsafe.Pointer(&t.requests[0])), uintptr(unsafe.Pointer(&t.requests[1]))
	err := errors.Join(
		l.call("MPI_Irecv", uintptr(unsafe.Pointer(&in[0])), uintptr(len(in)), l.byteType, uintptr(from), tag, l.world, receiving),
		l.call("MPI_Isend", uintptr(unsafe.Pointer(&out[0])), uintptr(len(out)), l.byteType, uintptr(to), tag, l.world, sending),
	)
	if err != nil {
		return err
	}
	return l.await(t, pause)
}

func (l *library) await(t *transfer, pause func()) error {
	const pollsPerPause = 4
	var done [2]int32
	for polls := 1; done[0] == 0 || done[1] == 0; polls++ {
		for i := range done {
			// A finished request becomes MPI_REQUEST_NULL, which tests as done.
			err := l.call("MPI_Test", uintptr(unsafe.Pointer(&t.requests[i])), uintptr(unsafe.Pointer(&done[i])), uintptr(unsafe.Pointer(&t.status)))
			if err != nil {
				return err
			}
		}
		if polls%pollsPerPause == 0 {
			pause()
		}
	}
	return nil
}

func identify(args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("want one library, not %q", args)
	}
	text := make([]byte, versionRoom+1)
	var length int32
	mpi, err := load(args[0])
	if err == nil {
		err = mpi.call("MPI_Get_library_version", uintptr(unsafe.Pointer(&text[0])), uintptr(unsafe.Pointer(&length)))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(ExitUnloadable)
	}
	_, err = fmt.Println(unix.ByteSliceToString(text))
	return err
}
