package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// errPrivilege marks the steps that a security policy can refuse inside a new namespace.
var errPrivilege = errors.New("cannot mount in a new namespace")

// Forbidden is the error of a system that does not allow user namespaces.
type Forbidden struct {
	Cause  error
	Remedy string
}

func (f *Forbidden) Error() string { return fmt.Sprintf("%v; %s", f.Cause, f.Remedy) }

func (f *Forbidden) Unwrap() error { return f.Cause }

// switches are the sysctls that can forbid user namespaces.
var switches = []struct {
	name, forbids, allows string
	sparesRoot            bool
}{
	{"user.max_user_namespaces", "0", "15000", false},
	{"kernel.unprivileged_userns_clone", "0", "1", true},
	{"kernel.apparmor_restrict_unprivileged_userns", "1", "0", true},
}

const containerRemedy = "in a container, user namespaces need " +
	"--security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"

// explain adds the setting that would allow what has just been refused.
func explain(cause error) error {
	return &Forbidden{Cause: cause, Remedy: remedy("/proc/sys", capable(unix.CAP_SYS_ADMIN), inContainer())}
}

func remedy(sysctls string, privileged, contained bool) string {
	for _, each := range switches {
		value := setting(filepath.Join(sysctls, strings.ReplaceAll(each.name, ".", "/")))
		if value != each.forbids || privileged && each.sparesRoot {
			continue
		}
		advice := fmt.Sprintf("user namespaces are forbidden here: allow them with `sysctl -w %s=%s`", each.name, each.allows)
		if contained {
			advice += " on the host; " + containerRemedy
		}
		return advice
	}
	if contained {
		return containerRemedy
	}
	return "user namespaces do not work in a chroot or beyond the sysctl user.max_user_namespaces; " + containerRemedy
}

func inContainer() bool {
	for _, marker := range []string{"/.dockerenv", "/run/.containerenv"} {
		if _, err := os.Stat(marker); err == nil {
			return true
		}
	}
	return false
}
