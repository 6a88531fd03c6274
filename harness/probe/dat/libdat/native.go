package libdat

import (
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Soname is the name under which the dynamic loader knows the registry library.
const Soname = "libdat2.so.2"

// Native is the Caller for a libdat2 loaded in this process.
type Native struct {
	handle  uintptr
	symbols sync.Map // function name to address
}

// LoadError is the value with which a Call panics when the function is missing.
type LoadError struct{ error }

// Load loads libdat2, which reads dat.conf at once. Providers call back into
// it, so its symbols are made global.
func Load() (*Native, error) {
	handle, err := purego.Dlopen(Soname, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, fmt.Errorf("loading %s: %w", Soname, err)
	}
	native := &Native{handle: handle}
	// Looking a symbol up discards dlerror's message, so look up now what reads it.
	for _, name := range []string{"dlerror", "strlen", "memcpy"} {
		native.symbol(name)
	}
	return native, nil
}

// Call implements Caller.
func (n *Native) Call(function string, args ...Arg) uint64 {
	var pinner runtime.Pinner
	defer pinner.Unpin()

	words := make([]uintptr, len(args))
	for i, arg := range args {
		words[i] = uintptr(arg.Word)
		if len(arg.Buffer) > 0 {
			pinner.Pin(&arg.Buffer[0])
			words[i] = uintptr(unsafe.Pointer(&arg.Buffer[0]))
		}
	}
	result, _, _ := purego.SyscallN(n.symbol(function), words...)
	return uint64(result)
}

func (n *Native) symbol(name string) uintptr {
	if address, known := n.symbols.Load(name); known {
		return address.(uintptr)
	}
	address, err := purego.Dlsym(n.handle, name)
	if err != nil {
		panic(LoadError{err})
	}
	n.symbols.Store(name, address)
	return address
}
