package lint_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/datconf/datconftest"
	"rdmacheck/harness/datconf/lint"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/topology"
	"rdmacheck/harness/verdict"
)

const vendor = "libvendor.so"

func cma(params string) string { return datconftest.Line("ia", datconftest.CMA, params) }
func scm(params string) string { return datconftest.Line("ia", datconftest.SCM, params) }

func withLibrary(library string) string { return datconftest.Line("ia", library, "ib0 0") }

func named(name, line string) string { return name + strings.TrimPrefix(line, "ia") }

func lines(each ...string) string { return strings.Join(each, "\n") }

func stackWithOddLibraries(t *testing.T) *datconf.Libraries {
	root := datconftest.Root(t, datconftest.CMA, datconftest.SCM, datconftest.UCM, "libdaplcma.so.1", "libdaplscm.so.2", vendor)
	foreign := datconftest.Content(t, datconftest.HostLibrary(t, datconftest.CMA))
	foreign[elf.EI_NIDENT+2] = byte(elf.EM_PPC64)
	datconftest.Install(t, root, "libforeign.so", foreign)
	datconftest.Install(t, root, "libtext.so", []byte("INPUT(libdaplofa.so.2)\n"))
	return datconf.NewLibraries(root)
}

type ruleCase struct {
	text      string
	hardware  *topology.Topology
	broken    *requirement.Requirement // nil if there must be no finding
	problem   string
	corrected string
	certain   bool
}

func ruleCases() map[string]ruleCase {
	roce, infiniHosts := datconftest.SoftRoCE(), datconftest.TwoInfiniHosts()
	one := func(adapter string, link topology.Transport, netdev string, addresses ...string) *topology.Topology {
		return datconftest.Node().With(adapter, link, datconftest.Port{datconftest.Netdev(netdev, addresses...)}).Done()
	}
	connectX := one("mlx5_0", topology.RoCE, "ens1f0", "192.0.2.1/24")
	works := named("works", cma("ens1f0 0"))
	dat12 := strings.NewReplacer("u2.0", "u1.2", "dapl.2.0", "dapl.1.2")
	return map[string]ruleCase{
		"missing library":      {text: withLibrary("libgone.so"), broken: &lint.LibraryExists, problem: "libgone.so is not in the stack"},
		"library elsewhere":    {text: withLibrary("/opt/libdaplofa.so.2"), broken: &lint.LibraryExists, corrected: sound},
		"library in capitals":  {text: withLibrary("LIBDAPLOFA.SO.2"), broken: &lint.LibraryExists, corrected: sound, certain: true},
		"foreign architecture": {text: withLibrary("libforeign.so"), broken: &lint.LibraryIsProvider, problem: "another architecture, 64-bit ppc64"},
		"linker script":        {text: withLibrary("libtext.so"), broken: &lint.LibraryIsProvider, problem: "not a shared library"},
		"folder for a library": {text: withLibrary("/usr/lib"), broken: &lint.LibraryIsProvider, problem: "not a regular file"},
		"not a provider":       {text: withLibrary("libdat2.so.2"), broken: &lint.LibraryIsProvider, problem: "dat_provider_init"},

		"version slipped":       {text: changed("u2.0", "u1.2"), broken: &lint.APIVersion, corrected: sound, certain: true},
		"1.2 entry, 2.0 one":    {text: dat12.Replace(sound), broken: &lint.APIVersion, corrected: changed("dapl.2.0", "dapl.1.2")},
		"1.2 cma":               {text: dat12.Replace(withLibrary("libdaplcma.so.1"))},
		"1.2 scm, named .so.2":  {text: dat12.Replace(datconftest.Line("ia", "libdaplscm.so.2", "mthca0 1"))},
		"vendor's uDAPL 1.1":    {text: strings.Replace(withLibrary(vendor), "u2.0", "u1.1", 1), broken: &lint.APICurrent, problem: "uDAPL 1.1"},
		"vendor's blank params": {text: datconftest.Line("ia", vendor, " "), broken: &lint.ParamsGiven},
		"vendor's own params":   {text: datconftest.Line("ia", vendor, "mthca0"), hardware: infiniHosts},
		"threadsafe":            {text: changed("nonthreadsafe", "threadsafe"), broken: &lint.ThreadSafety, corrected: sound},

		"cma, adapter":          {text: cma("mthca1 2"), broken: &lint.CMAParams, problem: "mthca1 is an adapter", corrected: sound},
		"cma, adapter here":     {text: cma("mthca1 2"), hardware: infiniHosts, broken: &lint.CMAParams, corrected: cma("ib3 0"), certain: true},
		"cma, adapter, no port": {text: cma("mthca1 0"), hardware: infiniHosts, broken: &lint.CMAParams, corrected: cma("ib2 0")},
		"cma, renamed adapter":  {text: cma("fast 1"), hardware: one("fast", topology.RoCE, "ib0", "192.0.2.1/24"), broken: &lint.CMAParams, corrected: sound, certain: true},
		"cma, odd netdev here":  {text: cma("mthca0 0"), hardware: one("rxe0", topology.RoCE, "mthca0", "192.0.2.1/24")},
		"cma, udev's name":      {text: cma("ibp3s0 0")},
		"cma, VLAN and child":   {text: lines(cma("ens1f0.100 0"), named("b", cma("ibp3s0.8001 0")))},
		"cma, no space":         {text: cma("ib0"), broken: &lint.CMAParams, problem: "one space", corrected: sound, certain: true},
		"cma, tab":              {text: cma("ib0\t0"), broken: &lint.CMAParams, corrected: sound, certain: true},
		"cma, leading space":    {text: cma(" ib0 0"), broken: &lint.CMAParams, corrected: sound, certain: true},
		"cma, blank":            {text: cma(" "), broken: &lint.CMAParams, problem: "blank", corrected: sound},
		"cma, blank, one here":  {text: cma(""), hardware: roce, broken: &lint.CMAParams, corrected: sound, certain: true},
		"cma, loopback":         {text: cma("127.0.0.1 0"), broken: &lint.CMAParams, problem: "no adapter", corrected: sound},
		"cma, address":          {text: cma("192.0.2.1 0"), broken: &lint.CMANetdev, problem: "fragile"},
		"cma, address here":     {text: cma("192.0.2.1 0"), hardware: roce, broken: &lint.CMANetdev, corrected: sound, certain: true},
		"cma, second address":   {text: cma("192.0.2.9 0"), hardware: one("rxe0", topology.RoCE, "ib0", "192.0.2.1/24", "192.0.2.9/24"), broken: &lint.CMANetdev, corrected: sound},
		"cma, hostname":         {text: cma("n1.example.com 0"), hardware: roce, broken: &lint.CMANetdev, problem: "hostname"},
		"cma, short hostname":   {text: cma("node01-ib 0"), broken: &lint.CMANetdev, problem: "hostname"},
		"cma, IPv6 by address":  {text: cma("2001:db8::1 0"), hardware: one("rxe0", topology.RoCE, "ib0", "2001:db8::1/64")},
		"cma, IPv6 by name":     {text: sound, hardware: one("rxe0", topology.RoCE, "ib0", "2001:db8::1/64"), broken: &lint.FitsHardware, corrected: cma("2001:db8::1 0")},

		"scm, netdev":           {text: scm("ib0 0"), broken: &lint.DeviceParams, problem: "ib0 is a netdev"},
		"scm, netdev here":      {text: scm("ib3 0"), hardware: infiniHosts, broken: &lint.DeviceParams, corrected: scm("mthca1 2"), certain: true},
		"scm, address here":     {text: scm("192.0.2.1 0"), hardware: roce, broken: &lint.DeviceParams, corrected: scm("rxe0 1"), certain: true},
		"scm, port 0":           {text: scm("mlx5_0 0"), broken: &lint.DeviceParams, problem: "count from 1", corrected: scm("mlx5_0 1")},
		"scm, port in the name": {text: named("x-qib0-2s", scm("qib0")), broken: &lint.DeviceParams, corrected: named("x-qib0-2s", scm("qib0 2")), certain: true},
		"scm, port 3 of 2":      {text: scm("mthca0 3"), hardware: infiniHosts, broken: &lint.DeviceParams, problem: "port 3 does not exist", corrected: scm("mthca0 1")},
		"scm, port 2 of 1":      {text: scm("mlx5_0 2"), hardware: connectX, broken: &lint.DeviceParams, corrected: scm("mlx5_0 1"), certain: true},
		"scm, stock port 2":     {text: lines(works, named("ofa-v2-mlx5_0-2s", scm("mlx5_0 2"))), hardware: connectX},
		"scm, hexadecimal port": {text: scm("rxe0 0x1"), hardware: roce},
		"scm on iWARP":          {text: scm("cxgb4_0 1"), hardware: one("cxgb4_0", topology.IWARP, "eth2", "192.0.2.1/24"), broken: &lint.FitsHardware, problem: "iWARP"},
		"ucm on a RoCE port":    {text: lines(works, datconftest.Line("ia", datconftest.UCM, "mlx5_0 1")), hardware: connectX},
		"name against port":     {text: named("x-ehca0-2", scm("ehca0 1")), broken: &lint.NameMatchesPort, corrected: named("x-ehca0-2", scm("ehca0 2"))},
		"name with its port":    {text: lines(named("x-ehca0-2u", scm("ehca0 2")), named("rack-2", scm("ehca0 1")))},

		"shadowed":             {text: lines(sound, cma("ib1 0")), broken: &lint.NotShadowed, problem: "line 1 shadows"},
		"repeated":             {text: lines(sound, sound), broken: &lint.NotRepeated, problem: "line 1"},
		"fallback":             {text: lines(withLibrary("libgone.so"), cma("ib1 0")), broken: &lint.LibraryExists},
		"one name, two DATs":   {text: lines(sound, dat12.Replace(withLibrary("libdaplcma.so.1")))},
		"absent hardware":      {text: lines(sound, named("b", cma("ib1 0")), named("c", cma("eth0 0")), named("d", scm("mlx4_0 1"))), hardware: roce},
		"no hardware at all":   {text: sound, hardware: datconftest.Node().Done()},
		"first is for another": {text: lines(named("first", scm("mlx4_0 1")), sound), hardware: roce, broken: &lint.FirstEntry, problem: "no adapter mlx4_0"},
	}
}

func TestRules(t *testing.T) {
	libraries := stackWithOddLibraries(t)
	for name, c := range ruleCases() {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			site := datconf.Site{Libraries: libraries, Hardware: c.hardware}
			findings := lint.Lint([]byte(c.text), site).Findings
			fixed := string(lint.Fix([]byte(c.text), site).Content)
			if c.certain {
				g.Expect(fixed).To(Equal(c.corrected))
			} else {
				g.Expect(fixed).To(Equal(c.text))
			}
			if c.broken == nil {
				g.Expect(findings).To(BeEmpty())
				return
			}
			g.Expect(findings).To(HaveLen(1))
			g.Expect(findings[0].Requirement.ID).To(Equal(c.broken.ID))
			g.Expect(findings[0].Problem).To(ContainSubstring(c.problem))
			g.Expect(findings[0].Corrected).To(Equal(c.corrected))
		})
	}
}

func TestEveryRequirementPassesAndFails(t *testing.T) {
	libraries := stackWithOddLibraries(t)
	reports := []*lint.Report{lint.Lint([]byte("stray"), datconf.Site{Libraries: libraries})}
	for _, c := range ruleCases() {
		reports = append(reports, lint.Lint([]byte(c.text), datconf.Site{Libraries: libraries, Hardware: c.hardware}))
	}
	for _, rule := range lint.Requirements() {
		var seen []verdict.Status
		for _, report := range reports {
			seen = append(seen, statuses(report, rule.ID)...)
		}
		NewWithT(t).Expect(seen).To(ContainElements(verdict.Pass, verdict.Fail), rule.ID)
	}
}

func TestAStackWithoutUDAPLIsNotAtFault(t *testing.T) {
	g := NewWithT(t)
	report := lint.Lint([]byte(sound), datconf.Site{Libraries: datconf.NewLibraries(stack.Stack{Root: t.TempDir()})})
	g.Expect(report.Findings).To(BeEmpty())
	g.Expect(statuses(report, lint.LibraryExists.ID)).To(ConsistOf(verdict.NotApplicable))
}

func TestALongFileHasOnePassForEachRequirement(t *testing.T) {
	g := NewWithT(t)
	var file bytes.Buffer
	for i := range lint.MaxItemised {
		fmt.Fprintln(&file, named(fmt.Sprint("ia", i), sound))
	}
	file.WriteString(later)
	report := lint.Lint(file.Bytes(), datconftest.Site(t, nil))
	g.Expect(statuses(report, lint.Syntax.ID)).To(ConsistOf(verdict.Pass))
	g.Expect(statuses(report, lint.CMAParams.ID)).To(ConsistOf(verdict.Pass, verdict.Fail))
}

func TestTextFromTheFileCannotActOnATerminal(t *testing.T) {
	var text bytes.Buffer
	report := lint.Lint([]byte(lines("\x1b[2J"+sound, withLibrary("lib\x1b]0;x\a.so"), "\x9b31m")), datconftest.Site(t, datconftest.SoftRoCE()))
	NewWithT(t).Expect(report.WriteText(&text, "a\x1bb", "test")).To(Succeed())
	NewWithT(t).Expect(text.String()).To(And(ContainSubstring(`\x1b[2J`), MatchRegexp(`^[ -~\n]*$`)))
}
