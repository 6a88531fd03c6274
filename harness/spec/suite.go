// Package spec turns requirements into Ginkgo specs, and their outcomes into results.
//
// A suite registers one check for each requirement and subject:
//
//	opened := spec.Observe(env, "open "+name, openEntry).Prefetch()
//	env.Check(Open, verdict.Subject{Name: name}, func(c *spec.Check) {
//		c.Expect(opened.Get(c).Code).To(Equal(dat.Success), "%s does not open", name)
//	})
package spec

import (
	"slices"

	"rdmacheck/harness/requirement"
)

// Suite is a group of requirements and the specs that check them.
type Suite struct {
	Requirements []requirement.Requirement
	// Register adds the checks for a machine that is up. It is called only if
	// one of the requirements is selected.
	Register func(env *Env) error
}

// Options is what the user asked of the suites.
type Options struct {
	Suites []string          // empty selects all
	Only   requirement.Globs // empty selects all
	// DatConf is tested in place of the stack's own file and the generated one.
	DatConf *UserFile
	// Policy is the site's policy for MPI components.
	Policy *UserFile
	// Intrusive allows probes that can misbehave on a machine that is not isolated.
	Intrusive bool
	// Jobs is how many observations are made at once.
	Jobs int
}

// UserFile travels with its content, since a worker may not see the user's files.
type UserFile struct {
	Path    string // as the user gave it
	Content []byte
}

// Selects reports whether the options ask for a requirement.
func (o Options) Selects(r requirement.Requirement) bool {
	inSuite := len(o.Suites) == 0 || slices.Contains(o.Suites, r.Suite())
	return inSuite && (len(o.Only) == 0 || o.Only.Match(r.ID))
}

// Catalogue lists the requirements of suites, and those that the harness checks itself.
func Catalogue(suites []Suite) []requirement.Requirement {
	var catalogue []requirement.Requirement
	for _, suite := range suites {
		catalogue = append(catalogue, suite.Requirements...)
	}
	return append(catalogue, KernelLog, requirement.MachineAvailable)
}
