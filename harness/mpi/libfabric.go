package mpi

import "strings"

const libfabricProviders = "FI_PROVIDER"

// forcedProvider is the provider for the hardware, or verbs if none suits it.
func forcedProvider(through *Match) string {
	if through == nil || through.Driver.Name == "libfabric/verbs" {
		return "verbs;ofi_rxm"
	}
	_, name := splitName(through.Driver.Name)
	return name
}

// forceLibfabric leaves libfabric only an RDMA provider.
func forceLibfabric(through *Match) []string {
	settings := []string{libfabricProviders + "=" + forcedProvider(through)}
	if through == nil {
		return settings
	}
	if netdevs := through.Port.Netdevs; len(netdevs) > 0 {
		settings = append(settings, "FI_VERBS_IFACE="+netdevs[0])
	}
	if through.Port.Adapter.IsSoftware() {
		// The default queues are larger than a software device allows.
		settings = append(settings, "FI_OFI_RXM_USE_SRX=0", "FI_UNIVERSE_SIZE=4")
	}
	return settings
}

// coreProvider is the component for a provider's name such as "verbs;ofi_rxm".
func coreProvider(name string) string {
	core, _, _ := strings.Cut(name, ";")
	return "libfabric/" + core
}
