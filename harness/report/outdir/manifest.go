package outdir

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// manifestName lists the files that rdmacheck wrote, in sha256sum's format.
const manifestName = ".rdmacheck-files"

// manifest maps the name of each file to the SHA-256 of what was written.
type manifest map[string]string

// readManifest skips damaged lines: their files then count as the user's.
func readManifest(root *os.Root) (manifest, error) {
	data, err := root.ReadFile(manifestName)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files := manifest{}
	for line := range strings.Lines(string(data)) {
		digest, name, found := strings.Cut(strings.TrimSpace(line), "  ")
		if found && fs.ValidPath(name) {
			files[name] = digest
		}
	}
	return files, nil
}

func (m manifest) write(root *os.Root) error {
	if len(m) == 0 {
		return root.RemoveAll(manifestName)
	}
	staged := path.Join(stagingName, manifestName)
	_, err := writeFile(root, staged, true, func(w io.Writer) error {
		for _, name := range m.shallowestFirst() {
			if _, err := fmt.Fprintf(w, "%s  %s\n", m[name], name); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return root.Rename(staged, manifestName)
}

// shallowestFirst puts a report before the evidence that it refers to.
func (m manifest) shallowestFirst() []string {
	return slices.SortedFunc(maps.Keys(m), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
	})
}

// owns reports whether name is a plain file that still holds what was written.
func (f *Folder) owns(name string) bool {
	digest, listed := f.owned[name]
	info, err := f.root.Lstat(name)
	if !listed || err != nil || !info.Mode().IsRegular() {
		return false
	}
	if before := f.verified[name]; before != nil && os.SameFile(before, info) && before.Size() == info.Size() && before.ModTime().Equal(info.ModTime()) {
		return true
	}
	file, err := f.root.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()

	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil || hex.EncodeToString(hash.Sum(nil)) != digest {
		return false
	}
	f.verified[name] = info
	return true
}
