// Package facts names the settings that should be equal across a fleet, and reads them on a node.
package facts

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rdmacheck/harness/datconf"
	"rdmacheck/harness/machine"
	"rdmacheck/harness/stack"
	"rdmacheck/harness/topology"
)

// Facts that a node has once. Those of its adapters, ports and interfaces are
// named after them, as in "mlx5_0 firmware" and "ib0 MTU".
const (
	ActiveLinks = "active links"
	Memlock     = "locked-memory limit"
	// DatConf is a digest of the entries of the node's dat.conf. Comments and spacing do not count.
	DatConf = "dat.conf"
	// DatConfInUse lists the entries of that file whose hardware the node has.
	DatConfInUse = "dat.conf entries in use"
	// DatConfNeeded lists the entries that `datconf generate` gives the node.
	DatConfNeeded = "dat.conf entries needed"
)

// None is the value of a fact that has nothing to list.
const None = "none"

// Separator stands between the items of a fact that is a list.
const Separator = "; "

// maxListed keeps a fact short, whatever a dat.conf holds.
const maxListed = 64

// Read returns a node's facts.
func Read(ctx context.Context, node machine.Node, hardware topology.Topology, software stack.Stack) map[string]string {
	found := map[string]string{Memlock: sizeOf(hardware.Memlock.Soft)}
	addHardware(found, hardware)

	site := datconf.Site{Libraries: datconf.NewLibraries(software), Hardware: &hardware}
	if generated, err := site.Generate(datconf.GenerateOptions{}); err == nil {
		entries := datconf.Parse(generated).Entries
		// Which entry is the default depends on the state of the ports.
		found[DatConfNeeded] = listEntries(slices.DeleteFunc(entries, func(e datconf.Entry) bool { return e.Name == datconf.DefaultName }))
	}
	found[DatConf] = None
	if path, exists := software.DatConf(); exists {
		content, err := node.ReadFile(ctx, path)
		if err != nil {
			found[DatConf] = "unreadable"
			return found
		}
		addDatConf(found, site, strings.ReplaceAll(string(content), software.Prefix+"/", "/"))
	}
	return found
}

func addHardware(found map[string]string, hardware topology.Topology) {
	var links []string
	for _, adapter := range hardware.Adapters {
		if adapter.Firmware != "" {
			found[adapter.Name+" firmware"] = adapter.Firmware
		}
		for _, port := range adapter.Ports {
			name := fmt.Sprintf("%s port %d", adapter.Name, port.Number)
			found[name+" transport"] = string(port.Transport)
			found[name+" state"] = port.State
			// The rate of a port without a link is a placeholder.
			if port.LinkUp() && port.Rate != "" {
				found[name+" rate"] = port.Rate
			}
			if port.Active() {
				links = append(links, string(port.Transport))
			}
			for _, netdev := range hardware.Netdevs {
				if slices.Contains(port.Netdevs, netdev.Name) {
					found[netdev.Name+" MTU"] = strconv.Itoa(netdev.MTU)
				}
			}
		}
	}
	slices.Sort(links)
	found[ActiveLinks] = list(slices.Compact(links))
}

func addDatConf(found map[string]string, site datconf.Site, content string) {
	entries := datconf.Parse([]byte(content)).Entries
	digest := sha256.New()
	for _, entry := range entries {
		fmt.Fprintln(digest, entry)
	}
	found[DatConf] = fmt.Sprintf("sha256 %x", digest.Sum(nil)[:4])
	found[DatConfInUse] = listEntries(slices.DeleteFunc(entries, func(entry datconf.Entry) bool {
		return site.Place(entry).Presence != datconf.Present
	}))
}

// listEntries gives each entry as its name, a space and the rest.
func listEntries(entries []datconf.Entry) string {
	var items []string
	for _, entry := range entries[:min(len(entries), maxListed)] {
		provider := entry.Library
		if known := datconf.ProviderOf(entry.Library); known != nil {
			provider = string(known.Kind)
		}
		items = append(items, fmt.Sprintf("%s (%s %q)", entry.Name, provider, entry.Params))
	}
	return list(items)
}

func list(items []string) string {
	if len(items) == 0 {
		return None
	}
	return strings.Join(items, Separator)
}

// sizeOf is in KiB, as ulimit -l is.
func sizeOf(limit topology.Limit) string {
	if limit == topology.Unlimited {
		return limit.String()
	}
	return fmt.Sprintf("%d KiB", limit>>10)
}
