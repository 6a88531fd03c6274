package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"rdmacheck/harness/testkit"
)

// Lines of dat.conf, as formats that take a serial number.
var (
	soundEntries = []string{
		`ofa-v2-ib%[1]d u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "ib%[1]d 0" ""`,
		`ofa-v2-mlx5_%[1]d-1s u2.0 nonthreadsafe default libdaploscm.so.2 dapl.2.0 "mlx5_%[1]d 1" ""`,
	}
	faultyEntries = []string{
		`ia%[1]d u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "mthca%[1]d 1" ""`,
		`ia%[1]d u2.0 nonthreadsafe default libmissing%[1]d.so dapl.2.0 "ib0 0" ""`,
		`ia%[1]d u2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 “ib%[1]d 0” “”`,
		"ia%[1]d u2.0 nonthreadsafe default\nlibdaplofa.so.2 dapl.2.0 \"ib%[1]d 0\" \"\"",
		`ia%[1]d U2.0 nonthreadsafe default libdaplofa.so.2 dapl.2.0 "ib%[1]d 0" ""`,
	}
)

func writeDatConf(b *testing.B, formats []string, entries int) string {
	var content bytes.Buffer
	for i := range entries {
		fmt.Fprintf(&content, formats[i%len(formats)]+"\n", i)
	}
	path := filepath.Join(b.TempDir(), "dat.conf")
	if err := os.WriteFile(path, content.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	return path
}

// BenchmarkDatconfLarge has sizes ten times apart, to show that time is linear.
func BenchmarkDatconfLarge(b *testing.B) {
	for _, file := range []struct {
		name    string
		formats []string
		status  int
	}{{"clean", soundEntries, 0}, {"faulty", faultyEntries, 1}} {
		for _, entries := range []int{10_000, 100_000} {
			path := writeDatConf(b, file.formats, entries)
			for _, command := range [][]string{{"lint"}, {"lint", "--json"}, {"fix"}} {
				b.Run(fmt.Sprintf("%s/%d/%s", file.name, entries, command[len(command)-1]), func(b *testing.B) {
					timeCommand(b, file.status, append([]string{testkit.Binary(b), "datconf"}, append(command, path)...)...)
				})
			}
		}
	}
}

// BenchmarkDatconfSmall times the commands on Debian's own file, which has faults.
func BenchmarkDatconfSmall(b *testing.B) {
	testkit.Need(b, "/etc/dat.conf")
	for _, each := range []struct {
		name   string
		status int
		args   []string
	}{
		{"lint", 1, []string{"lint", "/etc/dat.conf"}},
		{"lint --json", 1, []string{"lint", "--json", "/etc/dat.conf"}},
		{"lint --on sim", 1, []string{"lint", "--on", "sim:connectx5-ib", "/etc/dat.conf"}},
		{"fix", 1, []string{"fix", "/etc/dat.conf"}},
		{"generate --on sim", 0, []string{"generate", "--on", "sim:infinihost-2x2"}},
	} {
		b.Run(each.name, func(b *testing.B) {
			timeCommand(b, each.status, append([]string{testkit.Binary(b), "datconf"}, each.args...)...)
		})
	}
}
