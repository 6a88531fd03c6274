package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"rdmacheck/harness/testkit"
)

// dtestLoopback starts dtest's client as soon as its server waits, with the
// size of message that rdmacheck uses and a short burst.
const dtestLoopback = `
export DAT_OVERRIDE=$0
dtest -P ia -b 9001 -B 10 -s | {
	while read -r line; do
		case $line in *"waiting for client"*) break ;; esac
	done
	cat >/dev/null &
	dtest -P ia -b 9001 -B 10 -h 192.0.2.1 | grep "Complete. PASSED"
}`

// BenchmarkDATConnect opens an entry on soft-roce, connects, and sends, reads and
// writes, beside dtest doing the same, though with some hundred messages. Both times include the start of the VM.
func BenchmarkDATConnect(b *testing.B) {
	testkit.Need(b, "dtest")
	b.Setenv("RDMACHECK_ACCEL", "tcg")
	binary := testkit.Binary(b)
	for name, provider := range map[string]string{
		"cma": `libdaplofa.so.2 dapl.2.0 "ib0 0"`,
		"scm": `libdaploscm.so.2 dapl.2.0 "rxe0 1"`,
	} {
		b.Run(name, func(b *testing.B) {
			datConf := filepath.Join(b.TempDir(), "dat.conf")
			if err := os.WriteFile(datConf, []byte("ia u2.0 nonthreadsafe default "+provider+` ""`+"\n"), 0o644); err != nil {
				b.Fatal(err)
			}
			mean := timeCommand(b, 0, binary, "run", "--on", "soft-roce", "--dat-conf", datConf,
				"--only", "dat.connect", "--only", "dat.transfer.send-recv", "--only", "dat.transfer.rdma-*")

			const peerRuns = 3
			var peer time.Duration
			for range peerRuns {
				dtest := exec.Command(binary, "exec", "--on", "soft-roce", "--", "sh", "-c", dtestLoopback, datConf)
				peer += timeOnce(b, 0, dtest) / peerRuns
			}
			b.ReportMetric(peer.Seconds(), "dtest-s")
			b.ReportMetric(peer.Seconds()/mean.Seconds(), "times-faster")
		})
	}
}

// BenchmarkDATSuite times the whole suite, for all three providers.
func BenchmarkDATSuite(b *testing.B) {
	b.Setenv("RDMACHECK_ACCEL", "tcg")
	timeCommand(b, 0, testkit.Binary(b), "run", "--on", "soft-roce", "--suite", "dat", "--waivers", "builtin:debian-12")
}
