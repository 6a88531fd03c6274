package diff

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"rdmacheck/harness/report/plain"
)

// How much of a section is shown. The JSON has everything.
const (
	mostTextItems = 50
	// Markdown must fit a comment, which GitHub limits to 65,536 characters.
	mostMarkdownItems   = 20
	mostMarkdownLetters = 300
	mostMarkdownBytes   = 60_000
)

// WriteJSON writes every change, for scripts.
func (d *Diff) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(d)
}

// WriteText writes the changes for a terminal, with the verdict last.
func (d *Diff) WriteText(w io.Writer) error {
	var out strings.Builder
	printf := func(format string, args ...any) {
		out.WriteString(plain.Line(fmt.Sprintf(format, args...)) + "\n")
	}
	for _, each := range d.outline() {
		printf("%s", each.title())
		for _, change := range each.items[:min(len(each.items), mostTextItems)] {
			mark := "     "
			if change.worse {
				mark = "WORSE"
			}
			printf("%s  %s  %s", mark, change.requirement, change.where())
			printf("       %s", change.what)
			if change.message != "" {
				printf("       %s", change.message)
			}
		}
		if more := len(each.items) - mostTextItems; more > 0 {
			printf("       ... and %d more with --format json", more)
		}
		printf("")
	}
	if len(d.Versions) > 0 {
		printf("Versions")
		for _, version := range d.Versions {
			printf("       %s: %s -> %s", version.label(), cmp.Or(version.Old, "absent"), cmp.Or(version.New, "absent"))
		}
		printf("")
	}
	word, sentence := d.verdict()
	printf("%s: %s", word, sentence)
	_, err := io.WriteString(w, out.String())
	return err
}

// WriteMarkdown writes the changes for a merge request, with the verdict first.
func (d *Diff) WriteMarkdown(w io.Writer) error {
	var out strings.Builder
	word, sentence := d.verdict()
	fmt.Fprintf(&out, "## rdmacheck: %s\n\n%s\n", word, strings.ToUpper(sentence[:1])+sentence[1:])
	for _, each := range d.outline() {
		fmt.Fprintf(&out, "\n### %s\n\n", each.title())
		for i, change := range each.items {
			if i == mostMarkdownItems || out.Len() > mostMarkdownBytes {
				fmt.Fprintf(&out, "- and %d more\n", len(each.items)-i)
				break
			}
			out.WriteString(change.markdown())
		}
	}
	if len(d.Versions) > 0 {
		out.WriteString("\n### Versions\n\n")
	}
	for i, version := range d.Versions {
		if out.Len() > mostMarkdownBytes {
			fmt.Fprintf(&out, "- and %d more\n", len(d.Versions)-i)
			break
		}
		fmt.Fprintf(&out, "- %s: %s → %s\n", code(version.label()), code(cmp.Or(version.Old, "absent")), code(cmp.Or(version.New, "absent")))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (i *item) markdown() string {
	text := "- "
	if i.worse {
		text += "**Worse:** "
	}
	text += fmt.Sprintf("%s for %s\n  - %s\n", code(i.requirement), code(i.where()), code(i.what))
	if i.message != "" {
		text += "  - " + code(i.message) + "\n"
	}
	return text
}

// code puts text in a code span, the one place where neither markup nor an
// @mention nor a bare link takes effect.
func code(text string) string {
	text = plain.Shorten(plain.Line(text), mostMarkdownLetters)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
