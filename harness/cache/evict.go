package cache

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// stored is one name in the cache: an entry, or what a killed build left.
type stored struct {
	dir       string
	kind      string
	finished  bool
	diskBytes int64
	lastUsed  time.Time
}

// list returns the most recently used first. It passes over files that the
// cache did not name.
func (c *Cache) list() []stored {
	children, _ := os.ReadDir(c.Dir)
	var all []stored
	seen := map[string]bool{}
	for _, child := range children {
		name := strings.TrimSuffix(strings.TrimSuffix(child.Name(), lockSuffix), partialSuffix)
		kind, ours := kindOf(name)
		if !ours || seen[name] {
			continue
		}
		seen[name] = true
		item := stored{dir: filepath.Join(c.Dir, name), kind: kind}
		if record, err := readManifest(item.dir); err == nil {
			item.finished, item.diskBytes = true, record.DiskBytes
		}
		if info, err := os.Stat(item.dir); err == nil {
			item.lastUsed = info.ModTime()
		}
		all = append(all, item)
	}
	slices.SortFunc(all, func(a, b stored) int { return b.lastUsed.Compare(a.lastUsed) })
	return all
}

func kindOf(entryName string) (kind string, ok bool) {
	kind, suffix, _ := strings.CutLast(entryName, "-")
	digest, err := hex.DecodeString(suffix)
	if err != nil || len(digest) != digestBytes {
		return "", false
	}
	return kind, true
}

func (s stored) removeIfIdle() (removed bool, err error) {
	lock, err := tryLock(s.dir)
	if lock == nil {
		return false, err
	}
	defer lock.release()

	inUse := useLock(s.dir)
	idle, err := inUse.TryLock()
	_ = inUse.Close()
	if err == nil && !idle {
		return false, nil
	}
	err = removeEntry(s.dir)
	return err == nil, err
}

// sweep removes what killed builds left.
func (c *Cache) sweep() {
	for _, item := range c.list() {
		if !item.finished {
			_, _ = item.removeIfIdle()
		}
	}
}

// evict removes the least recently used entries that exceed a bound.
func (c *Cache) evict(built Recipe) {
	var keptBytes int64
	keptOfKind := map[string]int{}
	for _, item := range c.list() {
		tooMany := item.kind == built.Kind && built.Keep > 0 && keptOfKind[item.kind] >= built.Keep
		if tooMany || keptBytes+item.diskBytes > c.Limit {
			if removed, _ := item.removeIfIdle(); removed {
				continue
			}
		}
		keptBytes += item.diskBytes
		keptOfKind[item.kind]++
	}
}

// Cleaned is the outcome of Clean.
type Cleaned struct {
	Removed    int
	FreedBytes int64
	// InUse counts the entries left because a running rdmacheck holds them.
	InUse int
}

// Clean removes every entry that is not in use.
func (c *Cache) Clean() (Cleaned, error) {
	var cleaned Cleaned
	var failures []error
	for _, item := range c.list() {
		switch removed, err := item.removeIfIdle(); {
		case err != nil:
			failures = append(failures, err)
		case removed:
			cleaned.Removed++
			cleaned.FreedBytes += item.diskBytes
		default:
			cleaned.InUse++
		}
	}
	return cleaned, errors.Join(failures...)
}
