package lint_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/topology"
)

func debiansFile(t *testing.T) string {
	testkit.Need(t, "/etc/dat.conf")
	return string(datconftest.Content(t, "/etc/dat.conf"))
}

func TestDebiansOwnFile(t *testing.T) {
	port := datconftest.Port{datconftest.Netdev("ib0", "192.0.2.1/24")}
	for _, hardware := range []*topology.Topology{
		nil,
		datconftest.Node().Done(),
		datconftest.SoftRoCE(),
		datconftest.TwoInfiniHosts(),
		datconftest.Node().With("mlx5_0", topology.InfiniBand, port).Done(),
		datconftest.Node().With("mlx4_0", topology.RoCE, port).Done(),
	} {
		counts := map[string]int{}
		for _, finding := range lint.Lint([]byte(debiansFile(t)), datconftest.Site(t, hardware)).Findings {
			counts[finding.Requirement.ID]++
		}
		delete(counts, lint.FirstEntry.ID)
		NewWithT(t).Expect(counts).To(Equal(map[string]int{lint.LibraryExists.ID: 19, lint.NameMatchesPort.ID: 1}))
	}
}

func entriesOf(content []byte) (entries []string) {
	for _, entry := range datconf.Parse(content).Entries {
		entries = append(entries, entry.String())
	}
	return entries
}

func TestFixUndoesDamageToWholeFiles(t *testing.T) {
	site := datconf.Site{
		Libraries: datconf.NewLibraries(datconftest.Root(t, datconftest.CMA, datconftest.SCM, datconftest.UCM, "libdaplomcm.so.2")),
		Hardware:  datconftest.TwoInfiniHosts(),
	}
	generated, err := site.Generate(datconf.GenerateOptions{MinPrivateData: 1})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	site.Hardware = nil

	damages := map[string]func(string) string{
		"CRLF":                withCRLF,
		"byte-order mark":     func(text string) string { return "\ufeff" + text },
		"curly quotes":        curl,
		"non-breaking spaces": func(text string) string { return strings.ReplaceAll(text, " ", "\u00a0") },
		"a reply":             func(text string) string { return quoteInMail(wrap(text, 72)) },
		"all at once":         func(text string) string { return "\ufeff" + withCRLF(wrap(curl(text), 76)) },
	}
	for width := 40; width <= 90; width++ {
		damages[fmt.Sprint("wrapped at ", width)] = func(text string) string { return wrap(text, width) }
		damages[fmt.Sprint("folded at ", width)] = func(text string) string { return fold(text, width) }
	}
	for _, original := range []string{debiansFile(t), string(generated)} {
		for name, damage := range damages {
			g := NewWithT(t)
			repair := lint.Fix([]byte(damage(original)), site)
			for _, finding := range repair.Remaining.Findings {
				g.Expect(finding.Requirement.ID).To(Equal(lint.NameMatchesPort.ID), "%s: %q: %s", name, finding.Source, finding.Problem)
			}
			g.Expect(entriesOf(repair.Content)).To(Equal(entriesOf([]byte(original))), name)
		}
	}
}

func TestFixKeepsCommentsAndUntouchedLines(t *testing.T) {
	kept := "# caf\xe9 “quoted”\u00a0 \r\n\t" + named("other", strings.Replace(sound, " ", "   ", 3)) + "  \n\n"
	spaced := "ia\tu2.0   nonthreadsafe default libdaplofa.so.2 dapl.2.0\t\"%s\"  \"\"   #  why"
	repair := lint.Fix([]byte(kept+fmt.Sprintf(spaced, "rxe0 1")), datconftest.Site(t, datconftest.SoftRoCE()))
	NewWithT(t).Expect(string(repair.Content)).To(Equal(kept + fmt.Sprintf(spaced, "ib0 0")))
}
