package verbs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"rdmacheck/harness/topology"
)

// describe frees nothing: the kernel does that when the probe exits.
func describe(name string) (Description, error) {
	verbs, err := load()
	if err != nil {
		return Description{}, err
	}
	device, err := verbs.openByName(name)
	if err != nil {
		return Description{}, err
	}
	var found Description
	var ports uint8
	if found.Device, ports, err = describeDevice(device); err != nil {
		return Description{}, fmt.Errorf("ibv_query_device_ex: %w", err)
	}
	for index := range ports {
		port, err := describePort(device, index+1)
		if err != nil {
			return Description{}, fmt.Errorf("ibv_query_port: %w", err)
		}
		found.Ports = append(found.Ports, port)
	}
	found.Device.RefusedQPs = verbs.refusedQPs(device)
	return found, nil
}

func describeDevice(device *openDevice) (found topology.DeviceVerbs, ports uint8, err error) {
	var query func(device *openDevice, input uintptr, attributes *deviceAttributes, size uintptr) int32
	if err := device.extension(queryDeviceOffset, &query); err != nil {
		return found, 0, err
	}
	attributes := new(deviceAttributes)
	if errno := query(device, 0, attributes, unsafe.Sizeof(*attributes)); errno != 0 {
		return found, 0, syscall.Errno(errno)
	}
	found = topology.DeviceVerbs{
		CompletionVectors: device.completionVectors,
		TimestampMask:     attributes.timestampMask, CoreClock: attributes.coreClock, RawPacket: attributes.rawPacket,
		GeneralODP: attributes.generalODP,
		RCODP:      attributes.rcODP, UCODP: attributes.ucODP, UDODP: attributes.udODP, XRCODP: attributes.xrcODP,
	}
	length, err := binary.Decode(attributes.limits[:], binary.NativeEndian, &found.DeviceLimits)
	// The extended flags repeat the ordinary ones.
	found.ExtendedFlags = attributes.flags &^ topology.Hex64(found.Flags)
	return found, attributes.limits[length], err
}

func describePort(device *openDevice, number uint8) (topology.PortVerbs, error) {
	var query func(device *openDevice, number uint8, attributes *portAttributes, size uintptr) int32
	if err := device.extension(queryPortOffset, &query); err != nil {
		return topology.PortVerbs{}, err
	}
	port := new(portAttributes)
	if errno := query(device, number, port, unsafe.Sizeof(*port)); errno != 0 {
		return topology.PortVerbs{}, syscall.Errno(errno)
	}
	bytes := func(mtu uint32) int { return topology.MTUs[min(int(mtu), len(topology.MTUs)-1)] }
	return topology.PortVerbs{
		MaxMTU: bytes(port.maxMTU), ActiveMTU: bytes(port.activeMTU), MaxMessage: port.maxMessage,
		MaxVL: port.maxVL, SubnetTimeout: port.subnetTimeout, InitTypeReply: port.initTypeReply,
		Flags: port.flags, MoreCapability: port.moreCapability,
	}, nil
}

// refusedQPs tries the smallest queue pair of each type, since no attribute tells which an adapter has.
func (l *library) refusedQPs(device *openDevice) []string {
	domain, queue := l.allocatePD(device), l.createCQ(device, 2, 0, 0, 0)
	if domain == 0 || queue == 0 {
		return nil
	}
	var refused []string
	for kind, name := range topology.QPTypes {
		request := &pairRequest{sendQueue: queue, receiveQueue: queue, capacity: [5]uint32{1, 1, 1, 1}, kind: uint32(kind)}
		if name != "" && l.createQP(domain, request) == 0 && !errors.Is(l.lastError(), syscall.ENOMEM) {
			refused = append(refused, name)
		}
	}
	return refused
}
