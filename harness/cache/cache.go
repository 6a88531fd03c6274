// Package cache keeps what is slow to make, such as unpacked kernels, VM
// snapshots and root file systems, in one folder that is private to its user,
// bounded in size and safe to share between processes.
package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Cache is a folder of entries.
type Cache struct {
	Dir string
	// Limit is the size in bytes beyond which idle entries are evicted.
	Limit int64
}

// Recipe says what an entry is made from, and how.
type Recipe struct {
	// Kind starts the name of the entry's folder, such as "snapshot".
	Kind string
	// Inputs is everything that the content depends on. See also Stamp.
	Inputs []string
	// Keep, unless zero, bounds the number of entries of this kind.
	Keep int
	// Build fills an empty folder, which is renamed afterwards. It may get
	// other entries.
	Build func(ctx context.Context, dir string) error
}

func (r Recipe) entryName() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", r.Inputs))
	return fmt.Sprintf("%s-%x", r.Kind, digest[:digestBytes])
}

const (
	digestBytes   = 12
	partialSuffix = ".partial"
	lockSuffix    = ".lock"
)

// Stamp identifies the present version of a file without reading it.
func Stamp(path string) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s %d %d", path, info.Size(), info.ModTime().UnixNano()), nil
}

// Get is Cache.Get on the user's cache.
func Get(ctx context.Context, recipe Recipe) (*Entry, error) {
	cache, err := Open()
	if err != nil {
		return nil, err
	}
	return cache.Get(ctx, recipe)
}

// Get returns the entry for a recipe, building it if it is absent or damaged.
// Of several callers, in any processes, one builds and the others wait.
func (c *Cache) Get(ctx context.Context, recipe Recipe) (*Entry, error) {
	dir := filepath.Join(c.Dir, recipe.entryName())
	lock, err := waitForLock(ctx, dir)
	if err != nil {
		return nil, explain(err)
	}
	defer lock.release()

	if !intact(dir) {
		c.sweep()
		if err := build(ctx, recipe, dir); err != nil {
			return nil, explain(err)
		}
		c.evict(recipe)
	}
	return use(dir)
}

func build(ctx context.Context, recipe Recipe, dir string) error {
	if err := removeEntry(dir); err != nil {
		return err
	}
	partial := dir + partialSuffix
	if err := os.Mkdir(partial, 0o700); err != nil {
		return err
	}
	defer func() { _ = removeTree(partial) }()

	if err := recipe.Build(ctx, partial); err != nil {
		return err
	}
	if err := seal(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}
