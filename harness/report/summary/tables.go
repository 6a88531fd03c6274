package summary

import (
	"cmp"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
)

// tables shares the room, starting with the shortest table so that what it
// leaves goes to the others.
func (s summary) tables(rows int) []line {
	var tables [][]line
	for _, table := range s.Tables() {
		if len(table.Rows) >= rows {
			slices.SortStableFunc(table.Rows, func(a, b *digest.Row) int { return interest(b) - interest(a) })
		}
		tables = append(tables, s.table(table))
	}
	slices.SortStableFunc(tables, func(a, b []line) int { return cmp.Compare(len(a), len(b)) })
	const smallest = 3 // a title, a row and the count of the rest
	var lines []line
	for i, table := range tables {
		share := min(rows, max(rows/(len(tables)-i), smallest))
		if clipped := s.clip(table, share); len(clipped) >= min(len(table), smallest) {
			lines, rows = append(lines, clipped...), rows-s.Screen.height(clipped)
		}
	}
	return lines
}

// interest chooses the rows of a table that does not fit: those with something
// bad, then those on which the machines differ.
func interest(row *digest.Row) int {
	var texts digest.Names
	for _, values := range row.Values {
		for _, value := range values {
			if value.Tone == report.Bad {
				return 2
			}
			texts.Add(value.Text)
		}
	}
	return min(texts.Len()-1, 1)
}

// table draws a grid if one fits across the screen. Otherwise each row lists its
// values with the machines that have them.
func (s summary) table(table *digest.Table) []line {
	rows := align(grid(table))
	tooWide := func(row string) bool { return len(indent)+utf8.RuneCountInString(row) > s.Screen.Columns }
	if len(table.Columns) > 1 && slices.ContainsFunc(rows, tooWide) {
		rows = append([]string{table.Title}, align(byValue(table))...)
	}
	lines := []line{s.brief(line{head: "TABLE  ", colour: bold, text: rows[0]})}
	for _, row := range rows[1:] {
		lines = append(lines, s.brief(line{head: indent, text: row}))
	}
	return lines
}

func grid(table *digest.Table) [][]string {
	header := []string{table.Title}
	for _, m := range table.Columns {
		header = append(header, m.Name)
	}
	cells := [][]string{header}
	for _, row := range table.Rows {
		texts := []string{row.Name}
		for _, m := range table.Columns {
			var values []string
			for _, value := range row.Values[m] {
				values = append(values, value.Text)
			}
			texts = append(texts, cmp.Or(strings.Join(values, " | "), "-"))
		}
		cells = append(cells, texts)
	}
	return cells
}

func byValue(table *digest.Table) [][]string {
	var cells [][]string
	for _, row := range table.Rows {
		var values []*digest.Value
		machines := map[string]*digest.Names{}
		for _, m := range table.Columns {
			for _, value := range row.Values[m] {
				if machines[value.Text] == nil {
					values, machines[value.Text] = append(values, value), &digest.Names{}
				}
				machines[value.Text].Add(m.Name)
			}
		}
		rank := map[report.Tone]int{report.Bad: -2, report.Good: -1}
		slices.SortStableFunc(values, func(a, b *digest.Value) int { return rank[a.Tone] - rank[b.Tone] })
		var parts []string
		for _, value := range values {
			parts = append(parts, value.Text+" on "+fewMachines(machines[value.Text]))
		}
		cells = append(cells, []string{row.Name, strings.Join(parts, "; ")})
	}
	return cells
}

func fewMachines(names *digest.Names) string {
	if names.Len() > 2 {
		return plain.Count(names.Len(), "machine")
	}
	return names.Few(2)
}

// align pads cells into columns.
func align(cells [][]string) []string {
	if len(cells) == 0 {
		return nil
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range cells {
		escaped := make([]string, len(row))
		for i, cell := range row {
			escaped[i] = plain.Line(cell)
		}
		_, _ = columns.Write([]byte(strings.Join(escaped, "\t") + "\n")) // A strings.Builder cannot fail.
	}
	_ = columns.Flush()
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}
