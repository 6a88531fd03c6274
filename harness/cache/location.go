package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	limitVariable   = "RDMACHECK_CACHE_MIB"
	defaultLimitMiB = 8192
)

// Open returns the user's cache: rdmacheck in $XDG_CACHE_HOME or ~/.cache, or,
// where that cannot be written, a folder of this user's in $TMPDIR.
func Open() (*Cache, error) {
	limit, err := configuredLimit()
	if err != nil {
		return nil, err
	}
	var refusals []error
	for _, dir := range candidateDirs() {
		err := claim(dir)
		if err == nil {
			return &Cache{Dir: dir, Limit: limit}, nil
		}
		refusals = append(refusals, err)
	}
	return nil, fmt.Errorf("no folder can hold the cache; set XDG_CACHE_HOME to one of your own: %w", errors.Join(refusals...))
}

// Existing returns each cache that this user has, of the two places that Open tries.
func Existing() []*Cache {
	var caches []*Cache
	for _, dir := range candidateDirs() {
		if _, err := os.Stat(dir); err == nil && claim(dir) == nil {
			caches = append(caches, &Cache{Dir: dir})
		}
	}
	return caches
}

func configuredLimit() (int64, error) {
	text := os.Getenv(limitVariable)
	if text == "" {
		return defaultLimitMiB << 20, nil
	}
	mebibytes, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; it must be a whole number of mebibytes", limitVariable, text)
	}
	return int64(mebibytes) << 20, nil
}

func candidateDirs() []string {
	var dirs []string
	if base, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, filepath.Join(base, "rdmacheck"))
	}
	return append(dirs, filepath.Join(os.TempDir(), fmt.Sprintf("rdmacheck-cache-%d", os.Geteuid())))
}

// claim makes dir a writable folder that only this user can enter. The cache
// holds code that will be run, so another user's folder or link is refused.
func claim(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	for _, stat := range []func(string) (os.FileInfo, error){os.Lstat, os.Stat} {
		info, err := stat(dir)
		if err != nil {
			return err
		}
		if int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			return fmt.Errorf("%s belongs to another user", dir)
		}
	}
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("%s cannot be written: %w", dir, err)
	}
	return os.Chmod(dir, 0o700)
}

var errFull = errors.New("the cache's disk is full")

// explain adds the way out to an error that a full disk caused.
func explain(err error) error {
	// A recipe that gets other entries passes on errors that are explained already.
	if (errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT)) && !errors.Is(err, errFull) {
		return fmt.Errorf("%w; run `rdmacheck cache clean`, or set XDG_CACHE_HOME to a larger disk: %w", errFull, err)
	}
	return err
}
