package registries_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/stack"
	"rdmacheck/suites/registries"
)

func load(software stack.Stack, given *spec.UserFile) registries.Set {
	env := &spec.Env{Stack: software, Topology: *datconftest.SoftRoCE(), Options: spec.Options{DatConf: given}}
	return registries.Load(env, datconf.GenerateOptions{})
}

func TestOwnAndGenerated(t *testing.T) {
	g := NewWithT(t)
	root := datconftest.Root(t, datconftest.CMA)
	own := datconftest.Line("ia", "libgone.so", "ib0 0") + "\n" + datconftest.Line("ia", datconftest.CMA, "ib1 0")
	datconftest.Install(t, root, "/etc/dat.conf", []byte(own))

	set := load(root, nil)
	g.Expect(set.Gaps).To(BeEmpty())
	g.Expect(set.Files).To(HaveExactElements(HaveField("Name", "/etc/dat.conf"), HaveField("Name", "generated")))
	g.Expect(set.Files[0].Entries).To(ConsistOf(HaveField("Line", 2)))
	g.Expect(load(root, &spec.UserFile{Path: "mine", Content: []byte(own)}).Files).To(ConsistOf(HaveField("Name", "mine")))
}

func TestGaps(t *testing.T) {
	g := NewWithT(t)
	bare := load(stack.Stack{Root: t.TempDir()}, nil)
	g.Expect(bare.Files).To(BeEmpty())
	g.Expect(bare.Gaps).To(ConsistOf(And(HaveField("Reason", registries.NoUDAPL), HaveField("Unreadable", false))))

	root := datconftest.Root(t, datconftest.CMA)
	g.Expect(load(root, nil).Gaps).To(ConsistOf(And(HaveField("Reason", "the stack has no dat.conf"), HaveField("Unreadable", false))))
	datconftest.Install(t, root, "/etc/dat.conf", []byte{0})
	g.Expect(load(root, nil).Gaps).To(ConsistOf(HaveField("Unreadable", true)))
}
