package lint

import (
	"fmt"
	"strings"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/verdict"
)

const notFound = "dat_ia_open returns DAT_PROVIDER_NOT_FOUND, as it does for an unknown name"

func (t *trial) judgeLibrary() {
	library := t.placement.Library
	objection := fault{field: datconf.FieldLibrary, problem: library.Problem, effect: notFound}
	switch {
	case library.State == datconf.LibraryUsable:
		t.pass(&LibraryExists)
		t.pass(&LibraryIsProvider)
		return
	case library.State != datconf.LibraryMissing:
		t.pass(&LibraryExists)
		objection.broken = &LibraryIsProvider
	case !t.site.Libraries.HasUDAPL():
		t.skip(&LibraryExists, "the stack has no uDAPL: "+datconf.RegistryLibrary+" is not in it")
		return
	default:
		objection.broken = &LibraryExists
	}

	objection.observed = verdict.Observed{"library": t.Library}
	// The stack may have the same provider under its usual name.
	if meant := datconf.ProviderOf(strings.ToLower(t.Library)); meant != nil && t.site.Libraries.Find(meant.Library).State == datconf.LibraryUsable {
		corrected := t.Entry
		corrected.Library = meant.Library
		objection.corrected, objection.certain = &corrected, strings.EqualFold(t.Library, meant.Library)
	}
	t.fail(objection)
}

func (t *trial) judgeVersion() {
	provider := t.placement.Provider
	switch {
	case provider == nil && t.API.Before(datconf.DAT12):
		t.fail(fault{
			broken:   &APICurrent,
			field:    datconf.FieldAPI,
			problem:  "the entry offers uDAPL " + t.API.String() + ", and MPIs were written for 1.2 or later",
			effect:   "A program that asks for DAT 1.2 or 2.0 does not find it",
			observed: verdict.Observed{"version": t.API.String()},
		})
	case provider == nil:
		t.pass(&APICurrent)
		t.skip(&APIVersion, "only its vendor knows which versions the library serves")
	case provider.API == t.API:
		t.pass(&APIVersion)
	default:
		corrected := t.Entry
		corrected.API = provider.API
		t.fail(fault{
			broken:    &APIVersion,
			field:     datconf.FieldAPI,
			problem:   fmt.Sprintf("the entry offers uDAPL %s, but %s serves %s", t.API, t.Library, provider.API),
			effect:    "A program that asks for DAT " + provider.API.String() + " gets DAT_PROVIDER_NOT_FOUND",
			corrected: &corrected,
			// Otherwise the version may be right and the library wrong.
			certain:  strings.HasSuffix(t.ProviderVersion, "."+provider.API.String()),
			observed: verdict.Observed{"version": t.API.String(), "served": provider.API.String()},
		})
	}
}

func (t *trial) judgeThreadSafety() {
	provider := t.placement.Provider
	switch {
	case provider == nil || provider.API != datconf.DAT20:
	case !t.ThreadSafe:
		t.pass(&ThreadSafety)
	default:
		corrected := t.Entry
		corrected.ThreadSafe = false
		t.fail(fault{
			broken:    &ThreadSafety,
			field:     datconf.FieldThreadSafety,
			problem:   fmt.Sprintf("the entry says threadsafe, and the %s provider is not", provider.Kind),
			effect:    "dat_ia_open asks for nonthreadsafe unless the program says otherwise, and then does not find the entry",
			corrected: &corrected,
		})
	}
}

func (t *trial) judgeParams() {
	provider, mistake := t.placement.Provider, t.placement.Mistake
	if provider == nil {
		t.judgeVendorParams()
		return
	}
	rule := &DeviceParams
	if provider.Params == datconf.NetdevParams {
		rule = &CMAParams
	}
	if mistake != nil {
		t.fail(fault{
			broken:    rule,
			field:     datconf.FieldParams,
			problem:   mistake.Problem,
			effect:    mistake.Effect,
			corrected: mistake.Corrected,
			certain:   mistake.Certain,
			observed:  t.observeParams(),
		})
		return
	}
	t.pass(rule)
	if provider.Params == datconf.NetdevParams {
		t.judgeFragility()
	}
}

func (t *trial) observeParams() verdict.Observed {
	return verdict.Observed{"provider": string(t.placement.Provider.Kind), "params": t.Params}
}

func (t *trial) judgeVendorParams() {
	if strings.TrimSpace(t.Params) != "" {
		t.pass(&ParamsGiven)
		return
	}
	t.fail(fault{
		broken:  &ParamsGiven,
		field:   datconf.FieldParams,
		problem: "ia_params is blank",
		effect:  "The library gets no device: some take a default, and others fail in dat_ia_open",
	})
}

// judgeFragility objects to a cma entry that is tied to one node's address.
func (t *trial) judgeFragility() {
	form, netdev := t.placement.Form, t.placement.Netdev
	if form != datconf.FormAddress && form != datconf.FormHostname {
		t.pass(&CMANetdev)
		return
	}
	device := datconf.ParseParams(t.Params).Device
	objection := fault{
		broken:   &CMANetdev,
		field:    datconf.FieldParams,
		problem:  device + " is an address, which is legal but fragile",
		effect:   "The entry opens on one node only, and only until that node is re-addressed",
		observed: t.observeParams(),
	}
	if form == datconf.FormHostname {
		objection.problem = device + " looks like a hostname, which is legal but fragile"
		objection.effect = "dapl 2.1.10 resolves the name only if it is the node's own, so the entry opens on one node at most"
	}
	if t.placement.Presence == datconf.Present {
		address, found := datconf.FirstIPv4(netdev)
		if !found {
			t.skip(&CMANetdev, netdev.Name+" has no IPv4 address, so cma cannot find it by name")
			return
		}
		objection.corrected = t.WithParams(netdev.Name, 0)
		// By name, cma would take the first address and not a later one.
		objection.certain = address.String() == device
	}
	t.fail(objection)
}
