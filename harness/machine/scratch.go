package machine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	scratchPattern = "rdmacheck-scratch-*"
	// A probe that has dropped to another user can reach a file but list none.
	scratchMode = 0o711
	// A folder younger than this may not have been locked by its maker yet.
	scratchGrace = 10 * time.Second
)

// scratch is a temporary folder, made on first use and locked while in use, so
// that a later run can remove one whose owner was killed.
type scratch struct {
	mu  sync.Mutex
	dir *os.File
}

func (s *scratch) write(name string, content []byte, mode fs.FileMode) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == nil {
		removeAbandonedScratch()
		path, err := makeScratchDir("", scratchPattern)
		if err != nil {
			return "", err
		}
		if s.dir, err = lockDir(path); err != nil {
			return "", err
		}
	}
	dir, err := makeScratchDir(s.dir.Name(), "")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, filepath.Base(name))
	// A fork that inherited the open file would keep it from being executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return path, os.WriteFile(path, content, mode)
}

func (s *scratch) remove() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == nil {
		return nil
	}
	dir := s.dir
	s.dir = nil
	return errors.Join(os.RemoveAll(dir.Name()), dir.Close())
}

func makeScratchDir(parent, pattern string) (string, error) {
	path, err := os.MkdirTemp(parent, pattern)
	if err != nil {
		return "", fmt.Errorf("making a scratch folder (TMPDIR says where): %w", err)
	}
	return path, os.Chmod(path, scratchMode)
}

func lockDir(path string) (*os.File, error) {
	dir, err := os.OpenFile(path, os.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), dir.Close())
	}
	return dir, nil
}

// removeAbandonedScratch is housekeeping, so its errors are ignored.
func removeAbandonedScratch() {
	paths, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPattern))
	for _, path := range paths {
		var info unix.Stat_t
		if unix.Lstat(path, &info) != nil || int(info.Uid) != os.Getuid() {
			continue
		}
		if time.Since(time.Unix(info.Mtim.Unix())) < scratchGrace {
			continue
		}
		if dir, err := lockDir(path); err == nil {
			_ = os.RemoveAll(path)
			_ = dir.Close()
		}
	}
}
