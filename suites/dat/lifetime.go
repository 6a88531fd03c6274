package dat

import (
	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
	"rdmacheck/harness/requirement"
	"rdmacheck/harness/spec"
)

func lifetimeRules() []rule {
	return []rule{
		judged(requirement.Requirement{
			ID: "dat.free.pz-in-use", Level: requirement.Must,
			Statement: "A protection zone cannot be freed before the endpoints and memory regions in it.",
			Source:    manPage("dat_pz_free", "DESCRIPTION and RETURN VALUES"),
		}, locally(probe.FreeZoneInUse), waitsForUsers("dat_pz_free")),

		judged(requirement.Requirement{
			ID: "dat.free.evd-in-use", Level: requirement.Must,
			Statement: "An EVD cannot be freed while an endpoint or a service point feeds it.",
			Source:    manPage("dat_evd_free", "RETURN VALUES"),
		}, locally(probe.FreeEVDInUse), waitsForUsers("dat_evd_free")),

		judged(requirement.Requirement{
			ID: "dat.free.ep-connected", Level: requirement.Must,
			Statement: "An endpoint can be freed without being disconnected first.",
			Source:    manPage("dat_ep_free", "DESCRIPTION"),
		}, connecting(probe.FreeConnectedEndpoint), returning("dat_ep_free on a connected endpoint", libdat.Success)),

		judged(requirement.Requirement{
			ID: "dat.free.psp", Level: requirement.Must,
			Statement: "Freeing a service point turns new requests away, and leaves intact those that it has delivered.",
			Source:    manPage("dat_psp_free", "DESCRIPTION") + "; " + manPage("dat_ep_connect", "DESCRIPTION"),
		}, connecting(probe.FreeListener), func(c *spec.Check, seen probe.FreedListener) {
			expectReturn(c, "dat_psp_free", seen.Return, libdat.Success)
			expectEnding(c, "dat_cr_accept of a request from before dat_psp_free", seen.Earlier, libdat.Established)
			expectEnding(c, "dat_ep_connect to a freed service point", seen.Later, libdat.NonPeerRejected)
		}),
	}
}

func waitsForUsers(free string) func(*spec.Check, []probe.Dependency) {
	return func(c *spec.Check, seen []probe.Dependency) {
		for _, each := range seen {
			expectReturn(c, free+", while "+each.User+" used the object,", each.First, libdat.InvalidState)
			expectReturn(c, free+", after "+each.User+" had stopped using the object,", each.Afterwards, libdat.Success)
		}
	}
}
