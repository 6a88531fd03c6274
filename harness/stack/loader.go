package stack

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// FindLibrary returns the file that dlopen would load for a name or a path.
// For many look-ups, keep a Loader.
func (s Stack) FindLibrary(name string) (path string, found bool) {
	return s.Loader("").Find(name)
}

// Loader searches as the stack's ld.so does, in the order of ld.so(8). It reads
// each folder at most once, and is safe for concurrent use.
//
// Like ld.so, it does not read ld.so.conf: a folder named there counts only
// once ldconfig has put its libraries in the cache.
type Loader struct {
	stack Stack
	// places are consulted in order; each maps a name to a path.
	places []func(name string) (path string, listed bool)
}

// Loader returns the search that dlopen makes when called from the library at
// the path caller, whose run path counts too. The caller may be "".
func (s Stack) Loader(caller string) *Loader {
	loader := &Loader{stack: s}
	rpath, runpath := s.runPaths(caller)
	libraryPath, _ := environment(s.Env()).lookup("LD_LIBRARY_PATH")
	if len(runpath) == 0 {
		loader.addDirs(rpath)
	}
	loader.addDirs(filepath.SplitList(strings.ReplaceAll(libraryPath, ";", ":")))
	loader.addDirs(runpath)
	cache := sync.OnceValue(s.cachedLibraries)
	loader.places = append(loader.places, func(name string) (string, bool) {
		path, listed := cache()[name]
		return path, listed
	})
	loader.addDirs(s.systemDirs())
	return loader
}

// fewLookUps are cheaper to try one by one than a folder of thousands of libraries is to read.
const fewLookUps = 64

func (l *Loader) addDirs(dirs []string) {
	for _, dir := range dirs {
		dir = l.stack.absolute(dir)
		names := sync.OnceValue(func() []string { return l.stack.list(dir) })
		var lookUps atomic.Int64
		l.places = append(l.places, func(name string) (string, bool) {
			if lookUps.Add(1) <= fewLookUps {
				return filepath.Join(dir, name), name != "" && name != "." && name != ".."
			}
			if _, listed := slices.BinarySearch(names(), name); listed {
				return filepath.Join(dir, name), true
			}
			return "", false
		})
	}
}

// Find returns the file for a name or a path. A file for another architecture
// is passed over, but returned if there is no other, so that it can be blamed.
func (l *Loader) Find(name string) (path string, found bool) {
	if strings.Contains(name, "/") {
		return l.stack.first(l.stack.absolute(name))
	}
	foreign := ""
	for _, place := range l.places {
		path, listed := place(name)
		if !listed || !l.stack.exists(path) {
			continue
		}
		if built, isELF := buildOf(l.stack.HostPath(path)); !isELF || built.isNative() {
			return path, true
		}
		if foreign == "" {
			foreign = path
		}
	}
	return foreign, foreign != ""
}

// absolute starts a relative path at the folder in which commands start.
func (s Stack) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	workingDir := "/"
	if s.Root == "/" {
		workingDir, _ = os.Getwd()
	}
	return filepath.Join("/", workingDir, path)
}

// systemDirs are built into ld.so. Debian's lives in a multiarch folder and
// searches those; other distributions' searches lib64.
func (s Stack) systemDirs() []string {
	multiarch := []string{"/lib/" + native.triplet, "/usr/lib/" + native.triplet}
	lib64, lib := []string{"/lib64", "/usr/lib64"}, []string{"/lib", "/usr/lib"}
	switch loader, err := filepath.EvalSymlinks(s.HostPath(native.loader)); {
	case err != nil:
		return slices.Concat(multiarch, lib64, lib)
	case filepath.Base(filepath.Dir(loader)) == native.triplet:
		return slices.Concat(multiarch, lib)
	default:
		return lib64
	}
}

func (s Stack) runPaths(library string) (rpath, runpath []string) {
	if library == "" || !isRegular(s.HostPath(library)) {
		return nil, nil
	}
	file, err := elf.Open(s.HostPath(library))
	if err != nil {
		return nil, nil
	}
	defer file.Close()
	origin := strings.NewReplacer("$ORIGIN", filepath.Dir(library), "${ORIGIN}", filepath.Dir(library))
	dirsOf := func(tag elf.DynTag) []string {
		lists, _ := file.DynString(tag)
		return filepath.SplitList(origin.Replace(strings.Join(lists, ":")))
	}
	return dirsOf(elf.DT_RPATH), dirsOf(elf.DT_RUNPATH)
}
