package mpi

import (
	"path"
	"regexp"
	"slices"
	"sync"

	"rdmacheck/harness/topology"
	"rdmacheck/harness/yamlfile"
)

// MaxComponents bounds the rows that a policy may add to the table.
const MaxComponents = 1000

// MixedRule is what a site wants of a node that has adapters of several families.
type MixedRule string

// The rules.
const (
	AnyChoice MixedRule = "any"     // whatever works
	Decline   MixedRule = "decline" // a component made for only some of the adapters stands down
	Use       MixedRule = "use"     // traffic goes through the listed families, and no other
)

// Policy is what a site asks beyond rdmacheck's defaults.
type Policy struct {
	Format int `yaml:"format"`
	// RequireRDMA means that the site's own settings count as asking for RDMA.
	RequireRDMA bool `yaml:"require_rdma"`
	MixedNodes  struct {
		Rule     MixedRule `yaml:"rule"`
		Families []string  `yaml:"families"`
	} `yaml:"mixed_nodes"`
	// Components add rows to the table, or replace those of the same name.
	Components Table `yaml:"components"`
}

// DefaultPolicy accepts any choice that works.
func DefaultPolicy() Policy {
	var policy Policy
	policy.MixedNodes.Rule = AnyChoice
	return policy
}

// ParsePolicy reads the content of a policy file. Errors call it name.
func ParsePolicy(name string, content []byte) (Policy, error) {
	policy := DefaultPolicy()
	document, err := yamlfile.Parse(name, content, &policy)
	if err != nil {
		return Policy{}, err
	}
	return policy, policy.validate(document)
}

// Table is the site's rows, followed by the built-in ones that they do not replace.
func (p Policy) Table() Table {
	table := slices.Clone(p.Components)
	for _, builtin := range builtinTable() {
		if p.Components.Find(builtin.Name).Kind == "" {
			table = append(table, builtin)
		}
	}
	return table
}

func (p Policy) validate(document yamlfile.Position) error {
	if p.Format != 1 {
		return document.At("format").Errorf("a policy starts with \"format: 1\"")
	}
	mixed, at := p.MixedNodes, document.At("mixed_nodes")
	switch {
	case !slices.Contains([]MixedRule{AnyChoice, Decline, Use}, mixed.Rule):
		return at.At("rule").Errorf("unknown rule %.60q; choose any, decline or use", mixed.Rule)
	case mixed.Rule == Use && len(mixed.Families) == 0:
		return at.At("rule").Errorf("the rule \"use\" needs families, such as [mlx5]")
	case mixed.Rule != Use && len(mixed.Families) > 0:
		return at.At("families").Errorf("families go with \"rule: use\" only")
	case len(p.Components) > MaxComponents:
		return document.At("components").Errorf("more than %d components", MaxComponents)
	}
	if err := validateFamilies(mixed.Families, at.At("families")); err != nil {
		return err
	}
	return p.Components.validate(document.At("components"))
}

func (t Table) validate(at yamlfile.Position) error {
	lines := map[string]int{}
	for i, component := range t {
		if line, repeated := lines[component.Name]; repeated {
			return at.At(i).Errorf("%s is already on line %d", component.Name, line)
		}
		lines[component.Name] = at.At(i).Line()
		if err := component.validate(at.At(i)); err != nil {
			return err
		}
	}
	return nil
}

var componentName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(pml|mtl|btl|osc|coll|netmod|ucx|libfabric)/\w{1,63}$`)
})

func (c Component) validate(at yamlfile.Position) error {
	isCarrier := c.Kind == Carrier || c.Kind == RDMACarrier
	_, globErr := path.Match(c.Device, "")
	switch {
	case !componentName().MatchString(c.Name):
		return at.At("name").Errorf("%.60q is not FRAMEWORK/NAME, such as mtl/psm2; the frameworks are pml, mtl, btl, osc, coll, netmod, ucx and libfabric", c.Name)
	case !isCarrier && c.Kind != Software && c.Kind != Adapter:
		return at.At("kind").Errorf("%s needs a kind: software, adapter, carrier or rdma-carrier", c.Name)
	case isCarrier != (c.Carries != ""):
		return at.At("carries").Errorf("%s: a carrier needs \"carries\", such as ucx or libfabric, and no other kind has it", c.Name)
	case c.Kind != Adapter && (len(c.Families)+len(c.Links) > 0 || c.Device != ""):
		return at.At("kind").Errorf("%s: families, links and device go with \"kind: adapter\" only", c.Name)
	case globErr != nil:
		return at.At("device").Errorf("%.60q: %w", c.Device, globErr)
	case slices.Contains(c.Libraries, ""):
		return at.At("libraries").Errorf("%s: a library's name is empty", c.Name)
	}
	known := []topology.Transport{topology.InfiniBand, topology.RoCE, topology.IWARP, topology.Other}
	for i, link := range c.Links {
		if !slices.Contains(known, link) {
			return at.At("links", i).Errorf("unknown link %.60q; choose from %v", link, known)
		}
	}
	return validateFamilies(c.Families, at.At("families"))
}

// validateFamilies rejects a name that no adapter would ever have, since it would fail every check.
func validateFamilies(families []string, at yamlfile.Position) error {
	known := topology.Families()
	for i, family := range families {
		if !slices.Contains(known, family) {
			return at.At(i).Errorf("unknown family %.60q; choose from %v", family, known)
		}
	}
	return nil
}
