package mpi

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// sigaction is the kernel's structure, which is the same on amd64 and arm64.
type sigaction struct {
	handler, flags, restorer, mask uintptr
}

// addressInfo is Dl_info.
type addressInfo struct {
	file    *byte
	_, _, _ uintptr
}

const sigIgnore = 1

// classicSignals are those whose handlers are watched. The Go runtime keeps SIGURG.
func classicSignals() []syscall.Signal {
	var signals []syscall.Signal
	for signal := unix.SIGHUP; signal <= unix.SIGSYS; signal++ {
		if signal != unix.SIGKILL && signal != unix.SIGSTOP && signal != unix.SIGURG {
			signals = append(signals, signal)
		}
	}
	return signals
}

func swapAction(signal syscall.Signal, next *sigaction) (previous sigaction, err error) {
	_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(&previous)), unsafe.Sizeof(previous.mask), 0, 0)
	if errno != 0 {
		return previous, fmt.Errorf("sigaction of %s: %w", unix.SignalName(signal), errno)
	}
	return previous, nil
}

// restoreDefaultSignals takes Go's handlers away, so that the library finds,
// and crashes in, what it would in a C program.
func restoreDefaultSignals() error {
	for _, signal := range classicSignals() {
		if _, err := swapAction(signal, &sigaction{}); err != nil {
			return err
		}
	}
	return nil
}

func installedHandlers() ([]Handler, error) {
	var locate func(address uintptr, info *addressInfo) int32
	purego.RegisterLibFunc(&locate, purego.RTLD_DEFAULT, "dladdr")
	var handlers []Handler
	for _, signal := range classicSignals() {
		action, err := swapAction(signal, nil)
		if err != nil {
			return nil, err
		}
		if action.handler <= sigIgnore {
			continue
		}
		var info addressInfo
		locate(action.handler, &info)
		handlers = append(handlers, Handler{Signal: unix.SignalName(signal), Library: unix.BytePtrToString(info.file)})
	}
	return handlers, nil
}

// unbufferStdout keeps what C code prints in order, and safe from a crash.
func unbufferStdout() error {
	const unbuffered = 2 // _IONBF
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, "stdout")
	if err != nil {
		return err
	}
	var setvbuf func(stream, buffer uintptr, mode int32, size uintptr) int32
	purego.RegisterLibFunc(&setvbuf, purego.RTLD_DEFAULT, "setvbuf")
	stream := **(**uintptr)(unsafe.Pointer(&address))
	if setvbuf(stream, 0, unbuffered, 0) != 0 {
		return errors.New("setvbuf failed")
	}
	return nil
}

// forkChild calls libc's fork, which runs every handler that a library has
// registered, and waits for the child. Go cannot run in the child, so _exit is
// registered as the last handler.
func forkChild() (unix.WaitStatus, error) {
	exit, err := purego.Dlsym(purego.RTLD_DEFAULT, "_exit")
	if err != nil {
		return 0, err
	}
	var atFork func(prepare, parent, child, owner uintptr) int32
	purego.RegisterLibFunc(&atFork, purego.RTLD_DEFAULT, "__register_atfork")
	var fork func() int32
	purego.RegisterLibFunc(&fork, purego.RTLD_DEFAULT, "fork")
	if atFork(0, 0, exit, 0) != 0 {
		return 0, errors.New("cannot register a fork handler")
	}
	child := fork()
	if child < 0 {
		return 0, errors.New("fork failed")
	}
	var status unix.WaitStatus
	for {
		if _, err := unix.Wait4(int(child), &status, 0, nil); !errors.Is(err, unix.EINTR) {
			return status, err
		}
	}
}
