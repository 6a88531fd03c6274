// Package topology describes a node's RDMA hardware and network interfaces.
//
// The same types are read from sysfs, stored in profiles and shown by the simulator.
package topology

import "net/netip"

// Topology is the hardware that a stack sees on one node.
type Topology struct {
	Kernel   string    `yaml:"kernel,omitempty"` // release, as uname gives it
	Memlock  Memlock   `yaml:"memlock,flow"`
	Adapters []Adapter `yaml:"adapters,omitempty"` // sorted by name
	// Devices are the nodes that the kernel offers beside each adapter's own:
	// ConnectionManager, and those of Omni-Path and TrueScale.
	Devices []DeviceNode `yaml:"devices"`
	Netdevs []Netdev     `yaml:"netdevs,omitempty"` // sorted by name
}

// ConnectionManager is the path of rdma_cm's device node.
const ConnectionManager = "/dev/infiniband/rdma_cm"

// Netdev finds an interface by name.
func (t Topology) Netdev(name string) (Netdev, bool) {
	for _, netdev := range t.Netdevs {
		if netdev.Name == name {
			return netdev, true
		}
	}
	return Netdev{}, false
}

// DeviceNodes lists every adapter's node, and then the others.
func (t Topology) DeviceNodes() []DeviceNode {
	var nodes []DeviceNode
	for _, adapter := range t.Adapters {
		if adapter.Uverbs.Path != "" {
			nodes = append(nodes, adapter.Uverbs)
		}
	}
	return append(nodes, t.Devices...)
}

// Transport is the protocol that a port speaks.
type Transport string

// The transports.
const (
	InfiniBand Transport = "infiniband" // Omni-Path too
	RoCE       Transport = "roce"
	IWARP      Transport = "iwarp"
	Other      Transport = "other" // EFA, usNIC
)

// Adapter is one RDMA device.
type Adapter struct {
	Name string `yaml:"name"`
	// Family is the kernel's verbs driver, such as mlx5, irdma or rxe. It is
	// empty if rdmacheck does not know the device.
	Family string `yaml:"family,omitempty"`
	// Driver is bound to the PCI device, such as mlx5_core or ice. It is empty
	// for a software device.
	Driver      string   `yaml:"driver,omitempty"`
	PCI         PCI      `yaml:"pci,omitempty,flow"` // zero for a software device
	NodeType    NodeType `yaml:"node_type"`
	NodeGUID    GUID     `yaml:"node_guid"`
	SystemGUID  GUID     `yaml:"sys_image_guid"`
	Description string   `yaml:"node_desc,omitempty"`
	Firmware    string   `yaml:"firmware,omitempty"`
	// Attributes are the driver's own sysfs files, such as board_id.
	Attributes map[string]string `yaml:"attributes,omitempty"`
	// Uverbs has no Path if the kernel offers the adapter no verbs device.
	Uverbs DeviceNode `yaml:"uverbs,flow"`
	// ABI is the version of the driver's interface to its userspace provider.
	ABI int `yaml:"abi"`
	// Verbs is known only to captures and profiles: sysfs does not have it.
	Verbs DeviceVerbs `yaml:"verbs,omitempty"`
	Ports []Port      `yaml:"ports"`
}

// IsSoftware reports whether the kernel plays the adapter: soft-RoCE or soft-iWARP.
func (a Adapter) IsSoftware() bool { return a.Family == "rxe" || a.Family == "siw" }

// PCI identifies an adapter on the bus.
type PCI struct {
	Address         string `yaml:"address"` // such as 0000:3b:00.0
	Vendor          Hex16  `yaml:"vendor"`
	Device          Hex16  `yaml:"device"`
	SubsystemVendor Hex16  `yaml:"subsystem_vendor,omitempty"`
	SubsystemDevice Hex16  `yaml:"subsystem_device,omitempty"`
	Class           Hex32  `yaml:"class,omitempty"`
}

// NodeType is an adapter's kind, in the kernel's words.
type NodeType string

// The node types.
const (
	ChannelAdapter NodeType = "CA"
	RNIC           NodeType = "RNIC"
	USNIC          NodeType = "usNIC UDP"
	Unspecified    NodeType = "unspecified"
)

// NodeTypes is indexed by the kernel's number for each type.
var NodeTypes = []NodeType{1: ChannelAdapter, "switch", "router", RNIC, "usNIC", USNIC, Unspecified}

// Port is one port of an adapter.
type Port struct {
	Number    int       `yaml:"number"`
	Transport Transport `yaml:"transport"`
	State     string    `yaml:"state"`          // one of PortStates
	Physical  string    `yaml:"phys_state"`     // one of PhysicalStates
	Rate      string    `yaml:"rate,omitempty"` // such as "100 Gb/sec (4X EDR)"
	// LID is 0, or on TrueScale 0xffff, until a subnet manager assigns one.
	LID          uint32 `yaml:"lid,omitempty"`
	LMC          uint8  `yaml:"lmc,omitempty"`
	SMLID        uint32 `yaml:"sm_lid,omitempty"`
	SMSL         uint8  `yaml:"sm_sl,omitempty"`
	Capabilities Hex32  `yaml:"cap_mask,omitempty"`
	// Netdevs are the interfaces that lead to this port, the port's own first.
	Netdevs       []string  `yaml:"netdevs,omitempty,flow"`
	GIDTableSize  int       `yaml:"gid_table_size"`
	GIDs          []GID     `yaml:"gids"` // the entries in use, by index
	PKeyTableSize int       `yaml:"pkey_table_size"`
	PKeys         []Hex16   `yaml:"pkeys,flow"` // up to the first empty entry
	Verbs         PortVerbs `yaml:"verbs,omitempty"`
}

// The states of a port and of its link, indexed by the kernel's number for each.
var (
	PortStates     = []string{"NOP", "DOWN", "INIT", "ARMED", "ACTIVE", "ACTIVE_DEFER"}
	PhysicalStates = []string{
		"<unknown>", "Sleep", "Polling", "Disabled", "PortConfigurationTraining", "LinkUp", "LinkErrorRecovery", "Phy Test",
	}
)

// Active reports whether the port can carry traffic.
func (p Port) Active() bool { return p.State == "ACTIVE" }

// LinkUp reports whether the port is cabled to something that answers.
func (p Port) LinkUp() bool { return p.Physical == "LinkUp" }

// HasLID reports whether a subnet manager has given the port an address.
func (p Port) HasLID() bool { return p.LID != 0 && p.LID != 0xffff }

// GID is an entry in use in a port's table of addresses.
type GID struct {
	Index  int        `yaml:"index"`
	Value  netip.Addr `yaml:"gid"`
	Type   string     `yaml:"type,omitempty"` // GIDTypeV1 or GIDTypeV2
	Netdev string     `yaml:"netdev,omitempty"`
}

// The types of GID, in the kernel's words.
const (
	GIDTypeV1 = "IB/RoCE v1"
	GIDTypeV2 = "RoCE v2"
)

// Netdev is one network interface.
type Netdev struct {
	Name      string `yaml:"name"`
	Up        bool   `yaml:"up"`
	NoCarrier bool   `yaml:"no_carrier,omitempty"` // up, but its link is not
	IPoIB     bool   `yaml:"ipoib,omitempty"`
	MTU       int    `yaml:"mtu"`
	// HardwareAddress has 6 bytes, or 20 for IPoIB, joined by colons.
	HardwareAddress string         `yaml:"hardware_address,omitempty"`
	Addresses       []netip.Prefix `yaml:"addresses,omitempty,flow"`
}

// Access says what happens when this user opens a device node.
type Access string

// The kinds of access.
const (
	Usable  Access = "usable"
	Denied  Access = "denied" // the node exists and cannot be opened
	Missing Access = "missing"
)

// DeviceNode is a file under /dev that the kernel says should exist.
type DeviceNode struct {
	Path   string `yaml:"path"`
	Access Access `yaml:"access"`
}

// Memlock is RLIMIT_MEMLOCK.
type Memlock struct {
	Soft Limit `yaml:"soft"`
	Hard Limit `yaml:"hard"`
}
