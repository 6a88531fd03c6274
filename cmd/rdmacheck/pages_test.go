package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"rdmacheck/harness/testkit"
	"rdmacheck/suites"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

const generatedNotice = "<!-- Generated from the code by `make docs`. -->\n\n"

func TestGeneratedPages(t *testing.T) {
	for name, content := range map[string]string{"commands.md": commandsPage(), "requirements.md": requirementsPage()} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			path := filepath.Join(testkit.Root(t), "docs", name)
			if *update {
				g.Expect(os.WriteFile(path, []byte(content), 0o644)).To(Succeed())
			}
			stored, err := os.ReadFile(path)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(stored) == content).To(BeTrue(), "docs/%s is out of date; run `make docs`", name)
		})
	}
}

// commandsPage is also the source of the man page.
func commandsPage() string {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	var page strings.Builder
	fmt.Fprintf(&page, "%s# Name\n\nrdmacheck - %s\n\n# Description\n\n```\n%s\n```\n\n# Commands\n", generatedNotice, root.Short, root.Long)
	describeSubcommands(&page, root)
	return page.String()
}

func describeSubcommands(page *strings.Builder, parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.Name() == "completion" {
			fmt.Fprintf(page, "\n## rdmacheck completion\n\nPrint the completion script for `bash`, `zsh` or `fish`.\n")
			continue
		}
		if command.HasSubCommands() {
			describeSubcommands(page, command)
			continue
		}
		fmt.Fprintf(page, "\n## %s\n\n%s.\n\n```\n%s\n", command.CommandPath(), command.Short, command.UseLine())
		for _, part := range []string{command.Long, command.Flags().FlagUsagesWrapped(100), command.Example} {
			if part != "" {
				fmt.Fprintf(page, "\n%s\n", strings.TrimRight(part, "\n"))
			}
		}
		page.WriteString("```\n")
	}
}

func requirementsPage() string {
	var page strings.Builder
	page.WriteString(generatedNotice + "# Requirements\n\n" +
		"A failed MUST makes a run exit 1. A failed SHOULD is reported and leaves the exit status alone.\n" +
		"`rdmacheck explain ID` adds a requirement's remedy.\n")
	cell := strings.NewReplacer("|", `\|`, "<", "&lt;", "\n", " ").Replace
	for _, suite := range append(suites.Names, "machine") {
		fmt.Fprintf(&page, "\n## %s\n\n| Id | Level | Holds when | Source |\n|---|---|---|---|\n", suite)
		for _, each := range suites.Catalogue() {
			if each.Suite() == suite {
				fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", each.ID, each.Level, cell(each.Statement), cell(each.Source))
			}
		}
	}
	return page.String()
}
