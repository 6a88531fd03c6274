// Package waiver accepts known failures, and notices when they have been mended.
package waiver

import (
	"maps"
	"slices"
	"strings"

	"rdmacheck/harness/input"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/suggest"
	"rdmacheck/harness/yamlfile"
)

// Format is the version of the waiver file that this release reads.
const Format = 1

// MaxNodes is the most names that all the hostlists of a file may stand for.
const MaxNodes = 1_000_000

// Waiver is a failure that someone has accepted.
type Waiver struct {
	Requirement Patterns            `yaml:"requirement"`
	Subject     Patterns            `yaml:"subject"`
	Case        Patterns            `yaml:"case"`
	File        Patterns            `yaml:"file"`
	Machine     Patterns            `yaml:"machine"`
	Node        Patterns            `yaml:"node"`
	Observed    map[string]Pin      `yaml:"observed"`
	Versions    map[string]Patterns `yaml:"versions"`
	Reason      string              `yaml:"reason"`
	Bug         string              `yaml:"bug"`

	// Source is the FILE:LINE where the waiver is written.
	Source string `yaml:"-"`
	// Shared marks a waiver that is written for many runs, so that it is no
	// news when it has nothing to do in one of them.
	Shared bool `yaml:"-"`

	ids             map[string]bool // of the requirements that Requirement matches
	subjects, nodes nameSet
}

type file struct {
	Format  int      `yaml:"format"`
	Waivers []Waiver `yaml:"waivers"`
}

// Load reads a waiver file. Its waivers must be for requirements in the catalogue.
func Load(path string, catalogue []requirement.Requirement) ([]Waiver, error) {
	data, err := input.ReadFile(path, yamlfile.MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, catalogue)
}

// Parse is Load for a file that is already in memory.
func Parse(name string, data []byte, catalogue []requirement.Requirement) ([]Waiver, error) {
	var content file
	document, err := yamlfile.Parse(name, data, &content)
	switch format := document.At("format"); {
	case content.Format > Format: // It may well have keys that this release does not know.
		return nil, format.Errorf("this rdmacheck reads waivers of format %d, not %d", Format, content.Format)
	case err != nil:
		return nil, err
	case content.Format != Format:
		return nil, format.Errorf(`the file must start with "format: %d"`, Format)
	}
	return content.validate(document, catalogue)
}

func (f *file) validate(document yamlfile.Position, catalogue []requirement.Requirement) ([]Waiver, error) {
	var ids []string
	for _, each := range catalogue {
		if each.ID != requirement.MachineAvailable.ID {
			ids = append(ids, each.ID)
		}
	}
	list, nodes := document.At("waivers"), 0
	for i := range f.Waivers {
		at := list.At(i)
		f.Waivers[i].Source = at.String()
		if err := f.Waivers[i].validate(at, ids); err != nil {
			return nil, err
		}
		if nodes += len(f.Waivers[i].nodes.exact); nodes > MaxNodes {
			return nil, at.At("node").Errorf("the file's hostlists name more than %d nodes in all", MaxNodes)
		}
	}
	return f.Waivers, nil
}

func (w *Waiver) validate(at yamlfile.Position, knownIDs []string) error {
	if len(w.Requirement) == 0 {
		return at.At("requirement").Errorf("this waiver names no requirement")
	}
	if w.Reason = strings.TrimSpace(w.Reason); w.Reason == "" {
		return at.At("reason").Errorf("this waiver needs a reason: say why the failure is acceptable")
	}
	for _, pattern := range w.Requirement {
		if !slices.ContainsFunc(knownIDs, pattern.Match) {
			return unknownRequirement(at.At("requirement"), pattern, knownIDs)
		}
	}
	w.ids = map[string]bool{}
	for _, id := range knownIDs {
		if w.Requirement.Match(id) {
			w.ids[id] = true
		}
	}
	w.subjects = newNameSet(w.Subject)
	var err error
	if w.nodes, err = newNodeSet(w.Node); err != nil {
		return at.At("node").Errorf("node: %w", err)
	}
	return w.rejectEmptyKeys(at)
}

func unknownRequirement(at yamlfile.Position, pattern Pattern, knownIDs []string) error {
	if string(pattern) == requirement.MachineAvailable.ID {
		return at.Errorf("%s is only ever an error, and an error cannot be waived", pattern)
	}
	if nearest, found := suggest.Nearest(string(pattern), knownIDs); found {
		return at.Errorf("no requirement is called %.80q; did you mean %q?", pattern, nearest)
	}
	return at.Errorf("%.80q matches no requirement; `rdmacheck list requirements` shows them all", pattern)
}

// rejectEmptyKeys keeps a half-written "subject:" from waiving every subject.
func (w *Waiver) rejectEmptyKeys(at yamlfile.Position) error {
	for _, key := range []struct {
		name string
		size int
	}{
		{"subject", len(w.Subject)},
		{"case", len(w.Case)},
		{"file", len(w.File)},
		{"machine", len(w.Machine)},
		{"node", len(w.Node)},
		{"observed", len(w.Observed)},
		{"versions", len(w.Versions)},
	} {
		if position := at.At(key.name); key.size == 0 && position.Exists() {
			return position.Errorf("%s is empty; give it a value or remove it", key.name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Observed)) {
		if !w.Observed[name].set {
			return at.At("observed", name).Errorf("%s is empty; give it a value or remove it", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(w.Versions)) {
		if len(w.Versions[name]) == 0 {
			return at.At("versions", name).Errorf("%s is empty; give it a version or remove it", name)
		}
	}
	return nil
}
