package stack

import (
	"runtime"
	"strings"
)

func (s Stack) dpkgVersions() map[string]string {
	return parseDpkgStatus(s.readText("/var/lib/dpkg/status"))
}

// parseDpkgStatus leaves out packages of which only the configuration remains,
// and other architectures' copies.
func parseDpkgStatus(status string) map[string]string {
	versions := map[string]string{}
	for stanza := range strings.SplitSeq(status, "\n\n") {
		name := fieldOf(stanza, "Package:")
		if !isRDMAPackage(name) {
			continue
		}
		state := fieldOf(stanza, "Status:")
		if strings.HasSuffix(state, " config-files") || strings.HasSuffix(state, " not-installed") {
			continue
		}
		switch fieldOf(stanza, "Architecture:") {
		case runtime.GOARCH, "all", "":
			versions[name] = fieldOf(stanza, "Version:")
		}
	}
	return versions
}
