package topology

import "slices"

// The PCI classes of an InfiniBand network controller, a fabric controller and
// an InfiniBand bus controller.
var fabricClasses = []uint64{0x0207, 0x0208, 0x0c06}

// HasPCIAdapter reports whether the sysfs under root shows RDMA hardware, as
// opposed to none or a software device. An InfiniBand or Omni-Path card counts
// even when no driver has claimed it.
func HasPCIAdapter(root string) bool {
	class, bus := directory(root).join("sys/class/infiniband"), directory(root).join("sys/bus/pci/devices")
	adapters, _ := class.list(".")
	devices, _ := bus.list(".")
	isPCI := func(name string) bool { return readPCI(class.join(name)) != PCI{} }
	isFabric := func(name string) bool { return slices.Contains(fabricClasses, bus.join(name).number("class")>>8) }
	return slices.ContainsFunc(adapters, isPCI) || slices.ContainsFunc(devices, isFabric)
}
