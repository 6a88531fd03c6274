package summary

import (
	"fmt"
	"slices"
	"sort"
	"strings"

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

// problems gives up the rerun commands first, then the findings that repeat a
// requirement, then the remedies. Naming every requirement matters most.
func (s summary) problems(rows int) []line {
	findings := s.findings
	if len(findings) == 0 {
		return nil
	}
	fits := func(lines []line) bool { return s.Screen.height(lines) <= rows }
	if len(findings) <= rows {
		for _, reruns := range []bool{true, false} {
			if lines := s.describe(findings, reruns); fits(lines) {
				return lines
			}
		}
	}

	leaders := slices.CompactFunc(slices.Clone(findings), (*digest.Finding).Resembles)
	// layout spells out some findings, gives others a row each, and counts the rest.
	layout := func(spelt, listed []*digest.Finding) []line {
		lines := s.describe(spelt, false)
		for _, finding := range listed {
			lines = append(lines, s.oneRow(finding))
		}
		return append(lines, s.tally(findings, slices.Concat(spelt, listed))...)
	}
	// most finds the largest layout from least to limit that fits, or the least.
	most := func(least, limit int, lay func(n int) []line) []line {
		return lay(least + sort.Search(min(limit, rows)-least, func(n int) bool { return !fits(lay(least + n + 1)) }))
	}
	switch {
	case fits(layout(leaders, nil)):
		return most(len(leaders), len(findings), func(n int) []line { return layout(digest.Foremost(findings, n), nil) })
	case fits(layout(leaders[:1], leaders[1:])):
		return most(1, len(leaders), func(n int) []line { return layout(leaders[:n], leaders[n:]) })
	default:
		return most(1, len(leaders), func(n int) []line { return layout(leaders[:1], leaders[1:n]) })
	}
}

func (s summary) oneRow(finding *digest.Finding) line {
	result := finding.Sample
	subject := result.Name
	if len(s.Machines) > 1 || result.Node != "" {
		subject += " on " + finding.FirstPlace()
	}
	return s.brief(tagged(finding.Grade, "%s  %s: %s", result.Requirement, strings.TrimSpace(subject), result.Message))
}

// tally counts the findings that are not shown.
func (s summary) tally(findings, shown []*digest.Finding) []line {
	var named, unnamed digest.Names
	for _, finding := range shown {
		named.Add(finding.Sample.Requirement)
	}
	var hidden digest.Counts
	for _, finding := range findings {
		if slices.Contains(shown, finding) {
			continue
		}
		hidden[finding.Grade] += finding.Results
		if !slices.Contains(named.All(), finding.Sample.Requirement) {
			unnamed.Add(finding.Sample.Requirement)
		}
	}
	text := "--verbose shows every remedy"
	if hidden.Total() > 0 {
		text = "--verbose shows the rest: " + hidden.String()
	}
	if unnamed.Len() > 0 {
		text += ", in " + unnamed.Few(3)
	}
	return []line{s.brief(line{head: "...    ", colour: bold, text: text})}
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
