package topology

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// directory is a folder of sysfs. Drivers leave attributes out, or refuse to
// read them, as they please, so one that cannot be read is empty.
type directory string

func (d directory) join(names ...string) directory {
	return directory(filepath.Join(string(d), filepath.Join(names...)))
}

func (d directory) has(name string) bool {
	return unix.Access(string(d.join(name)), unix.F_OK) == nil
}

// text takes three system calls where os.ReadFile takes ten, and a port has hundreds of attributes.
func (d directory) text(name string) string {
	fd, err := unix.Open(string(d.join(name)), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var content [1024]byte
	length, _ := unix.Read(fd, content[:])
	return strings.TrimSpace(string(content[:max(length, 0)]))
}

// number reads decimal, or hexadecimal after 0x.
func (d directory) number(name string) uint64 {
	value, _ := strconv.ParseUint(d.text(name), 0, 64)
	return value
}

// label reads the word of an attribute such as "4: ACTIVE".
func (d directory) label(name string) string {
	_, word, _ := strings.Cut(d.text(name), ": ")
	return word
}

func (d directory) guid(name string) GUID {
	var guid GUID
	_ = guid.UnmarshalText([]byte(d.text(name)))
	return guid
}

// link reads the last part of a symbolic link.
func (d directory) link(name string) string {
	target, err := os.Readlink(string(d.join(name)))
	if err != nil {
		return ""
	}
	return filepath.Base(target)
}

// list returns a subfolder's names in order, and none if it does not exist.
func (d directory) list(name string) ([]string, error) {
	dir, err := os.Open(string(d.join(name)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	names, err := dir.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}
