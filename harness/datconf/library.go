package datconf

import (
	"debug/elf"
	"os"
	"slices"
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
	loader   *stack.Loader
	hasUDAPL bool
	// look examines one library, here or on another computer.
	look func(name string) Library

	mutex sync.Mutex
	found map[string]Library
}

// NewLibraries prepares to look at a stack's libraries.
func NewLibraries(software stack.Stack) *Libraries {
	registry, found := software.FindLibrary(RegistryLibrary)
	libraries := &Libraries{software: software, loader: software.Loader(registry), hasUDAPL: found, found: map[string]Library{}}
	libraries.look = libraries.inspect
	return libraries
}

// LibrariesElsewhere are those of a stack on another computer, which look asks.
func LibrariesElsewhere(hasUDAPL bool, look func(name string) Library) *Libraries {
	return &Libraries{hasUDAPL: hasUDAPL, look: look, found: map[string]Library{}}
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
		library = l.look(name)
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
	path, found := l.loader.Find(name)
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

	if built, foreign := stack.ForeignBuild(path); foreign {
		return LibraryUnloadable, "is built for another architecture, " + built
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
