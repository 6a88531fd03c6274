package datconf_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	kit "rdmacheck/harness/datconf/datconftest"
)

// FuzzParse checks that whatever registers is written back as the same entry.
// Package lint compares the parser with the real libdat2.
func FuzzParse(f *testing.F) {
	f.Add([]byte(kit.Line("ia", kit.CMA, "ib0 0")))
	f.Add([]byte(`"a \"b\\" u.7 threadsafety defaults x" d.1.2 "#" "\"` + "\n\"\n"))
	f.Add([]byte(`a\ u2.0 threadsafe default "" "a b.1.2" x y # c`))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, entry := range datconf.Parse(content).Entries {
			entry.Line = 1
			NewWithT(t).Expect(datconf.Parse([]byte(entry.String())).Entries).To(ConsistOf(entry))
		}
	})
}
