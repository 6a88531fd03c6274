package page

import (
	"cmp"
	"maps"
	"slices"

	"rdmacheck/harness/machine"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/requirement"
)

// mostColumns is as many machines as anyone can read side by side.
const mostColumns = 64

// grid is the requirements against the machines.
type grid struct {
	Bands   []band
	Columns []*digest.Machine
	// Omitted counts the machines, the best ones, that have no column.
	Omitted int
	Rows    []gridRow
}

// band is a run of columns of one fidelity.
type band struct {
	Fidelity machine.Fidelity
	Columns  int
}

type gridRow struct {
	requirement.Requirement
	StartsSuite bool
	Cells       []gridCell
}

type gridCell struct {
	Machine *digest.Machine
	Counts  *digest.Counts
}

// Worst is the grade that colours the cell.
func (c gridCell) Worst() digest.Grade { return c.Counts.Worst() }

// WorstCount is how many results have that grade.
func (c gridCell) WorstCount() int { return c.Counts[c.Worst()] }

func newGrid(d *digest.Digest) grid {
	g := grid{Columns: chooseColumns(d.Machines)}
	g.Omitted = len(d.Machines) - len(g.Columns)
	column := map[*digest.Machine]int{}
	for i, m := range g.Columns {
		column[m] = i
		if i == 0 || m.Fidelity != g.Columns[i-1].Fidelity {
			g.Bands = append(g.Bands, band{Fidelity: m.Fidelity})
		}
		g.Bands[len(g.Bands)-1].Columns++
	}

	rows := map[string]gridRow{}
	for _, check := range d.Checks {
		i, shown := column[check.Machine]
		if !shown {
			continue
		}
		sample := check.Outcomes[0].Sample()
		if _, started := rows[sample.Requirement]; !started {
			rows[sample.Requirement] = g.newRow(d.Requirement(sample))
		}
		for _, outcome := range check.Outcomes {
			rows[sample.Requirement].Cells[i].Counts[outcome.Grade] += len(outcome.Results)
		}
	}
	for i, id := range slices.SortedFunc(maps.Keys(rows), d.CompareIDs) {
		row := rows[id]
		row.StartsSuite = i > 0 && row.Suite() != g.Rows[i-1].Suite()
		g.Rows = append(g.Rows, row)
	}
	return g
}

func (g grid) newRow(checked requirement.Requirement) gridRow {
	row := gridRow{Requirement: checked}
	for _, m := range g.Columns {
		row.Cells = append(row.Cells, gridCell{Machine: m, Counts: &digest.Counts{}})
	}
	return row
}

// chooseColumns keeps the worst machines, and puts real before emulated before simulated.
func chooseColumns(machines []*digest.Machine) []*digest.Machine {
	columns := slices.Clone(machines)
	if len(columns) > mostColumns {
		slices.SortStableFunc(columns, func(a, b *digest.Machine) int { return cmp.Compare(a.Counts.Worst(), b.Counts.Worst()) })
		columns = columns[:mostColumns]
	}
	rank := map[machine.Fidelity]int{machine.Emulated: 1, machine.Simulated: 2}
	slices.SortStableFunc(columns, func(a, b *digest.Machine) int { return rank[a.Fidelity] - rank[b.Fidelity] })
	return columns
}
