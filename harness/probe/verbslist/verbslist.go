// Package verbslist asks the stack's libibverbs which adapters it has a driver for.
// It opens none of them.
package verbslist

import (
	"encoding/json"
	"os"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/role"
)

// Library is what programs link against.
const Library = "libibverbs.so.1"

const defaultHandler = 0 // SIG_DFL

// Role prints a Listing as JSON. The library's own warnings go to standard error.
var Role = role.Define("verbs-list", func([]string) error {
	return json.NewEncoder(os.Stdout).Encode(list())
})

// Listing is what ibv_get_device_list gave.
type Listing struct {
	LoadError string   `json:"load_error,omitempty"` // from dlopen
	ListError string   `json:"list_error,omitempty"` // errno, if the call failed
	Adapters  []string `json:"adapters"`
}

func list() Listing {
	// A crash in the library must end the process as it would a C program, not as a Go panic.
	var setHandler func(signal int32, handler uintptr) uintptr
	purego.RegisterLibFunc(&setHandler, purego.RTLD_DEFAULT, "signal")
	for _, fault := range []unix.Signal{unix.SIGSEGV, unix.SIGBUS, unix.SIGILL, unix.SIGFPE, unix.SIGABRT, unix.SIGTRAP} {
		setHandler(int32(fault), defaultHandler)
	}

	library, err := purego.Dlopen(Library, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return Listing{LoadError: err.Error()}
	}
	var (
		getDeviceList func(count *int32) *uintptr
		getDeviceName func(device uintptr) string
		errnoLocation func() *int32
	)
	purego.RegisterLibFunc(&getDeviceList, library, "ibv_get_device_list")
	purego.RegisterLibFunc(&getDeviceName, library, "ibv_get_device_name")
	purego.RegisterLibFunc(&errnoLocation, purego.RTLD_DEFAULT, "__errno_location")

	runtime.LockOSThread() // errno belongs to a thread.
	errno := errnoLocation()
	var count int32
	devices := getDeviceList(&count)
	if devices == nil {
		return Listing{ListError: unix.Errno(*errno).Error()}
	}
	var listing Listing
	for _, device := range unsafe.Slice(devices, count) {
		listing.Adapters = append(listing.Adapters, getDeviceName(device))
	}
	return listing
}
