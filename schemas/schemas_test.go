package schemas

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"rdmacheck/harness/report"
	"rdmacheck/harness/report/reporttest"
	"rdmacheck/harness/testkit"
	"rdmacheck/harness/verdict"
	"rdmacheck/harness/waiver"
)

const (
	reportSchema  = "report.schema.json"
	waiversSchema = "waivers.schema.json"
)

// validate checks a YAML or JSON document against a schema.
func validate(g Gomega, schemaFile string, document []byte) error {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile(schemaFile)
	g.Expect(err).NotTo(HaveOccurred())
	if !json.Valid(document) {
		var value any
		g.Expect(yaml.Unmarshal(document, &value)).To(Succeed())
		document, err = json.Marshal(value)
		g.Expect(err).NotTo(HaveOccurred())
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(document))
	g.Expect(err).NotTo(HaveOccurred())
	return schema.Validate(instance)
}

func read(g Gomega, path ...string) []byte {
	content, err := os.ReadFile(filepath.Join(path...))
	g.Expect(err).NotTo(HaveOccurred())
	return content
}

func TestStoredSamplesStillOpen(t *testing.T) {
	g := NewWithT(t)
	g.Expect(validate(g, reportSchema, read(g, "samples/report-1.json"))).To(Succeed())
	g.Expect(validate(g, waiversSchema, read(g, "samples/waivers-1.yaml"))).To(Succeed())

	shown := testkit.Exec(t, "report", "--waivers", "samples/waivers-1.yaml", "samples/report-1.json")
	g.Expect(shown.Stderr).To(BeEmpty())
	g.Expect(shown.Stdout).To(ContainSubstring("FAILED: 5 failed, 2 known failures, 4 passed, 3 not applicable."))
}

func TestRealOutputFitsTheSchemas(t *testing.T) {
	g := NewWithT(t)
	flags := []string{"--suite", "fabric", "--on", "sim:mixed+no-sm", "--on", "sim:none", "--require", "fabric.link"}
	first := testkit.Run(t, flags...)
	g.Expect(validate(g, reportSchema, read(g, first.Dir, report.FileName))).To(Succeed())

	draft := testkit.Exec(t, "waivers", "draft", "--reason", "old", first.Dir).Stdout
	g.Expect(validate(g, waiversSchema, []byte(draft))).To(Succeed())
	builtIn := testkit.Exec(t, "waivers", "show", "builtin:debian-12").Stdout
	g.Expect(validate(g, waiversSchema, []byte(builtIn))).To(Succeed())

	waivers, merged := filepath.Join(t.TempDir(), "waivers.yaml"), t.TempDir()
	g.Expect(os.WriteFile(waivers, []byte(draft), 0o600)).To(Succeed())
	fleet := reporttest.Save(t, t.TempDir(), reporttest.Fleet(2))
	g.Expect(testkit.Exec(t, "report", "--waivers", waivers, "--out", merged, first.Dir, fleet).Stdout).To(ContainSubstring("1 known failure"))
	g.Expect(validate(g, reportSchema, read(g, merged, report.FileName))).To(Succeed())

	datConf := strings.NewReader("not an entry\n")
	linted := testkit.Invocation{Stdin: datConf}.Exec(t, "datconf", "lint", "--json", "/dev/stdin")
	g.Expect(validate(g, reportSchema, []byte(linted.Stdout))).To(Succeed())
}

func TestSchemasRejectWhatRdmacheckRejects(t *testing.T) {
	g := NewWithT(t)
	sample := read(g, "samples/report-1.json")
	g.Expect(validate(g, reportSchema, bytes.ReplaceAll(sample, []byte(`"pass"`), []byte(`"ok"`)))).NotTo(Succeed())
	for _, keys := range []string{"requirement: a", "requirement: a, reason: ''", "requirement: a, reason: b, subjct: c"} {
		g.Expect(validate(g, waiversSchema, []byte("{format: 1, waivers: [{"+keys+"}]}"))).NotTo(Succeed(), keys)
	}
}

func TestSchemasHaveEveryKey(t *testing.T) {
	type definition struct{ Properties map[string]any }
	for _, c := range []struct {
		schema, name, tag string
		value             any
	}{
		{reportSchema, "", "json", report.Report{}},
		{reportSchema, "machine", "json", report.Machine{}},
		{reportSchema, "node", "json", report.Node{}},
		{reportSchema, "cell", "json", report.Cell{}},
		{reportSchema, "result", "json", verdict.Result{}},
		{waiversSchema, "waiver", "yaml", waiver.Waiver{}},
	} {
		g := NewWithT(t)
		var schema struct {
			definition
			Definitions map[string]definition `json:"$defs"`
		}
		g.Expect(json.Unmarshal(read(g, c.schema), &schema)).To(Succeed())
		schema.Definitions[""] = schema.definition
		for _, field := range reflect.VisibleFields(reflect.TypeOf(c.value)) {
			if key, _, _ := strings.Cut(field.Tag.Get(c.tag), ","); key != "" && key != "-" {
				g.Expect(schema.Definitions[c.name].Properties).To(HaveKey(key), "%T", c.value)
			}
		}
	}
}
