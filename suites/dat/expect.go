package dat

import (
	"fmt"
	"strings"

	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/spec"
)

// expectReturn compares types, and leaves the class bit to dat.return.encoding.
func expectReturn(c *spec.Check, call string, got, want libdat.Return) {
	if got.Type() != want {
		c.Observe("returned", got.Type().String())
	}
	c.Expect(got.Type()).To(Equal(want), "%s returned %v, not %v", call, got, want)
}

// returning is the spec of a scenario that is one call.
func returning(call string, want libdat.Return) func(*spec.Check, libdat.Return) {
	return func(c *spec.Check, got libdat.Return) { expectReturn(c, call, got, want) }
}

func expectEach(c *spec.Check, calls []probe.Call, circumstance string, want libdat.Return) {
	for _, call := range calls {
		expectReturn(c, call.What+circumstance, call.Return, want)
	}
}

// expectEnding is for a call that succeeds and leads to one of some events.
func expectEnding(c *spec.Check, call string, got probe.Ending, want ...libdat.EventNumber) {
	expectReturn(c, call, got.Return, libdat.Success)
	expectEvent(c, call, got.Event, want...)
	if got.Event == libdat.Established {
		c.Expect(got.State).To(beConnected(), "after %v the endpoint is in %v", got.Event, got.State)
	} else {
		c.Expect(got.State).To(Equal(libdat.StateDisconnected), "after %v the endpoint is in %v, not %v", got.Event, got.State, libdat.StateDisconnected)
	}
}

func beConnected() OmegaMatcher {
	return BeElementOf(libdat.StateConnected, libdat.StateSinglePath, libdat.StateMultiPath)
}

func expectEvent(c *spec.Check, cause string, got libdat.EventNumber, want ...libdat.EventNumber) {
	c.Expect(want).To(ContainElement(got), "%s led to %v, not %s", cause, got, join(want, " or "))
}

// expectCompletion is for an operation that ends with a status and the caller's cookie.
func expectCompletion(c *spec.Check, operation string, got probe.Completion, want libdat.DTOStatus) {
	expectEvent(c, operation, got.Event, libdat.DTOCompletion)
	c.Expect(got.Status).To(Equal(want), "%s completed with %v, not %v", operation, got.Status, want)
	c.Expect(got.RightCookie).To(BeTrue(), "%s completed with a cookie that is not the caller's", operation)
}

func join[T any](values []T, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, separator)
}
