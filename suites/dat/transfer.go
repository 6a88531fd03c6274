package dat

import (
	"slices"

	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
	"rdmacheck/harness/topology"
)

func transferRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.memory.register", Level: requirement.Must,
			Statement: "Ordinary process memory can be registered, and the provider reports a range that covers it.",
			Source:    manPage("dat_lmr_create", "DESCRIPTION"),
		}, locally(probe.Register), func(c *spec.Check, seen probe.Registration) {
			before := int64(seen.Start - seen.Region.Address)
			after := int64(seen.Region.Size) - before - int64(seen.Size)
			c.Expect(before).To(BeNumerically(">=", 0), "the registered range starts after the buffer does")
			c.Expect(after).To(BeNumerically(">=", 0), "the registered range ends %d bytes before the buffer does", -after)
		}),

		judged(requirement.Requirement{
			ID: "dat.transfer.send-unconnected", Level: requirement.Must,
			Statement: "An endpoint that has not yet connected refuses sends.",
			Source:    manPage("dat_ep_post_send", "RETURN VALUES"),
		}, locally(probe.SendUnconnected), returning("dat_ep_post_send on a new endpoint", libdat.InvalidState)),

		judged(requirement.Requirement{
			ID: "dat.transfer.send-recv", Level: requirement.Must,
			Statement: "A message arrives intact in a receive that was posted before connecting, and fills its segments in order.",
			Source:    manPage("dat_ep_post_send", "DESCRIPTION") + "; " + manPage("dat_ep_post_recv", "DESCRIPTION"),
		}, connecting(probe.SendAndReceive), func(c *spec.Check, seen probe.Transfer) {
			expectCompletion(c, "the receive", seen.Receive, libdat.DTOSuccess)
			c.Expect(seen.Receive.Length).To(Equal(seen.Size), "a message of %d bytes was received as %d", seen.Size, seen.Receive.Length)
			expectTransfer(c, "the send", seen)
		}),

		judged(requirement.Requirement{
			ID: "dat.transfer.rdma-write", Level: requirement.Must,
			Statement: "An RDMA write puts the local bytes in the peer's buffer.",
			Source:    manPage("dat_ep_post_rdma_write", "DESCRIPTION"),
		}, connecting(probe.RDMAWrite), func(c *spec.Check, seen probe.Transfer) {
			expectTransfer(c, "the RDMA write", seen)
		}),

		judged(requirement.Requirement{
			ID: "dat.transfer.rdma-read", Level: requirement.Must,
			Statement: "An RDMA read copies the peer's buffer into the local one.",
			Source:    manPage("dat_ep_post_rdma_read", "DESCRIPTION and USAGE"),
		}, connecting(probe.RDMARead), func(c *spec.Check, seen *probe.Transfer) {
			if seen == nil {
				c.NotApplicablef("the adapter allows no RDMA reads")
			}
			expectTransfer(c, "the RDMA read", *seen)
		}),

		judgedFor(requirement.Requirement{
			ID: "dat.transfer.recv-too-small", Level: requirement.Must,
			Statement: "A message that is longer than the receive buffer fails that receive with a length error.",
			Source:    manPage("dat_ep_post_recv", "DESCRIPTION") + "; " + header("dat.h", "DAT_DTO_LENGTH_ERROR"),
		}, connecting(probe.SendTooMuch), func(c *spec.Check, p *provider, seen probe.Completion) {
			if seen.Event == libdat.DTOCompletion && seen.Status == libdat.DTOLocalEP && p.onSoftRoCE() {
				c.NotApplicablef("the receive failed, but soft-RoCE's driver does not tell the provider that its length was the cause")
			}
			expectCompletion(c, "a receive that was too small", seen, libdat.DTOLocalLength)
		}),

		judged(requirement.Requirement{
			ID: "dat.memory.revoked", Level: requirement.Must,
			Statement: "Once a region is freed, a peer can no longer write to it, and learns that it could not.",
			Source:    manPage("dat_lmr_free", "DESCRIPTION"),
		}, connecting(probe.WriteToFreedRegion), func(c *spec.Check, seen probe.Trespass) {
			const write = "an RDMA write to a freed region"
			c.Expect(seen.Changed).To(BeFalse(), "%s changed its memory", write)
			if seen.Write.Event == libdat.DTOCompletion && seen.Write.Status == libdat.DTOSuccess {
				expectEvent(c, write+" succeeded, and", seen.Event, libdat.Broken, libdat.Disconnected)
			} else {
				expectCompletion(c, write, seen.Write, libdat.DTORemoteAccess)
			}
		}),
	}
}

func expectTransfer(c *spec.Check, operation string, seen probe.Transfer) {
	expectCompletion(c, operation, seen.Request, libdat.DTOSuccess)
	c.Expect(seen.Matching).To(Equal(seen.Size), "%s of %d bytes succeeded, but the byte at offset %d arrived wrong", operation, seen.Size, seen.Matching)
}

func (p *provider) onSoftRoCE() bool {
	return slices.ContainsFunc(p.env.Topology.Adapters, func(a topology.Adapter) bool { return a.Name == p.Adapter && a.Family == "rxe" })
}
