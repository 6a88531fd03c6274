package mpi

import (
	"regexp"
	"slices"
	"sync"
)

// openMPIReader reads the verbose output of Open MPI's frameworks.
type openMPIReader struct {
	Selection
	// open are the frameworks being registered or opened. One may open another.
	open []string
	// initialising is the component whose init function has not yet returned.
	initialising string
	pml, mtl     string
	provider     Choice // of mtl/ofi
}

type openMPIRule struct {
	pattern *regexp.Regexp
	apply   func(r *openMPIReader, groups []string)
}

var openMPIRules = sync.OnceValue(func() []openMPIRule {
	rule := func(pattern string, apply func(*openMPIReader, []string)) openMPIRule {
		return openMPIRule{regexp.MustCompile(pattern), apply}
	}
	return []openMPIRule{
		rule(`^mca: base: components_\w+: (?:registering framework|opening) (\w+) components`, (*openMPIReader).enter),
		rule(`^mca: base: components_register: found loaded component (\w+)`, (*openMPIReader).load),
		rule(`^mca: base: components_open: found loaded component (\w+)`, (*openMPIReader).openComponent),
		rule(`^mca: base: components_open: component (\w+) open function`, (*openMPIReader).opened),
		rule(`^mca:base:select:\( *(\w+)\) Querying component \[(\w+)\]`, (*openMPIReader).initialise),
		rule(`^select: initializing (\w+) component (\w+)`, (*openMPIReader).initialise),
		rule(`^select: init (?:of component \w+ )?returned (\w+)`, (*openMPIReader).initialised),
		rule(`^selected (\w+) best priority`, (*openMPIReader).selectPML),
		rule(`^check:select:`, (*openMPIReader).checked),
		rule(`^mca: bml: Using (\w+) btl for send`, (*openMPIReader).selectBTL),
		rule(`^\S+: mtl:ofi:(?:prov|provider|domain): (\S+)`, (*openMPIReader).selectProvider),
	}
})

var openMPIPatterns = sync.OnceValue(func() (patterns struct{ origin, logged, alarm *regexp.Regexp }) {
	patterns.origin = regexp.MustCompile(`^\[[^\] ]+:\d+\] `)
	patterns.logged = regexp.MustCompile(`^(?:(?:mca|select|selected|check|pml|mtl|btl|osc|coll|openib|usnic|rdmacm|udcm)[: ]|\S+\.[ch]:\d+|\[rank=\d+\] |Checking distance|hwloc_distances|Process is |\(\d+/[\w ]+\): )`)
	patterns.alarm = regexp.MustCompile(`\b(?:Error|ERROR|Warning|WARNING)\b`)
	return patterns
})

func (r *openMPIReader) selection() *Selection { return &r.Selection }

func (r *openMPIReader) read(line string) bool {
	if lanes, logged := readUCX(line); logged {
		// Other components use UCX too, for one-sided and collective operations.
		if r.pml == "ucx" {
			r.chooseLanes(lanes)
		}
		return true
	}
	patterns := openMPIPatterns()
	origin := patterns.origin.FindString(line)
	if origin == "" {
		return false
	}
	text := line[len(origin):]
	for _, rule := range openMPIRules() {
		if groups := rule.pattern.FindStringSubmatch(text); groups != nil {
			rule.apply(r, groups[1:])
			return true
		}
	}
	return patterns.logged.MatchString(text) && !patterns.alarm.MatchString(text)
}

func (r *openMPIReader) enter(groups []string) {
	r.open = append(slices.DeleteFunc(r.open, func(name string) bool { return name == groups[0] }), groups[0])
	r.open = r.open[max(0, len(r.open)-len(frameworks)):]
}

func (r *openMPIReader) current(name string) string {
	if len(r.open) == 0 {
		return ""
	}
	return r.open[len(r.open)-1] + "/" + name
}

func (r *openMPIReader) load(groups []string) {
	if r.AtWork = r.current(groups[0]); r.AtWork != "" {
		r.Loaded = appendNew(r.Loaded, r.AtWork)
	}
}

// openComponent returns to an outer framework if the inner one has no such component.
func (r *openMPIReader) openComponent(groups []string) {
	for len(r.open) > 1 && !slices.Contains(r.Loaded, r.current(groups[0])) {
		r.open = r.open[:len(r.open)-1]
	}
	r.AtWork = r.current(groups[0])
}

func (r *openMPIReader) opened(groups []string) {
	r.openComponent(groups)
	r.AtWork = ""
}

func (r *openMPIReader) initialise(groups []string) {
	r.initialising = groups[0] + "/" + groups[1]
	r.AtWork = r.initialising
}

func (r *openMPIReader) initialised(groups []string) {
	if framework, name := splitName(r.initialising); groups[0] == "success" {
		switch framework {
		case "mtl":
			r.mtl = name
		case "btl":
			r.Idle = appendNew(r.Idle, r.initialising)
		}
	}
	r.initialising, r.AtWork = "", ""
}

// selectProvider gets the provider's name and then its domain, under labels that vary with the version.
func (r *openMPIReader) selectProvider(groups []string) {
	if r.provider.Component == "" {
		r.provider.Component = coreProvider(groups[0])
	} else {
		r.provider.Device = groups[0]
	}
}

func (r *openMPIReader) selectPML(groups []string) {
	r.pml = groups[0]
	r.choose("pml/"+r.pml, "")
	if r.pml != "cm" || r.mtl == "" {
		return
	}
	r.choose("mtl/"+r.mtl, "")
	if r.mtl == "ofi" && r.provider.Component != "" {
		r.choose(r.provider.Component, r.provider.Device)
	}
}

// checked follows the exchange of addresses, by which time any help message has been printed.
func (r *openMPIReader) checked([]string) {
	switch r.pml {
	case "", "ob1", "ucx": // Later lines name their transports.
	case "cm":
		r.Complete = r.mtl != "" && (r.mtl != "ofi" || r.provider.Component != "")
	default:
		r.Complete = true
	}
}

func (r *openMPIReader) selectBTL(groups []string) {
	if r.pml == "ob1" {
		r.choose("btl/"+groups[0], "")
		r.Complete = true
	}
}
