package mpi

import (
	"fmt"
	"os"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/yamlfile"
)

func samplePolicy(t testing.TB) string {
	content, err := os.ReadFile("testdata/policy.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(content)
}

func TestPolicyAsEditorsSaveIt(t *testing.T) {
	g := NewWithT(t)
	sample := samplePolicy(t)
	for _, content := range []string{sample, "\ufeff" + sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		policy, err := ParsePolicy("policy.yaml", []byte(content))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(policy.RequireRDMA).To(BeTrue())
		g.Expect(policy.MixedNodes.Rule).To(Equal(Use))
		g.Expect(policy.Table().Find("mtl/acme").Families).To(Equal([]string{"mlx4", "mlx5"}))
		g.Expect(policy.Table().Find("mtl/psm2").Kind).To(Equal(Adapter))
	}
}

func TestPolicyReplacesABuiltInRow(t *testing.T) {
	g := NewWithT(t)
	policy, err := ParsePolicy("p", []byte("format: 1\ncomponents: [{name: mtl/ofi, kind: carrier, carries: libfabric}]"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(policy.Table()).To(HaveLen(len(builtinTable())))
	g.Expect(policy.Table().Find("mtl/ofi").Kind).To(Equal(Carrier))
}

func TestBadPolicies(t *testing.T) {
	var many strings.Builder
	for i := range MaxComponents + 1 {
		fmt.Fprintf(&many, "- {name: mtl/c%d, kind: software}\n", i)
	}
	for content, complaint := range map[string]string{
		"require_rmda: true":                                            "p:2: .*require_rmda",
		"mixed_nodes: {rule: use}":                                      "p:2: .*needs families",
		"mixed_nodes: {families: [mlx5]}":                               `p:2: .*"rule: use"`,
		"mixed_nodes: {rule: use, families: [mlx5_0]}":                  `p:2: unknown family "mlx5_0"`,
		"components:\n- {name: psm2, kind: adapter}":                    "p:3: .*FRAMEWORK/NAME",
		"components:\n- {name: 'mtl/a,b', kind: adapter}":               "p:3: .*FRAMEWORK/NAME",
		"components:\n- {name: mtl/a}":                                  "p:3: .*needs a kind",
		"components:\n- {name: mtl/a, kind: carrier}":                   "p:3: .*carries",
		"components:\n- {name: mtl/a, kind: software, links: [roce]}":   "p:3: .*kind: adapter",
		"components:\n- {name: mtl/a, kind: adapter, links: [ib]}":      `p:3: unknown link "ib"`,
		"components:\n- {name: mtl/a, kind: adapter, device: '/dev/['}": "p:3: .*pattern",
		"components:\n- &a {name: mtl/a, kind: software}\n- *a":         "p:4: .*already on line 3",
		"components:\n" + many.String():                                 "p:2: more than 1000",
	} {
		_, err := ParsePolicy("p", []byte("format: 1\n"+content))
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp(complaint)))
	}
	_, err := ParsePolicy("p", []byte("require_rdma: true"))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("format: 1")))
}

func TestBuiltInTableIsValidAndSourced(t *testing.T) {
	g := NewWithT(t)
	g.Expect(builtinTable().validate(yamlfile.Position{})).To(Succeed())
	for _, component := range builtinTable() {
		g.Expect(component.Source).NotTo(BeEmpty(), component.Name)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add(samplePolicy(f))
	f.Fuzz(func(t *testing.T, content string) {
		policy, err := ParsePolicy("p", []byte(content))
		if err != nil {
			NewWithT(t).Expect(err.Error()).To(HavePrefix("p"))
			return
		}
		table := policy.Table()
		for _, component := range policy.Components {
			NewWithT(t).Expect(table.Find(component.Name)).To(Equal(component))
			table.WhyNot(component.Name, connectX())
		}
	})
}
