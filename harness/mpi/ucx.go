package mpi

import (
	"regexp"
	"strings"
	"sync"
)

const (
	ucxTransports = "UCX_TLS"
	ucxLogging    = "UCX_LOG_LEVEL=info"
	// ucxPatience leaves it to rdmacheck to call a hang. UCX goes by the wall clock, which load can run down.
	ucxPatience = "UCX_UD_TIMEOUT=30m"
)

// forceUCX leaves UCX only its verbs transports.
func forceUCX(through *Match) []string {
	settings := []string{ucxTransports + "=rc,ud"}
	if through == nil {
		return settings
	}
	settings = append(settings, "UCX_NET_DEVICES="+through.Port.String())
	if through.Port.Adapter.Family == "rxe" {
		// UD would drop every packet: this check reads the packet type from where only Mellanox puts it.
		settings = append(settings, "UCX_UD_VERBS_ETH_DGID_CHECK=n")
	}
	return settings
}

var ucxPatterns = sync.OnceValue(func() (patterns struct{ logged, endpoint, lane *regexp.Regexp }) {
	patterns.logged = regexp.MustCompile(`\.c:\d+ +UCX +(?:INFO|DIAG) `)
	patterns.endpoint = regexp.MustCompile(`ep_cfg\[\d+\]:|cfg#\d+ `)
	patterns.lane = regexp.MustCompile(`[( ](\w+)/([^ ()]+)`)
	return patterns
})

// readUCX returns the lanes of an endpoint, if the line describes one, and
// whether the line is UCX's logging.
func readUCX(line string) (lanes []Choice, logged bool) {
	patterns := ucxPatterns()
	if !strings.Contains(line, " UCX ") || !patterns.logged.MatchString(line) {
		return nil, false
	}
	if at := patterns.endpoint.FindStringIndex(line); at != nil {
		for _, lane := range patterns.lane.FindAllStringSubmatch(line[at[1]:], maxComponents) {
			lanes = append(lanes, Choice{Component: "ucx/" + lane[1], Device: lane[2]})
		}
	}
	return lanes, true
}

func (s *Selection) chooseLanes(lanes []Choice) {
	for _, lane := range lanes {
		s.choose(lane.Component, lane.Device)
		s.Complete = true
	}
}
