package suggest_test

import (
	"testing"

	. "github.com/onsi/gomega"

	"rdmacheck/harness/suggest"
)

func TestNearest(t *testing.T) {
	valid := []string{"reason", "requirement", "subject", "bug"}
	for typed, want := range map[string]string{
		"raeson":       "reason",
		"Subject":      "subject",
		"requirements": "requirement",
		"bgu":          "bug",
		"colour":       "",
		"":             "",
	} {
		got, found := suggest.Nearest(typed, valid)
		NewWithT(t).Expect(got).To(Equal(want), typed)
		NewWithT(t).Expect(found).To(Equal(want != ""), typed)
	}
}
