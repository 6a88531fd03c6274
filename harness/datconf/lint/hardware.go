package lint

import (
	"slices"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/requirement"
)

// Usability sorts a file's entries by whether they can work on a machine.
type Usability struct {
	Usable       []string // names
	Hindered     []Hindrance
	Absent       int
	Undetermined int
	// First is the name of the first entry, and FirstUsable says whether it can work.
	First       string
	FirstUsable bool
}

// Hindrance is why an entry cannot work although its hardware is present.
type Hindrance struct {
	Name, Reason string
}

// firstEntry is what judgeFirstEntry needs, once it knows the other entries.
type firstEntry struct {
	finding   Finding
	placement datconf.Placement
	faulty    bool // it has a finding of its own that keeps it from working
}

const hasFinding = "another finding keeps it from working"

func (t *trial) judgeHardware(registered bool) {
	placement := t.placement
	faulty := !registered || slices.ContainsFunc(t.faults, func(f fault) bool {
		return f.broken.Level == requirement.Must || f.broken == &ThreadSafety
	})
	switch {
	case placement.Presence == datconf.Absent:
		t.Usability.Absent++
		t.skip(&FitsHardware, placement.Reason)
	case placement.Presence == datconf.Undetermined:
		t.Usability.Undetermined++
		t.skip(&FitsHardware, placement.Reason)
	case faulty:
		t.hinder(hasFinding)
	case placement.Works():
		t.Usability.Usable = append(t.Usability.Usable, t.Name)
		t.pass(&FitsHardware)
	case placement.Obstacle == datconf.NoObstacle:
		t.hinder(placement.Library.Problem)
	default:
		faulty = t.judgeObstacle()
	}

	if t.first == nil {
		t.first = &firstEntry{finding: t.findingAt(&FirstEntry, datconf.FieldName), placement: placement, faulty: faulty}
		t.Usability.First, t.Usability.FirstUsable = t.Name, len(t.Usability.Usable) > 0
	}
}

func (t *trial) hinder(reason string) {
	t.Usability.Hindered = append(t.Usability.Hindered, Hindrance{t.Name, reason})
	t.skip(&FitsHardware, reason)
}

// judgeObstacle blames the entry only for what is wrong on every node with this
// hardware. A port that is down is the machine's trouble, and ucm on a ConnectX
// is right wherever the port is set to InfiniBand.
func (t *trial) judgeObstacle() (blamed bool) {
	placement := t.placement
	objection := fault{broken: &FitsHardware, problem: placement.Reason, observed: t.observeParams()}
	switch {
	case placement.Obstacle == datconf.OnlyIPv6:
		objection.field, objection.effect = datconf.FieldParams, "dat_ia_open returns DAT_INVALID_ADDRESS"
		objection.corrected = t.WithNetdev(placement.Netdev)
	case placement.Obstacle == datconf.WrongLink && !datconf.MayBeInfiniBand(placement.Adapter):
		objection.field, objection.effect = datconf.FieldLibrary, "The entry may open, but it cannot connect"
	default:
		t.hinder(placement.Reason)
		return false
	}
	t.Usability.Hindered = append(t.Usability.Hindered, Hindrance{t.Name, placement.Reason})
	t.fail(objection)
	return true
}

func (l *linter) judgeFirstEntry() {
	if l.first == nil {
		return
	}
	finding, placement := l.first.finding, l.first.placement
	skip := func(reason string) { l.unfaulted.skip(&FirstEntry, finding.Name, finding.Line, reason) }
	switch {
	case l.Usability.FirstUsable:
		l.unfaulted.pass(&FirstEntry, finding.Name, finding.Line)
	case len(l.site.Hardware.Adapters) == 0:
		skip(datconf.ErrNoAdapter.Error())
	case l.first.faulty:
		skip(hasFinding)
	case placement.Presence == datconf.Undetermined:
		skip(placement.Reason)
	case placement.Presence == datconf.Present && placement.Obstacle == datconf.NoObstacle:
		skip(placement.Library.Problem)
	case placement.Presence == datconf.Present && len(l.Usability.Usable) == 0:
		// No other order of the file would do better.
		skip(placement.Reason)
	default:
		finding.Problem = "the first entry cannot work: " + placement.Reason
		finding.Effect = "A program that takes the first entry fails, and no other entry is known to work here"
		if usable := l.Usability.Usable; len(usable) > 0 {
			finding.Effect = "A program that takes the first entry fails, where " + usable[0] + " would work"
		}
		l.add(finding)
	}
}
