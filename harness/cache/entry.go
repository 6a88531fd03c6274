package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Entry is a finished folder in the cache, to be read and never changed. It is
// safe from eviction until it is released or the process ends.
type Entry struct {
	Dir   string
	inUse *flock.Flock
}

func useLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(dir, manifestName), flock.SetFlag(os.O_RDWR))
}

func use(dir string) (*Entry, error) {
	inUse := useLock(dir)
	if err := inUse.RLock(); err != nil {
		return nil, err
	}
	// The folder's time orders eviction, which can do without it.
	_ = os.Chtimes(dir, time.Time{}, time.Now())
	return &Entry{Dir: dir, inUse: inUse}, nil
}

// Path returns the path of a file in the entry.
func (e *Entry) Path(name string) string {
	return filepath.Join(e.Dir, name)
}

// Release allows the entry to be evicted.
func (e *Entry) Release() {
	_ = e.inUse.Close()
}

// Discard releases an entry that proved unusable, so that Get builds it anew.
func (e *Entry) Discard() {
	// Someone else may have discarded and rebuilt it already.
	if holdsCurrentFile(e.inUse) {
		_ = os.Remove(e.Path(manifestName))
	}
	e.Release()
}

// removeEntry removes the manifest first, so that an interrupted removal
// leaves nothing that looks whole.
func removeEntry(dir string) error {
	_ = os.Remove(filepath.Join(dir, manifestName))
	return errors.Join(removeTree(dir), removeTree(dir+partialSuffix))
}

// removeTree also removes the read-only folders that root file systems have.
func removeTree(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
