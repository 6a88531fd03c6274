package topology

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
)

// Local reads the topology of the node that this process runs on.
func Local() (Topology, error) {
	found, err := Read("/")
	if err != nil {
		return Topology{}, err
	}
	if found.Netdevs, err = readNetdevs(); err != nil {
		return Topology{}, fmt.Errorf("reading interfaces: %w", err)
	}
	var memlock unix.Rlimit
	if err := unix.Prlimit(0, unix.RLIMIT_MEMLOCK, nil, &memlock); err != nil {
		return Topology{}, fmt.Errorf("reading the locked-memory limit: %w", err)
	}
	found.Memlock = Memlock{Soft: Limit(memlock.Cur), Hard: Limit(memlock.Max)}
	found.Kernel = directory("/proc/sys/kernel").text("osrelease")
	return found, nil
}

// Read finds the adapters and device nodes in the sys and dev folders under root.
func Read(root string) (Topology, error) {
	class := directory(root).join("sys/class")
	names, err := class.list("infiniband")
	if err != nil {
		return Topology{}, fmt.Errorf("reading adapters: %w", err)
	}
	var found Topology
	uverbs := uverbsByAdapter(class)
	for _, name := range names {
		adapter, err := readAdapter(class, name)
		if err != nil {
			return Topology{}, fmt.Errorf("reading adapter %s: %w", name, err)
		}
		if device, offered := uverbs[name]; offered {
			adapter.ABI = int(class.join("infiniband_verbs", device).number("abi_version"))
			adapter.Uverbs = tryDevice(root, "/dev/infiniband/"+device)
		}
		found.Adapters = append(found.Adapters, adapter)
	}
	found.Devices = readDevices(root, class)
	return found, nil
}

func uverbsByAdapter(class directory) map[string]string {
	devices := map[string]string{}
	names, _ := class.list("infiniband_verbs") // Without it, no adapter has a verbs device.
	for _, name := range names {
		devices[class.join("infiniband_verbs", name).text("ibdev")] = name
	}
	return devices
}

func readDevices(root string, class directory) []DeviceNode {
	var devices []DeviceNode
	if class.has("misc/rdma_cm") {
		devices = append(devices, tryDevice(root, ConnectionManager))
	}
	for _, psmClass := range []string{"hfi1_user", "ipath"} {
		names, _ := class.list(psmClass) // Only their own hardware has these classes.
		for _, name := range names {
			if !strings.Contains(name, "diag") {
				devices = append(devices, tryDevice(root, "/dev/"+name))
			}
		}
	}
	return devices
}

// tryDevice opens the node, since a mount or a cgroup can refuse what the mode allows.
func tryDevice(root, path string) DeviceNode {
	fd, err := unix.Open(filepath.Join(root, path), unix.O_RDWR|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	switch {
	case err == nil:
		_ = unix.Close(fd)
		return DeviceNode{Path: path, Access: Usable}
	case errors.Is(err, unix.ENOENT):
		return DeviceNode{Path: path, Access: Missing}
	default:
		return DeviceNode{Path: path, Access: Denied}
	}
}

func readNetdevs() ([]Netdev, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	addresses, err := readAddresses()
	if err != nil {
		return nil, err
	}
	var netdevs []Netdev
	for _, each := range interfaces {
		dir := directory("/sys/class/net").join(each.Name)
		up := each.Flags&net.FlagUp != 0
		netdev := Netdev{
			Name:            each.Name,
			Up:              up,
			NoCarrier:       up && each.Flags&net.FlagRunning == 0,
			IPoIB:           dir.number("type") == unix.ARPHRD_INFINIBAND,
			MTU:             each.MTU,
			HardwareAddress: dir.text("address"),
			Addresses:       addresses[each.Index],
		}
		netdevs = append(netdevs, netdev)
	}
	slices.SortFunc(netdevs, func(a, b Netdev) int { return strings.Compare(a.Name, b.Name) })
	return netdevs, nil
}

// readAddresses groups addresses by their interface's index. net.Interface.Addrs
// would list every address again for each interface.
func readAddresses() (map[int][]netip.Prefix, error) {
	listed, err := netlink.AddrList(nil, netlink.FAMILY_ALL)
	// An address that comes or goes meanwhile interrupts the list, which is then as good as any.
	if err != nil && !errors.Is(err, netlink.ErrDumpInterrupted) {
		return nil, err
	}
	addresses := map[int][]netip.Prefix{}
	for _, address := range listed {
		if prefix, err := netip.ParsePrefix(address.IPNet.String()); err == nil {
			addresses[address.LinkIndex] = append(addresses[address.LinkIndex], prefix)
		}
	}
	return addresses, nil
}
