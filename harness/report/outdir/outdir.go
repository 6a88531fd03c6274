// Package outdir writes a set of files into a folder that may also hold the
// user's own. It replaces only what it wrote itself, and a failure or a kill at
// any point leaves no file half written.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Folder is an output folder that this process has to itself until Close.
type Folder struct {
	path  string
	root  *os.Root
	lock  *os.File
	owned manifest
	// verified spares reading a large report again while it stays as it was.
	verified map[string]fs.FileInfo
}

// ForeignFileError says that a file is in the way which rdmacheck did not write.
type ForeignFileError struct{ Path string }

func (e *ForeignFileError) Error() string {
	return e.Path + " was not written by rdmacheck, or has been changed since; move it away or choose another --out folder"
}

// Open creates the folder if need be, and checks that the named files could be
// written there, so that a long run does not end with nowhere to put them.
func Open(dir string, names ...string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	folder := &Folder{path: dir, root: root, verified: map[string]fs.FileInfo{}}
	if err := folder.claim(names); err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

func (f *Folder) claim(names []string) (err error) {
	if f.lock, err = f.root.Open("."); err != nil {
		return err
	}
	// Other errors mean a file system without locks, as Lustre often is.
	if err := unix.Flock(int(f.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("another rdmacheck is writing to %s; give each run its own --out folder", f.path)
	}
	if err := unix.Access(f.path, unix.W_OK|unix.X_OK); err != nil {
		return f.failed(err)
	}
	if f.owned, err = readManifest(f.root); err != nil {
		return fmt.Errorf("%s: %w", filepath.Join(f.path, manifestName), err)
	}
	for _, name := range names {
		if err := f.checkReplaceable(name); err != nil {
			return err
		}
	}
	return nil
}

// Close lets other processes have the folder.
func (f *Folder) Close() {
	_ = f.lock.Close()
	_ = f.root.Close()
}

// Clear removes the files of the last Replace, except any changed since.
func (f *Folder) Clear() error {
	return f.Replace(func(*Batch) error { return nil })
}

// Replace swaps the files of the last Replace for those that fill adds. They
// appear in the order added, and only once all of them are on the disk.
func (f *Folder) Replace(fill func(*Batch) error) error {
	// A staging folder is left only by a process that was killed.
	if err := f.root.RemoveAll(stagingName); err != nil {
		return f.failed(err)
	}
	if err := f.root.Mkdir(stagingName, 0o777); err != nil {
		return f.failed(err)
	}
	defer func() { _ = f.root.RemoveAll(stagingName) }()

	batch := &Batch{root: f.root}
	if err := fill(batch); err != nil {
		return f.failed(err)
	}
	for _, file := range batch.files {
		if err := f.checkReplaceable(file.name); err != nil {
			return err
		}
	}
	if err := f.commit(batch.files); err != nil {
		return f.failed(err)
	}
	return nil
}

// commit keeps the manifest true at every step: it lists the old files until
// they are gone, and the new ones before they arrive.
func (f *Folder) commit(files []stagedFile) error {
	if err := f.removeOwned(); err != nil {
		return err
	}
	f.owned = manifest{}
	for _, file := range files {
		f.owned[file.name] = file.digest
	}
	if err := f.owned.write(f.root); err != nil {
		return err
	}
	for _, file := range files {
		if err := f.root.MkdirAll(path.Dir(file.name), 0o777); err != nil {
			return err
		}
		if err := f.root.Rename(file.staged, file.name); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) removeOwned() error {
	for _, name := range f.owned.shallowestFirst() {
		if !f.owns(name) {
			continue
		}
		if err := f.root.Remove(name); err != nil {
			return err
		}
		f.removeEmptyParents(name)
	}
	return nil
}

func (f *Folder) removeEmptyParents(name string) {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := f.root.Lstat(dir); err != nil || !info.IsDir() || f.root.Remove(dir) != nil {
			return
		}
	}
}

func (f *Folder) checkReplaceable(name string) error {
	_, err := f.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot write %s: %w", filepath.Join(f.path, name), cause(err))
	case !f.owns(name):
		return &ForeignFileError{Path: filepath.Join(f.path, name)}
	}
	return nil
}

func (f *Folder) failed(err error) error {
	return fmt.Errorf("cannot write to %s: %w", f.path, cause(err))
}

// cause drops the name of a staged file, which would mean nothing to the user.
func cause(err error) error {
	if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	}
	return err
}
