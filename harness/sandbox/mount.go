package sandbox

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Held is a file or folder that stays within reach after a mount has covered it.
type Held struct{ *os.File }

// Hold takes hold of path.
func Hold(path string) (Held, error) {
	file, err := os.OpenFile(path, unix.O_PATH, 0)
	return Held{file}, err
}

// Path leads to name in the held folder, or, for "", to what is held.
func (h Held) Path(name string) string {
	return filepath.Join(fmt.Sprintf("/proc/self/fd/%d", h.Fd()), name)
}

// MountTmpfs covers path, which it makes if need be, with an empty folder in memory.
func MountTmpfs(path string, mode uint32) error {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, fmt.Sprintf("mode=%o", mode)); err != nil {
		return fmt.Errorf("mounting a tmpfs on %s: %w", path, err)
	}
	return nil
}

// Bind shows source, with the mounts below it, at target, which it makes.
func Bind(source, target string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.MkdirAll(target, 0o755)
	} else if err = os.MkdirAll(filepath.Dir(target), 0o755); err == nil {
		err = unix.Mknod(target, unix.S_IFREG|0o644, 0)
	}
	if err == nil {
		err = unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
	}
	if err != nil {
		return fmt.Errorf("mounting on %s: %w", target, err)
	}
	return nil
}

// MakeReadOnly forbids writes through the mount at path.
func MakeReadOnly(path string) error {
	var status unix.Statfs_t
	if err := unix.Statfs(path, &status); err != nil {
		return err
	}
	// A user namespace may not lift these. statfs and mount give them the same numbers.
	locked := uintptr(status.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	if err := unix.Mount("", path, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|locked, ""); err != nil {
		return fmt.Errorf("making %s read-only: %w", path, err)
	}
	return nil
}
