package dat

import (
	"fmt"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/report"
	"rdmacheck/harness/spec"
)

// versionTable tells which DAT versions, providers and transports work together.
const versionTable = "DAT versions"

// progress is how far a provider got.
type progress struct {
	text string
	tone report.Tone
}

var (
	declines       = progress{"declines to open", ""}
	failsToOpen    = progress{"does not open", report.Bad}
	opensOnly      = progress{"opens", ""}
	failsToConnect = progress{"opens, does not connect", report.Bad}
	connects       = progress{"opens, connects", report.Good}
)

// carrying is the outcome of sending every size of private data up to the advertised one.
func carrying(advertised int, intact bool) progress {
	if !intact {
		return progress{fmt.Sprintf("advertises %d bytes, round trips damaged", advertised), report.Bad}
	}
	return progress{fmt.Sprintf("advertises %d bytes, round trips intact", advertised), ""}
}

// tabulate adds a cell, unless another entry has added the same.
func (s *survey) tabulate(c *spec.Check, line datconf.Entry, placement datconf.Placement, got progress) {
	row := fmt.Sprintf("DAT %v, %s", line.API, providerName(line))
	if placement.Port.Transport != "" {
		row += ", " + datconf.LinkName(placement.Port.Transport)
	}
	if cell := [2]string{row, got.text}; !s.tabulated[cell] {
		s.tabulated[cell] = true
		c.Tabulate(versionTable, row, got.text, got.tone)
	}
}
