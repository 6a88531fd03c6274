package sandbox

import (
	"fmt"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// namespaces keeps the user's own ids, so that an ordinary user stays one. The
// ambient capabilities count only inside the sandbox.
func namespaces(isolated bool) (*syscall.SysProcAttr, error) {
	attributes := &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWNS | unix.CLONE_NEWPID}
	if !isolated && capable(unix.CAP_SYS_ADMIN) {
		// A user namespace would cost root its right to lock memory for real adapters.
		return attributes, nil
	}
	attributes.Cloneflags |= unix.CLONE_NEWUSER
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN}
	if isolated {
		attributes.Cloneflags |= unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC
		attributes.AmbientCaps = append(attributes.AmbientCaps, unix.CAP_NET_ADMIN, unix.CAP_SYS_PTRACE)
	}
	if !capable(unix.CAP_SETUID) || !capable(unix.CAP_SETGID) {
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		return attributes, nil
	}

	// Root keeps every id, to read everyone's files and to run servers that change user.
	var err error
	if attributes.UidMappings, err = allIDs("/proc/self/uid_map"); err != nil {
		return nil, err
	}
	if attributes.GidMappings, err = allIDs("/proc/self/gid_map"); err != nil {
		return nil, err
	}
	attributes.GidMappingsEnableSetgroups = setting("/proc/self/setgroups") == "allow"
	return attributes, nil
}

// allIDs maps each id of this process's namespace to itself.
func allIDs(path string) ([]syscall.SysProcIDMap, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var ranges []syscall.SysProcIDMap
	for line := range strings.Lines(string(content)) {
		var first, outside, size int
		if _, err := fmt.Sscan(line, &first, &outside, &size); err != nil {
			return nil, fmt.Errorf("reading %s: %w", path, err)
		}
		ranges = append(ranges, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
	}
	return ranges, nil
}

func capable(capability uint) bool {
	var sets [2]unix.CapUserData
	if unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0]) != nil {
		return false
	}
	return sets[capability/32].Effective&(1<<(capability%32)) != 0
}

// setting reads a file of /proc, and is empty where the kernel has no such file.
func setting(path string) string {
	content, _ := os.ReadFile(path)
	return strings.TrimSpace(string(content))
}
