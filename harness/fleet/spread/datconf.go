package spread

import (
	"fmt"
	"slices"
	"strings"

	"rdmacheck/harness/fleet/facts"
	"rdmacheck/harness/report"
)

// OneDatConf says whether one dat.conf would serve every node that has uDAPL
// and an adapter for it, or returns "" if fewer than two have. It would if some
// entry suits them all, since a job gives all its ranks one name to open.
func OneDatConf(nodes []report.Node, fold func(nodes []string) string) string {
	needs := fact(facts.DatConfNeeded).values(nodes)
	equipped := 0
	for _, need := range needs {
		equipped += len(need.nodes)
	}
	if equipped < 2 {
		return ""
	}
	whom := "every node"
	if equipped < len(nodes) {
		whom = fmt.Sprintf("all %d nodes that can use uDAPL", equipped)
	}
	if len(needs) == 1 {
		return "One dat.conf would serve " + whom + ": `rdmacheck datconf generate` on any of them prints it."
	}

	common := items(needs[0].text)
	for _, need := range needs[1:] {
		suited := items(need.text)
		common = slices.DeleteFunc(common, func(entry string) bool { return !slices.Contains(suited, entry) })
		if len(common) == 0 {
			return fmt.Sprintf("No one dat.conf would serve %s: no entry suits them all. %s can use %s, but %s can use %s.",
				whom, fold(needs[0].nodes), few(items(needs[0].text)), fold(need.nodes), few(suited))
		}
	}
	return fmt.Sprintf("One dat.conf would serve %s, if jobs keep to %s. Their other entries differ.", whom, few(common))
}

func few(entries []string) string {
	const most = 2
	if len(entries) <= most {
		return strings.Join(entries, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(entries[:most], ", "), len(entries)-most)
}
