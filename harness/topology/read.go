package topology

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Local reads the topology of the node that this process runs on.
func Local() (Topology, error) {
	adapters, err := readAdapters("/sys")
	if err != nil {
		return Topology{}, fmt.Errorf("reading adapters: %w", err)
	}
	netdevs, err := readNetdevs()
	if err != nil {
		return Topology{}, fmt.Errorf("reading interfaces: %w", err)
	}
	return Topology{Kernel: attribute("/proc/sys/kernel/osrelease"), Adapters: adapters, Netdevs: netdevs}, nil
}

func readAdapters(sysfs string) ([]Adapter, error) {
	class := filepath.Join(sysfs, "class/infiniband")
	entries, err := os.ReadDir(class)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var adapters []Adapter
	for _, entry := range entries {
		dir := filepath.Join(class, entry.Name())
		adapter := Adapter{Name: entry.Name(), Firmware: attribute(dir, "fw_ver")}
		if driver, err := os.Readlink(filepath.Join(dir, "device/driver")); err == nil {
			adapter.Driver = filepath.Base(driver)
		}
		ports, err := os.ReadDir(filepath.Join(dir, "ports"))
		if err != nil {
			return nil, err
		}
		for _, port := range ports {
			adapter.Ports = append(adapter.Ports, readPort(dir, port.Name()))
		}
		adapters = append(adapters, adapter)
	}
	return adapters, nil
}

func readPort(adapter, name string) Port {
	dir := filepath.Join(adapter, "ports", name)
	port := Port{Transport: InfiniBand}
	port.Number, _ = strconv.Atoi(name)
	_, port.State, _ = strings.Cut(attribute(dir, "state"), ": ")
	switch {
	case strings.HasSuffix(attribute(adapter, "node_type"), "RNIC"):
		port.Transport = IWARP
	case attribute(dir, "link_layer") == "Ethernet":
		port.Transport = RoCE
	}
	if netdev := attribute(dir, "gid_attrs/ndevs/0"); netdev != "" {
		port.Netdevs = []string{netdev}
	}
	return port
}

func readNetdevs() ([]Netdev, error) {
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var netdevs []Netdev
	for _, each := range interfaces {
		netdev := Netdev{Name: each.Name, Up: each.Flags&net.FlagUp != 0, MTU: each.MTU}
		addresses, err := each.Addrs()
		if err != nil {
			return nil, err
		}
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				netdev.Addresses = append(netdev.Addresses, prefix)
			}
		}
		netdevs = append(netdevs, netdev)
	}
	slices.SortFunc(netdevs, func(a, b Netdev) int { return strings.Compare(a.Name, b.Name) })
	return netdevs, nil
}

// attribute returns a sysfs file's text, or "" if it cannot be read.
func attribute(path ...string) string {
	content, _ := os.ReadFile(filepath.Join(path...))
	return strings.TrimSpace(string(content))
}
