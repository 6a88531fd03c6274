// Package registries chooses the dat.conf files that a run tests, for the
// datconf and dat suites alike.
package registries

import (
	"context"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/verdict"
)

// GeneratedName stands for the generated file where a result would have a path.
const GeneratedName = "generated"

// NoUDAPL is why nothing can be opened on a stack without libdat2.
const NoUDAPL = "the stack has no uDAPL: " + datconf.RegistryLibrary + " is not in it"

// File is one dat.conf under test.
type File struct {
	Name      string // a path, or GeneratedName
	Generated bool
	Content   []byte
	// Entries are those that dat_ia_openv can reach, one for each key.
	Entries []datconf.Entry
}

// Subject names an entry of the file in a result.
func (f File) Subject(entry datconf.Entry) verdict.Subject {
	return verdict.Subject{Name: entry.Name, File: f.Name, Line: entry.Line}
}

// Install copies the file to a node, and returns the path to give libdat2 in DAT_OVERRIDE.
func (f File) Install(ctx context.Context, node machine.Node) (string, error) {
	return node.WriteScratch(ctx, "dat.conf", f.Content, 0o644)
}

// Gap is a file that a run would test, and cannot.
type Gap struct {
	Subject verdict.Subject
	Reason  string
	// Unreadable means that the file is there, so the gap is an error.
	Unreadable bool
}

// Set is what a run tests.
type Set struct {
	Site  datconf.Site
	Files []File
	Gaps  []Gap
}

// Load returns the file given by --dat-conf, or else the stack's own and the
// one generated with the options. Only the first exists on a stack without uDAPL.
func Load(env *spec.Env, options datconf.GenerateOptions) Set {
	set := Set{Site: datconf.Site{Libraries: datconf.NewLibraries(env.Stack), Hardware: &env.Topology}}
	switch given := env.Options.DatConf; {
	case given != nil:
		set.add(File{Name: given.Path, Content: given.Content})
	case !set.Site.Libraries.HasUDAPL():
		set.Gaps = []Gap{{Subject: verdict.Subject{Name: "uDAPL"}, Reason: NoUDAPL}}
	default:
		set.addOwn(env)
		set.addGenerated(options)
	}
	return set
}

// ReportGaps gives each requirement one result for each gap.
func (s Set) ReportGaps(env *spec.Env, requirements ...requirement.Requirement) {
	for _, gap := range s.Gaps {
		if !gap.Unreadable {
			env.NotApplicable(gap.Subject, gap.Reason, requirements...)
			continue
		}
		for _, each := range requirements {
			env.Check(each, gap.Subject, func(c *spec.Check) { c.Errorf("%s", gap.Reason) })
		}
	}
}

func (s *Set) addOwn(env *spec.Env) {
	path, found := env.Stack.DatConf()
	if !found {
		s.addGap("", "the stack has no dat.conf", false)
		return
	}
	content, err := datconf.ReadFile(env.Stack.HostPath(path))
	if err != nil {
		s.addGap(path, err.Error(), true)
		return
	}
	s.add(File{Name: path, Content: content})
}

func (s *Set) addGenerated(options datconf.GenerateOptions) {
	content, err := s.Site.Generate(options)
	if err != nil {
		s.addGap(GeneratedName, "there is nothing to generate: "+err.Error(), false)
		return
	}
	s.add(File{Name: GeneratedName, Generated: true, Content: content})
}

func (s *Set) add(file File) {
	file.Entries = datconf.Parse(file.Content).Reachable(s.Site.Libraries)
	s.Files = append(s.Files, file)
}

func (s *Set) addGap(file, reason string, unreadable bool) {
	s.Gaps = append(s.Gaps, Gap{Subject: verdict.Subject{Name: "dat.conf", File: file}, Reason: reason, Unreadable: unreadable})
}
