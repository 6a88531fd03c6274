package digest

import (
	"slices"
	"strings"

	"rdmacheck/harness/report"
)

// Table is one of the tables that suites draw up, such as the MPI matrix.
type Table struct {
	Title   string
	Columns []*Machine
	Rows    []*Row
}

// Row has, for each machine, its values: several if the nodes of a fleet differ.
type Row struct {
	Name   string
	Values map[*Machine][]*Value
}

// Value is the content of a cell, with the nodes that have it.
type Value struct {
	Text  string
	Tone  report.Tone
	Nodes []string
}

// Tables arranges the report's cells, with the rows in the order of their names.
func (d *Digest) Tables() []*Table {
	machines := map[string]*Machine{}
	for _, m := range d.Machines {
		machines[m.Name] = m
	}
	var tables []*Table
	byTitle, rows := map[string]*Table{}, map[[2]string]*Row{}
	for _, cell := range d.Report.Cells {
		table := byTitle[cell.Table]
		if table == nil {
			table = &Table{Title: cell.Table}
			byTitle[cell.Table], tables = table, append(tables, table)
		}
		row := rows[[2]string{cell.Table, cell.Row}]
		if row == nil {
			row = &Row{Name: cell.Row, Values: map[*Machine][]*Value{}}
			rows[[2]string{cell.Table, cell.Row}], table.Rows = row, append(table.Rows, row)
		}
		row.add(machines[cell.Machine], cell)
	}
	for _, table := range tables {
		slices.SortFunc(table.Rows, func(a, b *Row) int { return strings.Compare(a.Name, b.Name) })
		for _, m := range d.Machines {
			if slices.ContainsFunc(table.Rows, func(row *Row) bool { return row.Values[m] != nil }) {
				table.Columns = append(table.Columns, m)
			}
		}
	}
	return tables
}

// maxValues bounds a cell in which every node has a value of its own.
const maxValues = 20

func (r *Row) add(m *Machine, cell report.Cell) {
	values := r.Values[m]
	i := slices.IndexFunc(values, func(v *Value) bool { return v.Text == cell.Value })
	switch {
	case i >= 0:
	case len(values) < maxValues:
		i, values = len(values), append(values, &Value{Text: cell.Value, Tone: cell.Tone})
	case len(values) == maxValues:
		i, values = maxValues, append(values, &Value{Text: "other values"})
	default:
		i = maxValues
	}
	if cell.Node != "" {
		values[i].Nodes = append(values[i].Nodes, cell.Node)
	}
	r.Values[m] = values
}
