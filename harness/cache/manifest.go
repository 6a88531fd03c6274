package cache

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	manifestName = ".manifest.json"
	// sealedAt is the Unix time given to sealed files. Any later write moves
	// it, which reveals damage without reading hundreds of megabytes.
	sealedAt = 1_000_000_000
)

// manifest marks an entry as finished.
type manifest struct {
	DiskBytes int64 `json:"diskBytes"`
	// Sizes has the top level of the entry; folders and links count as zero.
	Sizes map[string]int64 `json:"sizes"`
}

func seal(dir string) error {
	children, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	record := manifest{DiskBytes: diskUsage(dir), Sizes: map[string]int64{}}
	for _, child := range children {
		var size int64
		if child.Type().IsRegular() {
			if size, err = sealFile(filepath.Join(dir, child.Name())); err != nil {
				return err
			}
		}
		record.Sizes[child.Name()] = size
	}
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, manifestName), text, 0o600)
}

func sealFile(path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if err := file.Sync(); err != nil {
		return 0, err
	}
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), os.Chtimes(path, time.Time{}, time.Unix(sealedAt, 0))
}

func readManifest(dir string) (manifest, error) {
	var record manifest
	text, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return record, err
	}
	err = json.Unmarshal(text, &record)
	return record, err
}

// intact reports whether dir was finished and its top level is unchanged.
func intact(dir string) bool {
	record, err := readManifest(dir)
	if err != nil || record.Sizes == nil {
		return false
	}
	for name, size := range record.Sizes {
		info, err := os.Lstat(filepath.Join(dir, name))
		if err != nil {
			return false
		}
		if info.Mode().IsRegular() && (info.Size() != size || info.ModTime().Unix() != sealedAt) {
			return false
		}
	}
	return true
}

// diskUsage counts allocated blocks, since snapshots are sparse.
func diskUsage(dir string) int64 {
	const blockBytes = 512
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir // A folder that cannot be read goes uncounted.
		}
		if info, err := entry.Info(); err == nil {
			total += info.Sys().(*syscall.Stat_t).Blocks * blockBytes
		}
		return nil
	})
	return total
}
