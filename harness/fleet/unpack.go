package fleet

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"rdmacheck/harness/role"
)

var unpackRole = role.Define("fleet-unpack", func(args []string) error { return unpack(args[0], args[1]) })

// unpack makes a private copy at dir of the build that was at origin, from a tar file on standard input.
func unpack(origin, dir string) error {
	// tar gives dir the permissions of origin, so its parent is what keeps others out.
	if err := errors.Join(os.Chmod(filepath.Dir(dir), 0o700), os.Mkdir(dir, 0o700)); err != nil {
		return err
	}
	var mount unix.Statfs_t
	if err := unix.Statfs(dir, &mount); err == nil && mount.Flags&unix.ST_NOEXEC != 0 {
		return fmt.Errorf("%s is mounted noexec; set TMPDIR on the node to a folder that is not", os.TempDir())
	}
	tar := exec.Command("tar", "--extract", "--gzip", "--file=-", "--no-same-owner", "--warning=no-timestamp", "--directory="+dir)
	tar.Stdin, tar.Stderr = os.Stdin, os.Stderr
	if err := tar.Run(); err != nil {
		return fmt.Errorf("tar: %w", err)
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Chmod(path, 0o700) // A read-only folder could not be emptied again.
		case entry.Type() == fs.ModeSymlink:
			return moveLink(path, origin, dir)
		case entry.Type().IsRegular() && strings.HasPrefix(path, dir+"/etc/"):
			return moveSettings(path, origin, dir)
		}
		return nil
	})
}

// moveLink points a link into the original build at the copy.
func moveLink(path, origin, dir string) error {
	target, err := os.Readlink(path)
	inside, absolute := strings.CutPrefix(target, origin+"/")
	if err != nil || !absolute {
		return err
	}
	return errors.Join(os.Remove(path), os.Symlink(filepath.Join(dir, inside), path))
}

// moveSettings does the same for paths in a file such as dat.conf.
func moveSettings(path, origin, dir string) error {
	content, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(content, []byte(origin+"/")) {
		return err
	}
	moved := bytes.ReplaceAll(content, []byte(origin+"/"), []byte(dir+"/"))
	return errors.Join(os.Remove(path), os.WriteFile(path, moved, 0o600))
}
