package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"rdmacheck/fixtures/profiles"
	"rdmacheck/fixtures/sim/sysfs"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/topology"
)

// BenchmarkSim runs `true` on a simulated machine, turn about with
// umockdev-run doing so on the same sysfs tree.
func BenchmarkSim(b *testing.B) {
	testkit.Need(b, "umockdev-run")
	for _, name := range []string{"connectx5-ib", "connectx5-roce", "infinihost-2x2"} {
		b.Run(name, func(b *testing.B) {
			binary, recording := testkit.Binary(b), umockdevRecording(b, name)
			var own, peer time.Duration
			for b.Loop() {
				own += timeOnce(b, 0, exec.Command(binary, "exec", "--on", "sim:"+name, "--", "true"))
				peer += timeOnce(b, 0, exec.Command("umockdev-run", "--device", recording, "--", "true"))
			}
			b.ReportMetric(float64(own)/float64(b.N), "ns/op")
			b.ReportMetric(peer.Seconds()*1000/float64(b.N), "umockdev-ms")
			b.ReportMetric(peer.Seconds()/own.Seconds(), "times-faster")
		})
	}
}

// BenchmarkLargeSim starts and captures a machine with many adapters.
func BenchmarkLargeSim(b *testing.B) {
	for _, count := range []int{8, 64} {
		var adapters, netdevs strings.Builder
		for i := range count {
			fmt.Fprintf(&adapters, "  - {name: mlx5_%d, driver: mlx5_core, pci: {vendor: 0x15b3, device: 0x1017}, abi: 1,\n", i)
			fmt.Fprintf(&adapters, "     ports: [{transport: roce, netdevs: [eth%d], gid_table_size: 256}]}\n", i)
			fmt.Fprintf(&netdevs, "  - {name: eth%d, addresses: [198.18.%[1]d.1/24]}\n", i)
		}
		path := filepath.Join(b.TempDir(), "large.yaml")
		mustSucceed(b, os.WriteFile(path, fmt.Appendf(nil, "format: 1\nadapters:\n%snetdevs:\n%s", &adapters, &netdevs), 0o644))
		b.Run(fmt.Sprint("exec ", count), func(b *testing.B) {
			timeCommand(b, 0, testkit.Binary(b), "exec", "--on", "sim:"+path, "--", "true")
		})
		b.Run(fmt.Sprint("capture ", count), func(b *testing.B) {
			timeCommand(b, 0, testkit.Binary(b), "capture", "--on", "sim:"+path)
		})
	}
}

// umockdevRecording writes a profile's tree in umockdev's format, and checks that umockdev shows it.
func umockdevRecording(b *testing.B, name string) string {
	profile, err := profiles.Resolve(name)
	mustSucceed(b, err)
	root := b.TempDir()
	mustSucceed(b, sysfs.Write(root, profile.Topology))

	var recording strings.Builder
	mustSucceed(b, filepath.WalkDir(filepath.Join(root, "devices"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "subsystem" {
			return recordDevice(&recording, root, filepath.Dir(path))
		}
		return err
	}))
	path := filepath.Join(b.TempDir(), "tree.umockdev")
	mustSucceed(b, os.WriteFile(path, []byte(recording.String()), 0o644))
	checkRecording(b, path, profile.Adapters[0])
	return path
}

func checkRecording(b *testing.B, path string, adapter topology.Adapter) {
	shown, err := exec.Command("umockdev-run", "--device", path, "--", "cat", "/sys/class/infiniband/"+adapter.Name+"/node_guid").CombinedOutput()
	if err != nil || strings.TrimSpace(string(shown)) != adapter.NodeGUID.String() {
		b.Fatalf("umockdev does not show the tree: %v\n%s", err, shown)
	}
}

// recordDevice writes a device's own files, and leaves the devices below it to their own records.
func recordDevice(recording *strings.Builder, root, device string) error {
	subsystem, err := os.Readlink(filepath.Join(device, "subsystem"))
	if err != nil {
		return err
	}
	fmt.Fprintf(recording, "P: %s\nE: SUBSYSTEM=%s\n", strings.TrimPrefix(device, root), filepath.Base(subsystem))
	defer recording.WriteString("\n")
	return filepath.WalkDir(device, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, device+"/")
		switch _, noSubsystem := os.Lstat(filepath.Join(path, "subsystem")); {
		case err != nil, path == device, name == "subsystem":
			return err
		case entry.IsDir() && noSubsystem == nil:
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			fmt.Fprintf(recording, "L: %s=%s\n", name, target)
			return err
		case entry.Type().IsRegular():
			content, err := os.ReadFile(path)
			fmt.Fprintf(recording, "A: %s=%s\\n\n", name, strings.TrimSpace(string(content)))
			return err
		}
		return nil
	})
}
