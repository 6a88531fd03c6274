package fabric_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
	"rdmacheck/suites/fabric"
)

func runFabric(t *testing.T, machines []string, flags ...string) testkit.Finished {
	t.Helper()
	for _, name := range machines {
		flags = append(flags, "--on", name)
	}
	return testkit.Run(t, append(flags, "--suite", "fabric")...)
}

// trouble lists the requirements that failed on a machine or could not be judged there, and their messages.
func trouble(finished testkit.Finished, machine string) (ids []string, messages string) {
	for _, result := range finished.Report.Results {
		if result.Machine == machine && (result.Status == verdict.Fail || result.Status == verdict.Error) {
			ids = append(ids, result.Requirement)
			messages += result.Message + " fix: " + result.Remedy + "\n"
		}
	}
	return slices.Compact(ids), messages
}

// writeProfile returns the name of a machine with a ConnectX for each list of ports.
func writeProfile(t *testing.T, rest string, adapters ...string) string {
	t.Helper()
	text := "format: 1\nadapters:\n"
	for i, keys := range adapters {
		text += "  - {name: mlx5_" + string(rune('0'+i)) + ", driver: mlx5_core, pci: {vendor: 0x15b3, device: 0x1017}, abi: 1, " + keys + "}\n"
	}
	path := filepath.Join(t.TempDir(), "profile.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text+rest), 0o644)).To(Succeed())
	return "sim:" + path
}

const (
	activePort   = "{transport: infiniband, lid: 2, sm_lid: 1}"
	uncabledPort = "{transport: infiniband, state: DOWN, netdevs: [ib1]}"
	healthy      = "ports: [" + activePort + "]"
	bareIPoIB    = "netdevs: [{name: ib1, ipoib: true}]"
)

func TestHealthyMachinesPass(t *testing.T) {
	g := NewWithT(t)
	machines := []string{
		"sim:connectx5-roce+gid-holes", "sim:connectx5-roce+no-sm", "sim:chelsio-iwarp+no-sm",
		"sim:mixed+renamed", "sim:omnipath+renamed", "sim:connectx5-ib+no-ud+no-srq",
		writeProfile(t, bareIPoIB, "ports: ["+activePort+", "+uncabledPort+"]"),
		writeProfile(t, bareIPoIB, healthy, "ports: ["+uncabledPort+"]"),
	}
	for _, name := range profiles.Names() {
		if name != "none" {
			machines = append(machines, "sim:"+name)
		}
	}
	finished := runFabric(t, machines, "--require", fabric.DeviceAccess.ID)
	g.Expect(finished.Status).To(Equal(0), finished.Stdout)
	g.Expect(finished.Stderr).To(BeEmpty())
	g.Expect(finished.Report.Results).NotTo(ContainElement(HaveField("Status", verdict.Fail)))
	for _, checked := range fabric.Suite().Requirements {
		g.Expect(finished.Results(checked.ID, "")).To(ContainElement(HaveField("Status", verdict.Pass)), checked.ID)
	}
}

func TestEachFaultFailsTheOneRequirementThatNamesIt(t *testing.T) {
	unknownAdapter := writeProfile(t, "  - {name: new_0, driver: new, pci: {vendor: 0x1234, device: 1}, abi: 1, "+healthy+"}\n")
	cases := []struct{ machine, requirement, words string }{
		{"sim:connectx5-ib+no-sm", fabric.SubnetManager.ID, "opensm"},
		{"sim:truescale+no-sm", fabric.SubnetManager.ID, "no LID"},
		{"sim:omnipath+no-sm", fabric.SubnetManager.ID, "opafm"},
		{writeProfile(t, "", "ports: [{transport: infiniband, state: ARMED, lid: 2}]"), fabric.SubnetManager.ID, "in state ARMED"},
		{"sim:connectx5-ib+port-down", fabric.Link.ID, "port 1 is DOWN (Polling)"},
		{"sim:chelsio-iwarp+port-down", fabric.Link.ID, "Check the cable"},
		{
			writeProfile(t, "netdevs: [{name: ib1, ipoib: true, addresses: [192.0.2.1/24]}]", healthy, "ports: ["+uncabledPort+"]"),
			fabric.Link.ID, "its interface ib1 has an address",
		},
		{writeProfile(t, "netdevs: [{name: eth1}]", "ports: [{transport: roce, netdevs: [eth1], gids: []}]"), fabric.GID.ID, "Give eth1 an IP address"},
		{"sim:connectx5-ib+no-dev", fabric.DeviceAccess.ID, "/dev/infiniband/uverbs0 does not exist"},
		{"sim:omnipath+no-access", fabric.DeviceAccess.ID, "not allowed to open /dev/hfi1_0"},
		{writeProfile(t, "", healthy+`, uverbs: {path: ""}`), fabric.VerbsDevice.ID, "modprobe ib_uverbs"},
		{writeProfile(t, "devices: []", healthy), fabric.ConnectionManager.ID, "modprobe rdma_ucm"},
		{"sim:broadcom-roce+abi-mismatch", fabric.DriverABI.ID, "has ABI 99, and libibverbs' bnxt_re driver accepts only 1"},
		{"sim:connectx3-ib+renamed+abi-mismatch", fabric.DriverABI.ID, "mlx4 driver accepts 2 to 4"},
		{unknownAdapter, fabric.UserspaceDriver.ID, "ibverbs-providers"},
		{"sim:connectx5-ib+low-memlock", fabric.Memlock.ID, "limited to 64 KiB"},
		{writeProfile(t, "memlock: {soft: 65536, hard: unlimited}", healthy), fabric.Memlock.ID, "ulimit -S -l hard"},
		{writeProfile(t, "memlock: {hard: 8388608}", healthy), fabric.MemlockUnlimited.ID, "limited to 8 MiB"},
	}
	var machines []string
	for _, c := range cases {
		machines = append(machines, c.machine)
	}
	finished := runFabric(t, machines)
	g := NewWithT(t)
	g.Expect(finished.Status).To(Equal(1))
	for _, c := range cases {
		ids, messages := trouble(finished, c.machine)
		g.Expect(ids).To(Equal([]string{c.requirement}), messages)
		g.Expect(messages).To(ContainSubstring(c.words))
	}
}

func TestNoAdapterIsNotAPass(t *testing.T) {
	g := NewWithT(t)
	finished := runFabric(t, []string{"sim:none"})
	g.Expect(finished.Status).To(Equal(3))
	g.Expect(finished.Stdout).To(ContainSubstring("--on soft-roce"))
}

func TestABrokenLibibverbsFails(t *testing.T) {
	testkit.Need(t, "gcc")
	const stubs = "const char *ibv_get_device_name(void *d) { return 0; }\n"
	for source, words := range map[string]string{
		stubs + "void *ibv_get_device_list(int *n) { __builtin_trap(); }":                             "was killed by SIG",
		stubs + "#include <errno.h>\nvoid *ibv_get_device_list(int *n) { errno = ENOSYS; return 0; }": "function not implemented",
		"extern int absent; int *needs = &absent;":                                                    "libibverbs cannot be loaded",
	} {
		g, prefix := NewWithT(t), t.TempDir()
		g.Expect(os.Mkdir(filepath.Join(prefix, "lib"), 0o755)).To(Succeed())
		compile := exec.Command("gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", filepath.Join(prefix, "lib/libibverbs.so.1"))
		compile.Stdin = strings.NewReader(source)
		output, err := compile.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), string(output))

		ids, messages := trouble(runFabric(t, []string{"sim:connectx5-ib"}, "--stack", "prefix:"+prefix), "sim:connectx5-ib")
		g.Expect(ids).To(Equal([]string{fabric.UserspaceDriver.ID}), messages)
		g.Expect(messages).To(MatchRegexp(words))
	}
}

func TestARealDriverPasses(t *testing.T) {
	testkit.Slow(t)
	testkit.Need(t, "qemu-system-x86_64")
	finished := runFabric(t, []string{"soft-roce"}, "--require", fabric.GID.ID, "--require", fabric.DriverABI.ID)
	NewWithT(t).Expect(finished.Status).To(Equal(0), finished.Stdout)
}
