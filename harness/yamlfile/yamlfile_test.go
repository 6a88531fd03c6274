package yamlfile_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"

	"rdmacheck/harness/yamlfile"
)

type port struct {
	Number  uint8      `yaml:"number"`
	Address netip.Addr `yaml:"address"`
	Active  *bool      `yaml:"active"`
}

type identity struct {
	Name string `yaml:"name"`
}

type adapter struct {
	identity `yaml:",inline"`
	Ports    []port         `yaml:"ports"`
	GIDs     map[int]string `yaml:"gids"`
}

const sample = `# An adapter.
name: 1.10
ports:
  - &first
    number: 0x1
    address: 192.0.2.1
  - <<: *first
    number: 2
gids: {4: fe80}
`

func TestLoadsAFileHoweverItWasSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	address := netip.MustParseAddr("192.0.2.1")
	for name, text := range map[string]string{
		"plain":   sample,
		"CRLF":    strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":     "\ufeff" + sample,
		"UTF-16":  utf16,
		"markers": sample + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			path := filepath.Join(t.TempDir(), "a.yaml")
			g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
			var got adapter
			document, err := yamlfile.Load(path, &got)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(got).To(Equal(adapter{
				Name:  "1.10",
				Ports: []port{{Number: 1, Address: address}, {Number: 2, Address: address}},
				GIDs:  map[int]string{4: "fe80"},
			}))
			g.Expect(document.At("ports", 1, "number").Errorf("odd")).To(MatchError(path + ":8: odd"))
			g.Expect(document.At("ports", 1, "active").Line()).To(Equal(7))
			g.Expect(document.At("ports", 1, "active").Exists()).To(BeFalse())
		})
	}
}

func TestErrorsGiveTheLineAndTheCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for _, c := range []struct{ text, want string }{
		{"# nothing\n", "f: the file is empty"},
		{"name: a\nprots: []\n", `f:2: unknown key "prots"; did you mean "ports"?`},
		{"colour: red\n", `f:1: unknown key "colour"; the keys here are gids, name, ports`},
		{"name: a\nname: b\n", `f:2: key "name" is already set on line 1`},
		{"ports:\n  - number: 300\n", `f:2: number must be a whole number from 0 to 255, not "300"`},
		{"ports:\n  - number: 1.5\n", `f:2: number must be a whole number`},
		{"ports:\n  - address: nowhere\n", `f:2: address: ParseAddr`},
		{"ports: 1\n", `f:1: ports must be a list, not "1"`},
		{"name: [a]\n", `f:1: name must be a single value, not a list`},
		{"- a\n", `f:1: the file must be a set of "key: value" lines, not a list`},
		{"name: a\nports:\n\t- number: 1\n", "f:3: not valid YAML: found character that cannot start any token (indent with spaces"},
		{"ports:\n  - number: 1\n  - number: 2\n  - number: 3\n   active: true\nname: a\n", "f:5: not valid YAML"},
		{"gids: {}\nname: *-ib0\n", "f:2: not valid YAML: unknown anchor '-ib0' referenced (quote a value"},
		{"gids: {}\nname: caf\xe9 x\n", "f:2: not valid YAML"},
		{"name:\u00a0a\nports: []\n", "f:2: not valid YAML: mapping values are not allowed in this context (the file has no-break spaces"},
		{"name: a\n---\nname: b\n", "f:3: a second document"},
		{"name: &a [*a]\n", "f:1: nested more than 32"},
		{strings.Repeat("[", 100) + strings.Repeat("]", 100), "f:1: nested more than 32"},
		{bomb, "f:6: more than 1000000 values"},
		{strings.Repeat("#", yamlfile.MaxBytes+1), "f: larger than the limit of 4 MiB"},
	} {
		_, err := yamlfile.Parse("f", []byte(c.text), new(adapter))
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(c.want)))
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sample))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := yamlfile.Parse("f", data, new(adapter)); err != nil {
			NewWithT(t).Expect(err).To(BeAssignableToTypeOf(&yamlfile.Error{}))
		}
	})
}
