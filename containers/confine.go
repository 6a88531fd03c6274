package containers

import (
	"encoding/json"
	"slices"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/profiles/seccomp"
	"github.com/opencontainers/runtime-spec/specs-go"
)

// nobody owns no file of an image, so the stack cannot be modified.
const nobody = "65534:65534"

// extraCalls are added to Docker's default seccomp profile. The container has
// no capabilities, so they work only as they would for any ordinary user.
var extraCalls = []string{
	// A simulated machine is a set of namespaces.
	"clone", "unshare", "setns", "sethostname", "chroot", "pivot_root",
	"mount", "umount2", "mount_setattr", "open_tree", "move_mount",
	// Its adapters answer for descriptors of other processes.
	"pidfd_getfd",
	// MPIs warn if these are refused, and would be blamed for the noise.
	"get_mempolicy", "set_mempolicy", "mbind",
}

func seccompProfile() (string, error) {
	profile := seccomp.DefaultProfile()
	// The default profile admits clone only without namespace flags.
	profile.Syscalls = slices.DeleteFunc(profile.Syscalls, func(rule *seccomp.Syscall) bool {
		return slices.Equal(rule.Names, []string{"clone"})
	})
	profile.Syscalls = append(profile.Syscalls, &seccomp.Syscall{
		Names: extraCalls, Action: specs.ActAllow,
	})
	encoded, err := json.Marshal(profile)
	return string(encoded), err
}

// confinement gives a container under test what an ordinary user has on a host.
func confinement() (func(*container.HostConfig), error) {
	profile, err := seccompProfile()
	if err != nil {
		return nil, err
	}
	return func(host *container.HostConfig) {
		host.CapDrop = []string{"ALL"}
		// The engine's AppArmor and SELinux policies forbid every mount.
		host.SecurityOpt = []string{"no-new-privileges", "seccomp=" + profile, "apparmor=unconfined", "label=disable"}
		// The kernel refuses a new /proc or /sys while parts of the old are covered.
		host.MaskedPaths, host.ReadonlyPaths = []string{}, []string{}
		host.ShmSize = 1 << 30
	}, nil
}
