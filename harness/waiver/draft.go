package waiver

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"rdmacheck/harness/hostlist"
	"rdmacheck/harness/report"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// Draft writes a waiver file that covers the report's unwaived failures and
// nothing else. With an empty reason it does not load until each has been given one.
func Draft(w io.Writer, r *report.Report, reason string) error {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	reasons := map[string]*yaml.Node{}
	for _, each := range faultsOf(r) {
		for _, where := range each.extents() {
			drafted := each.draft(where)
			set(drafted, "reason", shareReason(reasons, each.sample.Requirement, reason))
			list.Content = append(list.Content, drafted)
		}
	}
	document := &yaml.Node{Kind: yaml.MappingNode}
	set(document, "format", &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(Format)})
	set(document, "waivers", list)

	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	if err := encoder.Encode(document); err != nil {
		return err
	}
	return encoder.Close()
}

// fault is the failures of one requirement that look the same.
type fault struct {
	sample   *verdict.Result
	places   []report.Place
	subjects map[report.Place][]string
}

func faultsOf(r *report.Report) []*fault {
	type key struct{ requirement, variant, file, observed string }
	var faults []*fault
	byKey := map[key]*fault{}
	for i := range r.Results {
		result := &r.Results[i]
		if result.Status != verdict.Fail {
			continue
		}
		k := key{result.Requirement, result.Case, result.File, report.ValueText(result.Observed)}
		if byKey[k] == nil {
			byKey[k] = &fault{sample: result, subjects: map[report.Place][]string{}}
			faults = append(faults, byKey[k])
		}
		f, place := byKey[k], report.PlaceOf(result)
		if f.subjects[place] == nil {
			f.places = append(f.places, place)
		}
		f.subjects[place] = append(f.subjects[place], result.Name)
	}
	slices.SortStableFunc(faults, func(a, b *fault) int { return strings.Compare(a.sample.Requirement, b.sample.Requirement) })
	return faults
}

// extent is some machines, or some nodes, on all of which the same subjects
// fail. A waiver that listed any other pair would call its pass unexpected.
type extent struct{ subjects, machines, nodes []string }

func (f *fault) extents() []*extent {
	type key struct {
		subjects string
		inFleet  bool
	}
	var extents []*extent
	byKey := map[key]*extent{}
	for _, place := range f.places {
		subjects := slices.Compact(slices.Sorted(slices.Values(f.subjects[place])))
		k := key{strings.Join(subjects, "\x00"), place.Node != ""}
		if byKey[k] == nil {
			byKey[k] = &extent{subjects: subjects}
			extents = append(extents, byKey[k])
		}
		if k.inFleet {
			byKey[k].nodes = append(byKey[k].nodes, place.Node)
		} else {
			byKey[k].machines = append(byKey[k].machines, place.Machine)
		}
	}
	return extents
}

func (f *fault) draft(where *extent) *yaml.Node {
	result := f.sample
	drafted := &yaml.Node{Kind: yaml.MappingNode, HeadComment: plain.Shorten(plain.Line(string(result.Level)+": "+result.Message), 200)}
	set(drafted, "requirement", literals(result.Requirement))
	set(drafted, "subject", literals(where.subjects...))
	if result.Case != "" {
		set(drafted, "case", literals(result.Case))
	}
	if result.File != "" {
		set(drafted, "file", literals(result.File))
	}
	if len(where.nodes) > 0 {
		set(drafted, "node", text(hostlist.Fold(where.nodes)))
	} else {
		set(drafted, "machine", literals(where.machines...))
	}
	if pins := pinsFor(result.Observed); len(pins.Content) > 0 {
		set(drafted, "observed", pins)
	}
	return drafted
}

// shareReason makes the later waivers of a requirement refer to the reason of
// the first, so that it is typed once.
func shareReason(firsts map[string]*yaml.Node, id, reason string) *yaml.Node {
	first := firsts[id]
	if first == nil {
		firsts[id] = text(reason)
		if reason == "" {
			firsts[id].LineComment = "say why this failure is acceptable"
		}
		return firsts[id]
	}
	first.Anchor = cmp.Or(first.Anchor, "reason-"+strconv.Itoa(len(firsts)))
	return &yaml.Node{Kind: yaml.AliasNode, Value: first.Anchor, Alias: first}
}

func pinsFor(observed verdict.Observed) *yaml.Node {
	pins := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(observed)) {
		switch value := observed[name].(type) {
		case nil:
		case float64, bool:
			set(pins, name, &yaml.Node{Kind: yaml.ScalarNode, Value: report.ValueText(value)})
		default:
			set(pins, name, literals(report.ValueText(value)))
		}
	}
	return pins
}

func set(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, text(key), value)
}

// text is quoted wherever YAML would take it for something else.
func text(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value}
	if plain.Line(value) != value || value == "<<" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

func literals(values ...string) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, value := range values {
		list.Content = append(list.Content, text(string(Literal(value))))
	}
	if len(values) == 1 {
		return list.Content[0]
	}
	return list
}
