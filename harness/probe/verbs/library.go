package verbs

import (
	"errors"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"

	"rdmacheck/harness/topology"
)

// openDevice is the part of struct ibv_context that matters here.
type openDevice struct {
	_                 [272]byte
	completionVectors uint32
}

// libibverbs' extended calls are inline functions. They jump through these
// members of struct verbs_context, which lies before the ibv_context.
const (
	extensionSizeOffset = -8
	queryDeviceOffset   = -104
	queryPortOffset     = -320
)

// deviceAttributes is struct ibv_device_attr_ex.
type deviceAttributes struct {
	_ [80]byte // the firmware and GUIDs, which sysfs has too
	// limits holds a topology.DeviceLimits and then the number of ports.
	limits              [152]byte
	_                   uint64
	generalODP          topology.Hex64
	rcODP, ucODP, udODP topology.Hex32
	timestampMask       topology.Hex64
	coreClock           uint64
	flags               topology.Hex64
	_                   [56]byte
	rawPacket           topology.Hex32
	_                   [44]byte
	xrcODP              topology.Hex32
	_                   uint32
}

// portAttributes is struct ibv_port_attr.
type portAttributes struct {
	_, maxMTU, activeMTU, _, _   uint32
	maxMessage                   topology.Hex32
	_                            [15]byte
	maxVL, _                     uint8
	subnetTimeout, initTypeReply uint8
	_                            [4]byte
	flags                        uint8
	moreCapability               topology.Hex16
}

// pairRequest is struct ibv_qp_init_attr.
type pairRequest struct {
	_, sendQueue, receiveQueue, _ uintptr
	capacity                      [5]uint32
	kind, _                       uint32
}

type library struct {
	listDevices func(count *int32) *uintptr
	deviceName  func(device uintptr) string
	open        func(device uintptr) *openDevice
	allocatePD  func(*openDevice) uintptr
	createCQ    func(device *openDevice, entries int32, cookie, channel uintptr, vector int32) uintptr
	createQP    func(domain uintptr, request *pairRequest) uintptr
	errno       *int32
}

func load() (*library, error) {
	handle, err := purego.Dlopen("libibverbs.so.1", purego.RTLD_NOW|purego.RTLD_GLOBAL)
	if err != nil {
		return nil, err
	}
	var loaded library
	var errnoLocation func() *int32
	for name, function := range map[string]any{
		"ibv_get_device_list": &loaded.listDevices, "ibv_get_device_name": &loaded.deviceName,
		"ibv_open_device": &loaded.open, "ibv_alloc_pd": &loaded.allocatePD,
		"ibv_create_cq": &loaded.createCQ, "ibv_create_qp": &loaded.createQP,
		"__errno_location": &errnoLocation,
	} {
		address, err := purego.Dlsym(handle, name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(function, address)
	}
	runtime.LockOSThread() // errno belongs to a thread.
	loaded.errno = errnoLocation()
	return &loaded, nil
}

func (l *library) lastError() error { return syscall.Errno(*l.errno) }

func (l *library) openByName(name string) (*openDevice, error) {
	var count int32
	list := l.listDevices(&count)
	if list == nil {
		return nil, l.lastError()
	}
	for _, device := range unsafe.Slice(list, count) {
		if l.deviceName(device) != name {
			continue
		}
		if opened := l.open(device); opened != nil {
			return opened, nil
		}
		return nil, l.lastError()
	}
	return nil, errors.New("no provider accepts it")
}

// extension binds one of the extended calls.
func (d *openDevice) extension(offset int, function any) error {
	member := func(offset int) uintptr { return *(*uintptr)(unsafe.Add(unsafe.Pointer(d), offset)) }
	if member(extensionSizeOffset) < uintptr(-offset)+unsafe.Sizeof(*d) || member(offset) == 0 {
		return errors.New("this libibverbs is too old")
	}
	purego.RegisterFunc(function, member(offset))
	return nil
}
