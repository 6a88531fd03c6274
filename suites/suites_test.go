package suites_test

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/fixtures"
	"rdmacheck/harness/event"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/testkit"
	"rdmacheck/suites"
)

// TestSpecs runs the specs under `go test` or `ginkgo`, with Ginkgo's own
// output and flags. RDMACHECK_ON and RDMACHECK_ONLY stand for --on and --only.
func TestSpecs(t *testing.T) {
	g := NewWithT(t)
	testkit.Binary(t)
	blueprint, err := fixtures.Blueprint(cmp.Or(os.Getenv("RDMACHECK_ON"), "sim:connectx5-ib"))
	g.Expect(err).NotTo(HaveOccurred())
	only := strings.Fields(cmp.Or(os.Getenv("RDMACHECK_ONLY"), "fabric.*"))
	planned := 0
	session := spec.Session{
		Blueprint: blueprint,
		Stack:     stack.Host(),
		Suites:    suites.All(),
		Options:   spec.Options{Only: only, Jobs: 2},
		Emit: func(happened event.Event) {
			if happened.Planned != nil {
				planned = len(happened.Planned)
			}
		},
	}
	g.Expect(session.Run(t.Context(), t)).To(Succeed())
	g.Expect(planned).NotTo(BeZero())
}

func TestCatalogueIsComplete(t *testing.T) {
	g := NewWithT(t)
	levels := map[string]requirement.Level{}
	for _, each := range suites.Catalogue() {
		g.Expect(levels).NotTo(HaveKey(each.ID))
		levels[each.ID] = each.Level
		g.Expect(each.ID).To(MatchRegexp(`^[a-z]+(\.[a-z0-9-]+)+$`))
		g.Expect(each.Suite()).To(BeElementOf(append(slices.Clone(suites.Names), "machine")))
		g.Expect(each.Level).To(BeElementOf(requirement.Must, requirement.Should), each.ID)
		g.Expect([]string{each.Statement, each.Source, each.Remedy}).NotTo(ContainElement(""), each.ID)
	}

	// Users' scripts and waivers rely on these.
	for level, ids := range map[requirement.Level]string{
		requirement.Must: `datconf.syntax datconf.library-exists datconf.api-version datconf.cma-params datconf.device-params
			dat.open dat.connect dat.private-data.minimum dat.private-data.round-trip dat.private-data.oversize
			mpi.starts mpi.declines mpi.uses-rdma
			fabric.subnet-manager fabric.device-access fabric.memlock fabric.gid`,
		requirement.Should: "mpi.selects mpi.quiet mpi.prompt mpi.signals",
	} {
		for id := range strings.FieldsSeq(ids) {
			g.Expect(levels).To(HaveKeyWithValue(id, level))
		}
	}
}
