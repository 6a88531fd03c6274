package libdat

import (
	"syscall"

	"github.com/ebitengine/purego"
)

// Allocate returns zeroed memory in the library's process. It is never freed:
// an adapter may write to it for as long as the process lives.
func (l Library) Allocate(size int) Pointer {
	return Pointer(l.Call("calloc", word(1), word(size)))
}

// Read copies memory out of the library's process. NULL reads as nothing.
func (l Library) Read(from Pointer, size int) []byte {
	if from == 0 || size <= 0 {
		return nil
	}
	data := make([]byte, size)
	l.Call("memcpy", buffer(data), word(from), word(size))
	return data
}

// Write copies data into the library's process.
func (l Library) Write(to Pointer, data []byte) {
	l.Call("memcpy", word(to), buffer(data), word(len(data)))
}

// ReadString copies a C string out of the library's process.
func (l Library) ReadString(from Pointer) string {
	if from == 0 {
		return ""
	}
	return string(l.Read(from, int(l.Call("strlen", word(from)))))
}

// Setenv sets a variable in the environment that C code sees.
func (l Library) Setenv(name, value string) {
	l.Call("setenv", cString(name), cString(value), word(1))
}

// LineBufferOutput makes C's stdout, where providers log, survive a crash.
func (l Library) LineBufferOutput() {
	var stream Pointer
	variable := l.Symbol(purego.RTLD_DEFAULT, "stdout")
	l.Call("memcpy", ref(&stream), word(variable), word(8))
	l.Call("setlinebuf", word(stream))
}

// LoadProvider loads a library as the registry would. If that fails, it
// returns NULL and the loader's explanation.
func (l Library) LoadProvider(path string) (library Pointer, problem string) {
	library = Pointer(l.Call("dlopen", cString(path), word(purego.RTLD_NOW|purego.RTLD_GLOBAL)))
	if library == 0 {
		problem = l.ReadString(Pointer(l.Call("dlerror")))
	}
	return library, problem
}

// Symbol returns the address of a symbol in a loaded library, or NULL.
func (l Library) Symbol(library Pointer, name string) Pointer {
	return Pointer(l.Call("dlsym", word(library), cString(name)))
}

// Die ends the library's process at once, with no chance to clean up.
func (l Library) Die() {
	l.Call("raise", word(syscall.SIGKILL))
}
