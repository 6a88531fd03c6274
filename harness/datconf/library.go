package datconf

import (
	"debug/elf"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"rdmacheck/harness/stack"
)

// RegistryLibrary is the library that reads dat.conf for DAT 2.0 programs.
const RegistryLibrary = "libdat2.so.2"

// initFunction is what libdat2 calls in a provider after loading it.
const initFunction = "dat_provider_init"

// LibraryState is what libdat2 would find under an entry's lib_path.
type LibraryState int

// The states of a library.
const (
	LibraryUsable      LibraryState = iota
	LibraryMissing                  // the stack has no such file
	LibraryUnloadable               // it is no shared library, or one for another architecture
	LibraryNotProvider              // it loads, and lacks dat_provider_init
)

// Library is the result of looking at a library without loading it.
type Library struct {
	State LibraryState
	Path  string // as a machine sees it; empty if it is missing
	// Problem is a sentence without a full stop. It is empty if the library is usable.
	Problem string
}

// Loads reports whether dlopen would succeed, which is all that libdat2 asks
// when it chooses among entries of one name.
func (l Library) Loads() bool {
	return l.State == LibraryUsable || l.State == LibraryNotProvider
}

// Libraries looks at the libraries of one stack, each once. It is safe for
// concurrent use.
type Libraries struct {
	software stack.Stack
	hasUDAPL bool
	native   architecture // that of libdat2; zero if unknown

	mutex sync.Mutex
	found map[string]Library
}

type architecture struct {
	machine elf.Machine
	class   elf.Class
}

func (a architecture) String() string {
	bits := strings.TrimPrefix(a.class.String(), "ELFCLASS")
	return bits + "-bit " + strings.ToLower(strings.TrimPrefix(a.machine.String(), "EM_"))
}

// NewLibraries prepares to look at a stack's libraries.
func NewLibraries(software stack.Stack) *Libraries {
	libraries := &Libraries{software: software, found: map[string]Library{}}
	path, found := software.FindLibrary(RegistryLibrary)
	if !found {
		return libraries
	}
	libraries.hasUDAPL = true
	if file, err := elf.Open(software.HostPath(path)); err == nil {
		libraries.native = architecture{file.Machine, file.Class}
		_ = file.Close()
	}
	return libraries
}

// HasUDAPL reports whether the stack has libdat2.
func (l *Libraries) HasUDAPL() bool {
	return l.hasUDAPL
}

// Find looks at the library that a lib_path names.
func (l *Libraries) Find(name string) Library {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	library, known := l.found[name]
	if !known {
		library = l.inspect(name)
		l.found[name] = library
	}
	return library
}

// Installed returns the usable DAT 2.0 providers of the stack.
func (l *Libraries) Installed() []*Provider {
	var installed []*Provider
	for i := range Providers {
		provider := &Providers[i]
		if provider.API == DAT20 && l.Find(provider.Library).State == LibraryUsable {
			installed = append(installed, provider)
		}
	}
	return installed
}

func (l *Libraries) inspect(name string) Library {
	if name == "" {
		return Library{State: LibraryMissing, Problem: "lib_path is empty"}
	}
	path, found := l.software.FindLibrary(name)
	if !found {
		return Library{State: LibraryMissing, Problem: name + " is not in the stack"}
	}
	state, problem := l.inspectFile(l.software.HostPath(path))
	if state == LibraryUsable {
		return Library{Path: path}
	}
	return Library{State: state, Path: path, Problem: path + " " + problem}
}

func (l *Libraries) inspectFile(path string) (state LibraryState, problem string) {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return LibraryUnloadable, "is not a regular file"
	}
	file, err := elf.Open(path)
	if os.IsPermission(err) {
		return LibraryUnloadable, "cannot be read by this user"
	}
	if err != nil {
		return LibraryUnloadable, "is not a shared library"
	}
	defer file.Close()

	if built := (architecture{file.Machine, file.Class}); l.native != (architecture{}) && built != l.native {
		return LibraryUnloadable, fmt.Sprintf("is built for another architecture: %s, where libdat2 is %s", built, l.native)
	}
	if file.Type != elf.ET_DYN {
		return LibraryUnloadable, "is not a shared library"
	}
	// Without section headers the symbols cannot be listed, though dlopen works.
	if symbols, err := file.DynamicSymbols(); err == nil && !slices.ContainsFunc(symbols, definesInit) {
		return LibraryNotProvider, "is not a DAT provider: it does not export " + initFunction
	}
	return LibraryUsable, ""
}

func definesInit(symbol elf.Symbol) bool {
	return symbol.Name == initFunction && symbol.Section != elf.SHN_UNDEF
}
