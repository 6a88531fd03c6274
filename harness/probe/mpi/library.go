package mpi

import (
	"fmt"
	"os"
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

func (l *library) sendReceive(out []byte, to int, in []byte, from int) error {
	const tag = 7
	var status [16]int64 // Larger than any MPI_Status.
	return l.call("MPI_Sendrecv",
		uintptr(unsafe.Pointer(&out[0])), uintptr(len(out)), l.byteType, uintptr(to), tag,
		uintptr(unsafe.Pointer(&in[0])), uintptr(len(in)), l.byteType, uintptr(from), tag,
		l.world, uintptr(unsafe.Pointer(&status)))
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
