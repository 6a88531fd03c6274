package summary

import (
	"fmt"
	"strings"

	"rdmacheck/harness/fleet/spread"
	"rdmacheck/harness/report/digest"
)

// fleets names the odd ones out, and how they differ.
func (s summary) fleets(rows int) []line {
	var headings, oddities []line
	for _, fleet := range s.Fleets() {
		headings = append(headings, s.brief(line{head: "FLEET  ", colour: bold, text: fleet.Headline}))
		if fleet.DatConf != "" {
			headings = append(headings, line{head: indent, text: fleet.DatConf})
		}
		for _, oddity := range fleet.Oddities {
			oddities = append(oddities, line{head: "ODD    ", colour: yellow, text: s.describeOddity(oddity)})
		}
		if fleet.MoreOddities > 0 {
			oddities = append(oddities, line{head: indent, text: fmt.Sprintf("... and %d more in report.json", fleet.MoreOddities)})
		}
	}
	return append(headings, s.clip(oddities, rows-s.Screen.height(headings))...)
}

func (s summary) describeOddity(oddity spread.Oddity) string {
	const most = 3
	var texts []string
	for i, difference := range oddity.Differences {
		if i == most && !s.Verbose {
			texts = append(texts, fmt.Sprintf("and %d more", len(oddity.Differences)-most))
			break
		}
		texts = append(texts, difference.String())
	}
	return digest.FoldNodes(oddity.Nodes) + "  " + strings.Join(texts, "; ")
}
