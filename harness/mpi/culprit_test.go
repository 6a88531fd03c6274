package mpi

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func TestSmallestCure(t *testing.T) {
	candidates := []string{"a", "b", "c", "d", "e"}
	for _, each := range []struct {
		guilty, found []string
		mostTries     int
	}{
		{[]string{"a"}, []string{"a"}, 1},
		{[]string{"e"}, []string{"e"}, 10},
		{[]string{"b", "d"}, []string{"b", "d"}, 8},
		{[]string{"core"}, nil, 3},
	} {
		tries := 0
		found, err := smallestCure(candidates, func(excluded []string) (bool, error) {
			tries++
			return !slices.ContainsFunc(each.guilty, func(name string) bool { return !slices.Contains(excluded, name) }), nil
		})
		g := NewWithT(t)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(found).To(Equal(each.found))
		g.Expect(tries).To(BeNumerically("<=", each.mostTries))
	}
}

func TestNarrow(t *testing.T) {
	for list, narrowed := range map[string]string{
		"":            "^psm",
		"^ofi":        "^ofi,psm",
		"^ofi, psm":   "^ofi,psm",
		"psm,psm2":    "psm2",
		"psm":         "^psm",
		"alias,other": "^psm",
	} {
		NewWithT(t).Expect(narrow(list, []string{"psm"})).To(Equal(narrowed), list)
	}
}
