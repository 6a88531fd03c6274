package waiver

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"rdmacheck/harness/report"
	"rdmacheck/harness/verdict"
)

// Pin is the value that an observation must have for a waiver to cover it.
type Pin struct {
	pattern Pattern
	set     bool
}

// UnmarshalYAML keeps a single value as it was typed, so that 1.10 is not 1.1.
// True and TRUE are true. A list or a mapping must be equal as a whole.
func (p *Pin) UnmarshalYAML(node *yaml.Node) error {
	*p = Pin{pattern: Pattern(node.Value), set: true}
	if node.Kind == yaml.ScalarNode && node.ShortTag() != "!!bool" {
		return nil
	}
	var value any
	if node.Decode(&value) != nil {
		return errors.New("must be a value as report.json has it")
	}
	p.pattern = Literal(report.ValueText(value))
	return nil
}

func (p Pin) holds(name string, observed verdict.Observed) bool {
	value, present := observed[name]
	return present && p.pattern.Match(report.ValueText(value))
}

// identifies reports whether the identifying pins hold.
func (w *Waiver) identifies(observed verdict.Observed) bool {
	for _, name := range verdict.Identifying {
		if pin, pinned := w.Observed[name]; pinned && !pin.holds(name, observed) {
			return false
		}
	}
	return true
}

// brokenPin describes the first pin that does not hold, or returns "".
func (w *Waiver) brokenPin(observed verdict.Observed) string {
	for _, name := range slices.Sorted(maps.Keys(w.Observed)) {
		pin := w.Observed[name]
		if pin.holds(name, observed) {
			continue
		}
		if value, present := observed[name]; present {
			return fmt.Sprintf("it is for %s %s, not %s", name, pin.pattern, report.ValueText(value))
		}
		return fmt.Sprintf("it is for %s %s, which was not observed", name, pin.pattern)
	}
	return ""
}

// knownOnlyBySymptom reports whether the waiver says how the failure looks but
// not where it is. A pass then tells nothing: its subject may never have failed.
func (w *Waiver) knownOnlyBySymptom() bool {
	identified := slices.ContainsFunc(verdict.Identifying, func(name string) bool { return w.Observed[name].set })
	located := len(w.Subject)+len(w.Case)+len(w.File)+len(w.Machine)+len(w.Node) > 0
	return len(w.Observed) > 0 && !identified && !located
}
