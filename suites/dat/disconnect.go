package dat

import (
	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func disconnectRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.disconnect", Level: requirement.Must,
			Statement: "Either side can end a connection, gracefully or abruptly, and is told when it has ended.",
			Source:    manPage("dat_ep_disconnect", "DESCRIPTION"),
		}, connecting(probe.Disconnect), func(c *spec.Check, seen []probe.Disconnection) {
			for _, each := range seen {
				expectEnding(c, each.How, each.Ending, libdat.Disconnected)
			}
		}),

		judged(requirement.Requirement{
			ID: "dat.disconnect.unconnected", Level: requirement.Must,
			Statement: "An endpoint that never connected cannot be disconnected.",
			Source:    manPage("dat_ep_disconnect", "DESCRIPTION and RETURN VALUES"),
		}, locally(probe.DisconnectUnconnected), returning("dat_ep_disconnect on a new endpoint", libdat.InvalidState)),

		judged(requirement.Requirement{
			ID: "dat.disconnect.again", Level: requirement.Must,
			Statement: "Disconnecting an endpoint that is already disconnected does nothing, and is no error.",
			Source:    manPage("dat_ep_disconnect", "DESCRIPTION"),
		}, connecting(probe.DisconnectAgain), returning("dat_ep_disconnect on a disconnected endpoint", libdat.Success)),

		judged(requirement.Requirement{
			ID: "dat.disconnect.flushes", Level: requirement.Must,
			Statement: "An abrupt disconnect hands back every waiting receive as flushed.",
			Source:    manPage("dat_ep_disconnect", "DESCRIPTION") + "; " + header("dat.h", "DAT_DTO_ERR_FLUSHED"),
		}, connecting(probe.DisconnectWithReceives), func(c *spec.Check, seen [3]probe.Completion) {
			for _, receive := range seen {
				expectCompletion(c, "a receive that waited during an abrupt disconnect", receive, libdat.DTOFlushed)
			}
		}),

		judged(requirement.Requirement{
			ID: "dat.disconnect.reset", Level: requirement.Must,
			Statement: "A reset makes a disconnected endpoint fit to connect again.",
			Source:    manPage("dat_ep_reset", "DESCRIPTION"),
			Remedy:    "This is for the provider's maintainers to mend. Until then, free the endpoint and create another.",
		}, connecting(probe.ResetAndReconnect), func(c *spec.Check, seen probe.Reuse) {
			expectReturn(c, "dat_ep_reset", seen.Return, libdat.Success)
			c.Expect(seen.State).To(Equal(libdat.StateUnconnected), "after dat_ep_reset the endpoint is in %v", seen.State)
			expectEnding(c, "dat_ep_connect after dat_ep_reset", seen.Reconnect, libdat.Established)
		}),

		peerKilledRule(),
	}
}
