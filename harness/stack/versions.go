package stack

import (
	"os"
	"strings"
)

var rdmaPackages = []string{"libdat", "libdapl", "libibverbs", "ibverbs-", "librdmacm", "openmpi", "libopenmpi", "mpich", "libucx", "libfabric", "libpsm"}

// Versions maps the names of the stack's RDMA packages to their versions.
func (s Stack) Versions() map[string]string {
	status, _ := os.ReadFile(s.HostPath("/var/lib/dpkg/status"))
	versions := map[string]string{}
	name := ""
	for line := range strings.Lines(string(status)) {
		field, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		switch field {
		case "Package":
			name = value
		case "Version":
			for _, prefix := range rdmaPackages {
				if strings.HasPrefix(name, prefix) {
					versions[name] = value
				}
			}
		}
	}
	return versions
}
