package lint

import (
	"fmt"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/verdict"
)

func (t *trial) judgeName() {
	provider := t.placement.Provider
	if provider == nil || provider.Params != datconf.AdapterParams || t.placement.Mistake != nil {
		return
	}
	params := datconf.ParseParams(t.Params)
	announced, found := datconf.PortInName(t.Name, params.Device)
	switch {
	case !found:
	case announced == params.Port:
		t.pass(&NameMatchesPort)
	default:
		t.fail(fault{
			broken:    &NameMatchesPort,
			field:     datconf.FieldParams,
			problem:   fmt.Sprintf("the name says port %d, and the parameters say port %d", announced, params.Port),
			effect:    fmt.Sprintf("A program that asks for this name gets port %d", params.Port),
			corrected: t.WithParams(params.Device, announced),
			observed:  verdict.Observed{"named_port": announced, "port": params.Port},
		})
	}
}

// judgeUniqueness follows libdat2, which tries the entries of one key in turn
// and keeps to the first whose library loads.
func (t *trial) judgeUniqueness() {
	winner, taken := t.winners[t.Key]
	switch {
	case !taken:
		if t.placement.Library.Loads() || !t.site.Libraries.HasUDAPL() {
			t.winners[t.Key] = winningEntry{line: t.Line, library: t.Library, params: t.Params}
		}
		t.pass(&NotShadowed)
		t.pass(&NotRepeated)
	case winner.params == t.Params && t.usesProviderOf(winner.library):
		t.pass(&NotShadowed)
		t.fail(fault{
			broken:  &NotRepeated,
			field:   datconf.FieldName,
			problem: fmt.Sprintf("the entry is a duplicate of the one on line %d", winner.line),
			effect:  "libdat2 uses the earlier one",
		})
	default:
		t.fail(fault{
			broken:  &NotShadowed,
			field:   datconf.FieldName,
			problem: fmt.Sprintf("the name is a duplicate: the entry on line %d shadows this one", winner.line),
			effect:  fmt.Sprintf("A program that asks for it gets %s with %s", excerpt(winner.library), datconf.Quote(excerpt(winner.params))),
		})
	}
}

// winningEntry is the entry that a key opens.
type winningEntry struct {
	line            int
	library, params string
}

func (t *trial) usesProviderOf(library string) bool {
	return library == t.Library || t.placement.Provider != nil && t.placement.Provider == datconf.ProviderOf(library)
}
