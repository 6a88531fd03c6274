// Package page writes index.html: one file that needs no server and no network.
//
// The verdict, the problems and the grids are plain HTML, so they show where
// scripts are blocked. A script draws the list of results from embedded JSON, a
// screenful at a time, which keeps the page quick for a large fleet.
package page

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"sync"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/digest"
	"rdmacheck/harness/report/plain"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"text":   func(text any) string { return plain.Line(fmt.Sprint(text)) },
		"look":   func(grade digest.Grade) look { return looks[grade] },
		"nodes":  digest.FoldNodes,
		"reason": digest.WaiverReason,
		"count":  plain.Count,
	}).Parse(markup))
})

// look is how a grade appears. The mark tells grades apart without colour.
type look struct {
	Class string `json:"class"`
	Mark  string `json:"mark"`
	Name  string `json:"name"`
}

var looks = [...]look{
	digest.Failed:         {"fail", "✕", "fail"},
	digest.UnexpectedPass: {"xpass", "↑", "unexpected pass"},
	digest.Errored:        {"error", "?", "error"},
	digest.Warned:         {"warn", "!", "warning"},
	digest.KnownFail:      {"known", "~", "known failure"},
	digest.Passed:         {"pass", "✓", "pass"},
	digest.NotApplicable:  {"na", "–", "not applicable"},
}

// How many findings are spelt out at the top. The list of results has them all.
const (
	mostFindings = 8
	mostKnown    = 200
)

type view struct {
	*digest.Digest
	Policy string
	Style  template.CSS
	Script template.JS

	Shares       []share
	Problems     []*digest.Finding
	MoreProblems int
	Known        []*digest.Finding
	Fleets       []digest.Fleet
	// Columns are the machines that the grids show, and Omitted counts the rest.
	Columns []*digest.Machine
	Omitted int
	Grids   []*grid
	Tables  []*digest.Table
	Data    data
}

// share is a grade's part of the bar under the verdict.
type share struct {
	Grade   digest.Grade
	Results int
}

// Write writes the page.
func Write(w io.Writer, d *digest.Digest, evidence report.Evidence) error {
	scriptHash := sha256.Sum256([]byte(script))
	v := view{
		Digest: d,
		// Should any text ever be taken for markup, it can neither run nor fetch.
		Policy:  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-" + base64.StdEncoding.EncodeToString(scriptHash[:]) + "'",
		Style:   template.CSS(style),
		Script:  template.JS(script),
		Fleets:  d.Fleets(),
		Columns: chooseColumns(d.Machines),
		Tables:  d.Tables(),
		Data:    newData(d, evidence),
	}
	v.Grids, v.Omitted = newGrids(d, v.Columns), len(d.Machines)-len(v.Columns)
	for grade, results := range d.Counts {
		if results > 0 {
			v.Shares = append(v.Shares, share{digest.Grade(grade), results})
		}
	}
	v.Known = digest.Foremost(d.KnownFailures(), mostKnown)
	findings := d.Findings()
	v.Problems = digest.Foremost(findings, mostFindings)
	v.MoreProblems = len(findings) - len(v.Problems)
	for _, table := range v.Tables {
		table.Columns = table.Columns[:min(len(table.Columns), mostColumns)]
	}
	return layout().Execute(w, v)
}
