package topology

import (
	"cmp"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// DriverAttributes are the files of an adapter's own driver that libraries read.
var DriverAttributes = []string{
	"board_id", "boardversion", "cq_per_vf", "hca_type", "hw_rev", "iface",
	"max_vf", "nctxts", "nfreectxts", "parent", "qp_per_vf",
}

// families maps the driver of a PCI device to the verbs driver on top of it.
var families = map[string]string{
	"bnxt_en": "bnxt_re", "cxgb4": "cxgb4", "efa": "efa", "enic": "usnic", "hfi1": "hfi1",
	"i40e": "irdma", "ib_mthca": "mthca", "ib_qib": "qib", "ice": "irdma", "mana": "mana",
	"mlx4_core": "mlx4", "mlx5_core": "mlx5", "mlx5_core.sf": "mlx5",
}

// Families lists the values that Adapter.Family can have, sorted.
func Families() []string {
	names := slices.AppendSeq([]string{"rxe", "siw"}, maps.Values(families))
	slices.Sort(names)
	return slices.Compact(names)
}

func readAdapter(class directory, name string) (Adapter, error) {
	dir := class.join("infiniband", name)
	adapter := Adapter{
		Name:        name,
		Driver:      dir.link("device/driver"),
		PCI:         readPCI(dir),
		NodeType:    NodeType(dir.label("node_type")),
		NodeGUID:    dir.guid("node_guid"),
		SystemGUID:  dir.guid("sys_image_guid"),
		Description: dir.text("node_desc"),
		Firmware:    dir.text("fw_ver"),
	}
	for _, attribute := range DriverAttributes {
		if value := dir.text(attribute); value != "" {
			if adapter.Attributes == nil {
				adapter.Attributes = map[string]string{}
			}
			adapter.Attributes[attribute] = value
		}
	}
	adapter.Family = FamilyOf(adapter)

	numbers, err := dir.list("ports")
	if err != nil {
		return Adapter{}, err
	}
	for _, number := range numbers {
		port := readPort(dir.join("ports", number), adapter.NodeType)
		port.Number, _ = strconv.Atoi(number)
		port.Netdevs = portNetdevs(class, dir, port)
		adapter.Ports = append(adapter.Ports, port)
	}
	slices.SortFunc(adapter.Ports, func(a, b Port) int { return cmp.Compare(a.Number, b.Number) })
	return adapter, nil
}

// FamilyOf finds an adapter's Family. It goes by the driver and never by the
// name, which udev may have changed.
func FamilyOf(adapter Adapter) string {
	switch {
	case adapter.Driver != "":
		return families[adapter.Driver]
	case adapter.NodeType == RNIC:
		return "siw"
	case adapter.Attributes["parent"] != "":
		return "rxe"
	default:
		return ""
	}
}

func readPCI(adapter directory) PCI {
	dir := adapter.join("device")
	if !strings.HasPrefix(dir.text("modalias"), "pci:") {
		return PCI{}
	}
	return PCI{
		Address:         adapter.link("device"),
		Vendor:          Hex16(dir.number("vendor")),
		Device:          Hex16(dir.number("device")),
		SubsystemVendor: Hex16(dir.number("subsystem_vendor")),
		SubsystemDevice: Hex16(dir.number("subsystem_device")),
		Class:           Hex32(dir.number("class")),
	}
}

func readPort(dir directory, nodeType NodeType) Port {
	port := Port{
		Transport:    transport(nodeType, dir.text("link_layer")),
		State:        dir.label("state"),
		Physical:     dir.label("phys_state"),
		Rate:         dir.text("rate"),
		LID:          uint32(dir.number("lid")),
		LMC:          uint8(dir.number("lid_mask_count")),
		SMLID:        uint32(dir.number("sm_lid")),
		SMSL:         uint8(dir.number("sm_sl")),
		Capabilities: Hex32(dir.number("cap_mask")),
	}
	gids, _ := dir.list("gids") // A port need not have either table.
	pkeys, _ := dir.list("pkeys")
	port.GIDTableSize, port.PKeyTableSize = len(gids), len(pkeys)
	port.GIDs = readGIDs(dir, port.GIDTableSize)

	// Each entry can cost a trip to the firmware, so stop at the first empty one.
	for index := range port.PKeyTableSize {
		pkey := Hex16(dir.number("pkeys/" + strconv.Itoa(index)))
		if pkey&0x7fff == 0 {
			break
		}
		port.PKeys = append(port.PKeys, pkey)
	}
	return port
}

// Transports lists what the ports of a type of node can speak.
func Transports(nodeType NodeType) []Transport {
	switch {
	case nodeType == RNIC:
		return []Transport{IWARP}
	case nodeType == Unspecified, strings.HasPrefix(string(nodeType), "usNIC"):
		return []Transport{Other}
	default:
		return []Transport{InfiniBand, RoCE}
	}
}

func transport(nodeType NodeType, linkLayer string) Transport {
	possible := Transports(nodeType)
	if linkLayer == "Ethernet" && slices.Contains(possible, RoCE) {
		return RoCE
	}
	return possible[0]
}

// longestGIDHole covers the whole table of any hardware, and spares most of soft-RoCE's 1024 entries.
const longestGIDHole = 256

func readGIDs(port directory, size int) []GID {
	var gids []GID
	last := 0
	for index := 0; index < size && index <= last+longestGIDHole; index++ {
		name := strconv.Itoa(index)
		value, err := netip.ParseAddr(port.text("gids/" + name))
		if err != nil || emptyGID(value) {
			continue
		}
		gids = append(gids, GID{
			Index:  index,
			Value:  value,
			Type:   port.text("gid_attrs/types/" + name),
			Netdev: port.text("gid_attrs/ndevs/" + name),
		})
		last = index
	}
	return gids
}

// emptyGID also knows InfiniBand's unused entries, which hold the default prefix alone.
func emptyGID(value netip.Addr) bool {
	return value.IsUnspecified() || value.As16() == [16]byte{0xfe, 0x80}
}

// portNetdevs believes the GID table, in which RoCE names every interface of a
// port. Otherwise it takes those of the PCI device, and the bonds and VLANs on them.
func portNetdevs(class, adapter directory, port Port) []string {
	var netdevs []string
	add := func(name string) {
		if name != "" && !slices.Contains(netdevs, name) {
			netdevs = append(netdevs, name)
		}
	}
	for _, gid := range port.GIDs {
		add(gid.Netdev)
	}
	if port.Transport == RoCE && len(netdevs) > 0 {
		return netdevs
	}
	siblings, _ := adapter.list("device/net") // An adapter need not have an interface.
	for _, name := range siblings {
		if int(adapter.join("device/net", name).number("dev_port")) == port.Number-1 {
			add(name)
		}
	}
	if port.Transport == IWARP && len(netdevs) == 0 && len(port.GIDs) > 0 {
		// siw has no PCI device. Its GID starts with its interface's MAC address.
		mac := net.HardwareAddr(port.GIDs[0].Value.AsSlice()[:6]).String()
		names, _ := class.list("net")
		for _, name := range names {
			if class.join("net", name).text("address") == mac {
				add(name)
			}
		}
	}
	for next := 0; next < len(netdevs); next++ { //nolint:intrange // The list grows in the loop.
		entries, _ := class.join("net").list(netdevs[next])
		for _, entry := range entries {
			if upper, isUpper := strings.CutPrefix(entry, "upper_"); isUpper {
				add(upper)
			}
		}
	}
	return netdevs
}
