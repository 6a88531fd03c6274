package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// stage is where a new root is put together. Any folder that every host has would do.
	stage = "/tmp"
	// ownExecutable is where rdmacheck appears in a stack's root.
	ownExecutable = "/.rdmacheck/rdmacheck"
)

// enterRoot makes root the sandbox's own, and returns the path of executable in it.
func enterRoot(root, executable string) (string, error) {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return "", fmt.Errorf("%w: %w", errPrivilege, err)
	}
	if root != "/" {
		if err := assembleRoot(root, executable); err != nil {
			return "", fmt.Errorf("entering %s: %w", root, err)
		}
		if err := pivot(); err != nil {
			return "", fmt.Errorf("entering %s: %w", root, err)
		}
		executable = ownExecutable
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return "", fmt.Errorf("%w: /proc: %w", errPrivilege, err)
	}
	return executable, nil
}

// assembleRoot shows root's files, read-only, on a stage that can be written to.
func assembleRoot(root, executable string) error {
	files, err := Hold(root)
	if err != nil {
		return err
	}
	defer files.Close()
	program, err := Hold(executable)
	if err != nil {
		return err
	}
	defer program.Close()

	if err := MountTmpfs(stage, 0o755); err != nil {
		return err
	}
	if err := Bind(program.Path(""), stage+ownExecutable); err != nil {
		return err
	}
	readOnly := filepath.Join(stage, filepath.Dir(ownExecutable), "root")
	if err := Bind(files.Path(""), readOnly); err != nil {
		return err
	}
	if err := MakeReadOnly(readOnly); err != nil {
		return err
	}

	fromHost := []string{"dev", "proc", "sys"}
	for _, name := range fromHost {
		if err := Bind("/"+name, filepath.Join(stage, name)); err != nil {
			return err
		}
	}
	writable := []string{"run", "tmp"}
	for _, name := range writable {
		if err := MountTmpfs(filepath.Join(stage, name), 0o1777); err != nil {
			return err
		}
		if err := mirror(filepath.Join(readOnly, name), filepath.Join(stage, name), nil); err != nil {
			return err
		}
	}
	if err := mirror(readOnly, stage, slices.Concat(fromHost, writable, []string{".rdmacheck"})); err != nil {
		return err
	}
	return unix.Unmount(readOnly, unix.MNT_DETACH)
}

// mirror shows each entry of source in target, but for the exceptions.
func mirror(source, target string, except []string) error {
	if info, err := os.Lstat(source); err != nil || !info.IsDir() {
		return nil //nolint:nilerr // A root need not have every folder, and a link would lead out of it.
	}
	entries, err := os.ReadDir(source)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		from, to := filepath.Join(source, entry.Name()), filepath.Join(target, entry.Name())
		switch {
		case slices.Contains(except, entry.Name()):
		case entry.Type() == fs.ModeSymlink:
			err = copyLink(from, to)
		default:
			err = Bind(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func copyLink(from, to string) error {
	destination, err := os.Readlink(from)
	if err != nil {
		return err
	}
	return os.Symlink(destination, to)
}

// pivot is not a chroot, in which the kernel would refuse further user namespaces.
func pivot() error {
	if err := os.Chdir(stage); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("pivot_root: %w", err)
	}
	return errors.Join(unix.Unmount(".", unix.MNT_DETACH), os.Chdir("/"))
}
