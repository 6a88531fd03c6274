package containers

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/moby/moby/client"

	"rdmacheck/harness/cache"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/role"
	"rdmacheck/harness/stack"
)

// The parts of an exported image's cache entry.
const (
	exportedRoot = "root"
	exportedNote = "note.json"
)

// exported is a copy of an image's files.
type exported struct {
	*cache.Entry
	packages map[string]string
}

type exportNote struct {
	Fingerprint string
	// Packages is nil if the image cannot read its own package database.
	Packages map[string]string
}

// packagesRole lets an image's own rpm read its database: this computer may
// have none, or one that is too old.
var packagesRole = role.Define("container-packages", func([]string) error {
	packages, _ := stack.Host().InstalledPackages()
	return json.NewEncoder(os.Stdout).Encode(packages)
})

// export checks the cached copy, since a file that had gone missing from it
// would be blamed on the stack.
func (e *Engine) export(ctx context.Context, image Image) (*exported, error) {
	recipe := cache.Recipe{
		Kind:   "image",
		Inputs: []string{image.ID},
		Keep:   6,
		Build: func(ctx context.Context, dir string) error {
			e.progress("copying the files of " + image.Name)
			return e.exportTo(ctx, image, dir)
		},
	}
	var damage error
	for range 2 {
		entry, err := cache.Get(ctx, recipe)
		if err != nil {
			return nil, err
		}
		var note exportNote
		if note, damage = verify(entry); damage == nil {
			return &exported{Entry: entry, packages: note.Packages}, nil
		}
		entry.Discard()
	}
	return nil, fmt.Errorf("the copy of %s does not stay as it was written: %w", image.Name, damage)
}

func verify(entry *cache.Entry) (exportNote, error) {
	var note exportNote
	encoded, err := os.ReadFile(entry.Path(exportedNote))
	if err != nil {
		return note, err
	}
	if err := json.Unmarshal(encoded, &note); err != nil {
		return note, err
	}
	present, err := fingerprint(entry.Path(exportedRoot))
	if err == nil && present != note.Fingerprint {
		err = errors.New("files have changed")
	}
	return note, err
}

// fingerprint covers every name, size, mode and time, and reads no file.
func fingerprint(root string) (string, error) {
	hash := sha256.New()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		fmt.Fprintln(hash, path[len(root):], uint32(info.Mode()))
		if !info.IsDir() {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), err
}

// exportTo reads a container that has run nothing but the agent. An image has
// no export of its own, and only a running container has a lifeline.
func (e *Engine) exportTo(ctx context.Context, image Image, dir string) (err error) {
	source, err := e.startNode(ctx, image)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	files, err := e.client.ContainerExport(ctx, source.container.GetContainerID(), client.ContainerExportOptions{})
	if err != nil {
		return err
	}
	defer files.Close()
	root := filepath.Join(dir, exportedRoot)
	if err := extract(bufio.NewReaderSize(files, 1<<20), root); err != nil {
		return fmt.Errorf("copying the files of %s: %w", image.Name, err)
	}

	var note exportNote
	if note.Packages, err = packagesOf(ctx, source); err != nil {
		return fmt.Errorf("listing the packages of %s: %w", image.Name, err)
	}
	if note.Fingerprint, err = fingerprint(root); err != nil {
		return err
	}
	encoded, err := json.Marshal(note)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, exportedNote), encoded, 0o600)
}

func packagesOf(ctx context.Context, container machine.Runner) (packages map[string]string, err error) {
	var listing bytes.Buffer
	if _, err := container.Run(ctx, machine.Command{Args: packagesRole.Args(ownExecutable), Stdout: &listing}); err != nil {
		return nil, err
	}
	err = json.Unmarshal(listing.Bytes(), &packages)
	return packages, err
}
