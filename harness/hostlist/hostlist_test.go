package hostlist_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/hostlist"
)

func TestExpand(t *testing.T) {
	for list, want := range map[string]string{
		"n1":                "n1",
		"n[08-10]":          "n08 n09 n10",
		"n[8-10]":           "n8 n9 n10",
		"n[1, 3-4],login":   "n1 n3 n4 login",
		"r[1-2]n[1-2]":      "r1n1 r1n2 r2n1 r2n2",
		"n[1-2].example":    "n1.example n2.example",
		"192.0.2.[1-2]":     "192.0.2.1 192.0.2.2",
		" b\r\na,,b\tc\r\n": "b a c",
	} {
		NewWithT(t).Expect(hostlist.Expand(list)).To(Equal(strings.Fields(want)), list)
	}
}

func TestExpandRefuses(t *testing.T) {
	for list, cause := range map[string]string{
		" ,":                              "empty",
		"-oProxyCommand":                  "cannot start with '-'",
		"n1,../n2":                        "cannot start with '.'",
		"n$(id)":                          "cannot hold '$'",
		"nöde":                            "cannot hold 'ö'",
		"root@n1":                         "ssh's configuration",
		"n[1-2":                           "never closed",
		"n1-2]":                           "cannot hold ']'",
		"n[]":                             "neither a number nor a range",
		"n[1-]":                           "neither a number nor a range",
		"n[+1]":                           "neither a number nor a range",
		"n[[1]]":                          "neither a number nor a range",
		"n[4-1]":                          "runs backwards",
		"n[0-100000]":                     "more than 100000 hosts",
		"n[0-999999999999999999]":         "more than 100000 hosts",
		"r[1-1000]n[1-1000]":              "more than 100000 hosts",
		"n[1-100000],login":               "more than 100000 hosts",
		strings.Repeat("n", 252) + "[10]": "longer than 253",
		strings.Repeat("n,", 3<<20):       "longer than 4194304",
	} {
		_, err := hostlist.Expand(list)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), "%.40s", list)
	}
}

func TestFold(t *testing.T) {
	for names, want := range map[string]string{
		"":                         "",
		"n1 n1":                    "n1",
		"n10 n9 n2 n1":             "n[1-2,9-10]",
		"n09 n10 n1 n099 n100":     "n[1,09-10,099-100]",
		"login n2 gpu1 n1":         "gpu1,login,n[1-2]",
		"r1n1 r1n2 r2n1 r2n2 r3n1": "r[1-2]n[1-2],r3n1",
		"n1-ib0 n2-ib0":            "n[1-2]-ib0",
	} {
		NewWithT(t).Expect(hostlist.Fold(strings.Fields(names))).To(Equal(want))
	}
}

func FuzzExpandThenFold(f *testing.F) {
	for _, seed := range []string{"n[01-16,20],login", "r[1-2]n[8-11].x", "[1-3][0-9]", "a0 a00 a1234567890123456789"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		names, err := hostlist.Expand(list)
		if err != nil {
			return
		}
		g := NewWithT(t)
		g.Expect(strings.Trim(strings.ToLower(strings.Join(names, "")), "abcdefghijklmnopqrstuvwxyz0123456789._-")).To(BeEmpty())
		again, err := hostlist.Expand(hostlist.Fold(names))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(slices.Sorted(slices.Values(again))).To(Equal(slices.Sorted(slices.Values(names))))
	})
}

func BenchmarkLargestList(b *testing.B) {
	for b.Loop() {
		names, err := hostlist.Expand("r[001-100]n[0001-1000]")
		if err != nil {
			b.Fatal(err)
		}
		hostlist.Fold(names)
	}
}
