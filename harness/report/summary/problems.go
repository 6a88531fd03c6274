package summary

import (
	"fmt"
	"slices"
	"sort"

	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
)

// longestText keeps one library's outpouring from filling the screen.
const longestText = 600

func tag(grade digest.Grade) line {
	return map[digest.Grade]line{
		digest.Failed:         {head: "FAIL   ", colour: red},
		digest.UnexpectedPass: {head: "XPASS  ", colour: red},
		digest.Errored:        {head: "ERROR  ", colour: magenta},
		digest.Warned:         {head: "WARN   ", colour: yellow},
		digest.KnownFail:      {head: "KNOWN  ", colour: bold},
		digest.Passed:         {head: "PASS   ", colour: green},
		digest.NotApplicable:  {head: "N/A    ", colour: bold},
	}[grade]
}

func tagged(grade digest.Grade, format string, args ...any) line {
	l := tag(grade)
	l.text = fmt.Sprintf(format, args...)
	return l
}

// problems gives up the rerun commands before it gives up any finding.
func (s summary) problems(rows int) []line {
	findings := s.Findings()
	if len(findings) <= rows {
		for _, reruns := range []bool{true, false} {
			if lines := s.describe(findings, reruns); s.Screen.height(lines) <= rows {
				return lines
			}
		}
	}
	return s.someProblems(findings, rows)
}

// someProblems shows as many findings as fit, and counts the rest.
func (s summary) someProblems(findings []*digest.Finding, rows int) []line {
	const tallyRows = 2
	tooMany := func(n int) bool {
		return s.Screen.height(s.describe(digest.Foremost(findings, n+1), false)) > rows-tallyRows
	}
	shown := digest.Foremost(findings, max(1, sort.Search(min(len(findings), rows), tooMany)))
	lines := s.describe(shown, false)

	var requirements digest.Names
	var hidden digest.Counts
	for _, finding := range findings {
		if !slices.Contains(shown, finding) {
			requirements.Add(finding.Sample.Requirement)
			hidden[finding.Grade] += finding.Results
		}
	}
	if hidden.Total() == 0 {
		return lines
	}
	tally := tagged(hidden.Worst(), "... and %s more (--verbose shows all): %s", &hidden, requirements.Few(8))
	tally.most = tallyRows*(s.Screen.Columns-len(indent)) - 20
	return append(lines, tally)
}

// describe prints a remedy or a rerun command once for the findings in a row that share it.
func (s summary) describe(findings []*digest.Finding, reruns bool) []line {
	most := longestText
	if s.Verbose {
		most = 0
	}
	var lines []line
	for i, finding := range findings {
		result := finding.Sample
		heading := tagged(finding.Grade, "%s  %s", result.Requirement, finding.Where())
		heading.most = most
		lines = append(lines, heading)
		if result.Message != "" {
			lines = append(lines, line{head: indent, text: result.Message, most: most})
		}
		last := i+1 == len(findings) || findings[i+1].Sample.Requirement != result.Requirement
		if result.Remedy != "" && (last || findings[i+1].Sample.Remedy != result.Remedy) {
			lines = append(lines, line{head: indent + "fix:   ", colour: bold, text: result.Remedy, most: most})
		}
		if reruns && result.Rerun != "" && last {
			lines = append(lines, line{head: indent + "rerun: ", colour: faint, text: result.Rerun, whole: true})
		}
	}
	return lines
}

func (s summary) unmet(rows int) []line {
	type key struct{ pattern, reason string }
	var order []key
	machines := map[key]*digest.Names{}
	for _, unmet := range s.Report.Unmet {
		k := key{unmet.Pattern, unmet.Reason}
		if machines[k] == nil {
			order, machines[k] = append(order, k), &digest.Names{}
		}
		machines[k].Add(unmet.Machine)
	}
	var lines []line
	for _, k := range order {
		text := fmt.Sprintf("--require %s is not met on %s: %s", k.pattern, machines[k].Few(3), k.reason)
		lines = append(lines, line{head: "UNMET  ", colour: magenta, text: plain.Shorten(text, 2*s.Screen.Columns)})
	}
	return s.clip(lines, rows)
}
