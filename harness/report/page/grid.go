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

// foldedFrom is the number of rows from which a grid with no problem starts closed.
const foldedFrom = 20

// grid is one suite's requirements against the machines that ran them.
type grid struct {
	Suite   string
	Counts  digest.Counts
	Bands   []band
	Columns []*digest.Machine
	Rows    []gridRow
}

// Open reports whether the grid shows without being asked for.
func (g *grid) Open() bool { return g.Counts.Worst().IsProblem() || len(g.Rows) < foldedFrom }

// band is a run of columns of one fidelity.
type band struct {
	Fidelity machine.Fidelity
	Columns  int
}

type gridRow struct {
	requirement.Requirement
	Cells []gridCell
}

type gridCell struct {
	Machine *digest.Machine
	Counts  *digest.Counts
}

// Worst is the grade that colours the cell.
func (c gridCell) Worst() digest.Grade { return c.Counts.Worst() }

// WorstCount is how many results have that grade.
func (c gridCell) WorstCount() int { return c.Counts[c.Worst()] }

func newGrids(d *digest.Digest, machines []*digest.Machine) []*grid {
	checks := map[string][]*digest.Check{}
	for _, check := range d.Checks {
		if slices.Contains(machines, check.Machine) {
			suite := d.Requirement(check.Outcomes[0].Sample()).Suite()
			checks[suite] = append(checks[suite], check)
		}
	}
	var grids []*grid
	for _, suite := range slices.Sorted(maps.Keys(checks)) {
		g := &grid{Suite: suite}
		g.setColumns(machines, checks[suite])
		g.setRows(d, checks[suite])
		grids = append(grids, g)
	}
	slices.SortFunc(grids, func(a, b *grid) int { return d.CompareIDs(a.Rows[0].ID, b.Rows[0].ID) })
	return grids
}

func (g *grid) setColumns(machines []*digest.Machine, checks []*digest.Check) {
	for _, m := range machines {
		if !slices.ContainsFunc(checks, func(check *digest.Check) bool { return check.Machine == m }) {
			continue
		}
		if len(g.Bands) == 0 || g.Bands[len(g.Bands)-1].Fidelity != m.Fidelity {
			g.Bands = append(g.Bands, band{Fidelity: m.Fidelity})
		}
		g.Bands[len(g.Bands)-1].Columns++
		g.Columns = append(g.Columns, m)
	}
}

func (g *grid) setRows(d *digest.Digest, checks []*digest.Check) {
	rows := map[string]gridRow{}
	for _, check := range checks {
		sample := check.Outcomes[0].Sample()
		if _, started := rows[sample.Requirement]; !started {
			rows[sample.Requirement] = g.newRow(d.Requirement(sample))
		}
		cell := rows[sample.Requirement].Cells[slices.Index(g.Columns, check.Machine)]
		for _, outcome := range check.Outcomes {
			cell.Counts[outcome.Grade] += len(outcome.Results)
			g.Counts[outcome.Grade] += len(outcome.Results)
		}
	}
	for _, id := range slices.SortedFunc(maps.Keys(rows), d.CompareIDs) {
		g.Rows = append(g.Rows, rows[id])
	}
}

func (g *grid) newRow(checked requirement.Requirement) gridRow {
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
