package datconf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
)

// ReplaceFile puts content in place of a file at one stroke, with the same mode
// and owner. The old content stays in a backup, whose path is returned. Links
// are followed, and no earlier backup is overwritten.
func ReplaceFile(path string, old, content []byte) (backup string, err error) {
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	backup = path + ".bak"
	for count := 1; exists(backup); count++ {
		backup = fmt.Sprintf("%s.bak.%d", path, count)
	}
	if err := writeLike(backup, old, info); err != nil {
		return "", err
	}
	if err := writeLike(path, content, info); err != nil {
		return "", errors.Join(err, os.Remove(backup))
	}
	return backup, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func writeLike(path string, content []byte, model fs.FileInfo) (err error) {
	pending, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(model.Mode().Perm()))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pending.Cleanup()) }()
	owner := model.Sys().(*syscall.Stat_t)
	if err := pending.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return fmt.Errorf("keeping the owner of the file: %w", err)
	}
	if _, err := pending.Write(content); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}
