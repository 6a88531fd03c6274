package diff

import (
	"cmp"
	"fmt"
	"strings"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
	"rdmacheck/harness/verdict"
)

// section is the changes of one kind, with the equal ones folded together.
type section struct {
	kind    Kind
	results int
	items   []*item
}

type item struct {
	itemKey
	subjects, machines, nodes digest.Names
}

type itemKey struct {
	worse                      bool
	requirement, what, message string
}

func (s *section) title() string {
	titles := map[Kind]string{
		NewFailure:     "New failures",
		NoLongerTested: "No longer tested",
		Changed:        "Changed observations",
		Mended:         "Mended",
		NewlyTested:    "Newly tested",
	}
	return fmt.Sprintf("%s (%d)", titles[s.kind], s.results)
}

func (i *item) where() string {
	places := i.machines.Few(4)
	if i.nodes.Len() > 0 {
		places = strings.TrimPrefix(places+", "+digest.FoldNodes(i.nodes.All()), ", ")
	}
	return strings.TrimSpace(i.subjects.Few(6) + " on " + places)
}

func (d *Diff) outline() []*section {
	var sections []*section
	var items map[itemKey]*item
	for i := range d.Changes {
		change := &d.Changes[i]
		if len(sections) == 0 || sections[len(sections)-1].kind != change.Kind {
			sections, items = append(sections, &section{kind: change.Kind}), map[itemKey]*item{}
		}
		current, result := sections[len(sections)-1], change.latest()
		current.results++
		key := itemKey{change.Worse, result.Requirement, change.describe(), change.message()}
		if items[key] == nil {
			items[key] = &item{itemKey: key}
			current.items = append(current.items, items[key])
		}
		items[key].subjects.Add(digest.SubjectLabel(verdict.Subject{Name: result.Name, Case: result.Case}))
		if result.Node == "" {
			items[key].machines.Add(result.Machine)
		}
		items[key].nodes.Add(result.Node)
	}
	return sections
}

// describe gives, for instance, "pass -> fail; provider scm; advertised 68 -> 60 (shrank)".
func (c *Change) describe() string {
	var parts []string
	if c.Kind != Changed {
		parts = append(parts, statusText(c.Old)+" -> "+statusText(c.New))
	}
	for _, name := range verdict.Identifying {
		value, observed := c.latest().Observed[name]
		if observed && len(c.Observed) > 0 && report.ValueText(c.Old.Observed[name]) == report.ValueText(value) {
			parts = append(parts, name+" "+report.ValueText(value))
		}
	}
	for _, value := range c.Observed {
		part := fmt.Sprintf("%s %s -> %s", value.Name, valueText(value.Old), valueText(value.New))
		if value.Shrank {
			part += " (shrank)"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

// message explains a failure, or why something is no longer tested.
func (c *Change) message() string {
	if c.New != nil && (c.Kind == NewFailure || c.Kind == NoLongerTested) {
		return c.New.Message
	}
	return ""
}

func statusText(result *verdict.Result) string {
	switch {
	case result == nil:
		return "absent"
	case digest.GradeOf(result) == digest.Warned:
		return "fail (SHOULD)"
	default:
		return string(result.Status)
	}
}

func valueText(value any) string {
	if value == nil {
		return "none"
	}
	return cmp.Or(plain.Shorten(report.ValueText(value), 200), `""`)
}

// verdict is the conclusion in a word or two, and a sentence that supports it.
func (d *Diff) verdict() (word, sentence string) {
	worse := 0
	for i := range d.Changes {
		if d.Changes[i].Worse {
			worse++
		}
	}
	figures := fmt.Sprintf("%s, %d for the worse; %s judged in both reports.", plain.Count(len(d.Changes), "change"), worse, plain.Count(d.Compared, "result"))
	switch {
	case d.Worse:
		return "WORSE", figures
	case d.Incomplete != "":
		return "CANNOT TELL", d.Incomplete + ". " + figures
	default:
		return "NO WORSE", figures
	}
}

func (v VersionChange) label() string {
	if len(v.Nodes) == 0 {
		return v.Package
	}
	return v.Package + " on " + digest.FoldNodes(v.Nodes)
}
