package peer

import (
	"fmt"
	"runtime"
	"structs"
	"syscall"

	"github.com/ebitengine/purego"
)

// The structures of rdma-core's rdma_cma.h and verbs.h on 64-bit Linux. Those
// that the libraries allocate are declared only as far as they are read.
type (
	eventChannel struct {
		_  structs.HostLayout
		fd int32
	}
	cmID struct {
		_     structs.HostLayout
		verbs *verbsContext
		_     [2]uintptr
		qp    uintptr
	}
	cmEvent struct {
		_      structs.HostLayout
		id     *cmID
		_      uintptr
		kind   eventKind
		status int32
	}
	connParam struct {
		_                 structs.HostLayout
		_                 uintptr
		_                 [4]uint8
		retries, rnrRetry uint8
		_                 uint8
		_                 uint32
	}
	// verbsContext holds the functions that verbs.h calls inline.
	verbsContext struct {
		_                  structs.HostLayout
		_                  uintptr
		_                  [11]uintptr
		pollCQ             uintptr
		_                  [13]uintptr
		postSend, postRecv uintptr
	}
	qpInitAttr struct {
		_                            structs.HostLayout
		_                            uintptr
		sendCQ, recvCQ               uintptr
		_                            uintptr
		maxSendWR, maxRecvWR         uint32
		maxSendSGE, maxRecvSGE, _    uint32
		qpType, signalEveryOperation uint32
	}
	memoryRegion struct {
		_       structs.HostLayout
		_       [2]uintptr
		address uint64
		_       uint64
		_, lkey uint32
	}
	scatterEntry struct {
		_            structs.HostLayout
		address      uint64
		length, lkey uint32
	}
	// workRequest is ibv_send_wr, whose first fields are ibv_recv_wr.
	workRequest struct {
		_       structs.HostLayout
		id      uint64
		_       uintptr
		entries *scatterEntry
		count   int32
		opcode  uint32
		_       [96]byte
	}
	completion struct {
		_              structs.HostLayout
		id             uint64
		status         int32
		_, _, received uint32
		_              [24]byte
	}
)

const (
	portSpaceTCP     = 0x0106
	qpTypeRC         = 2
	opcodeSend       = 2
	accessLocalWrite = 1
	maxRetries       = 7
)

type eventKind int32

const (
	addressResolved eventKind = 0
	routeResolved   eventKind = 2
	connectRequest  eventKind = 4
	established     eventKind = 9
)

// library is librdmacm, and libibverbs through it.
type library struct {
	errnoLocation func() *int32

	createChannel func() *eventChannel
	createID      func(channel *eventChannel, id **cmID, context uintptr, portSpace int32) int32
	bind          func(id *cmID, address *byte) int32
	listen        func(id *cmID, backlog int32) int32
	sourcePort    func(id *cmID) uint16
	resolveAddr   func(id *cmID, from, to *byte, milliseconds int32) int32
	resolveRoute  func(id *cmID, milliseconds int32) int32
	createQP      func(id *cmID, pd uintptr, attributes *qpInitAttr) int32
	connect       func(id *cmID, parameters *connParam) int32
	accept        func(id *cmID, parameters *connParam) int32
	getEvent      func(channel *eventChannel, event **cmEvent) int32
	ackEvent      func(event *cmEvent) int32
	eventName     func(kind eventKind) string

	allocPD    func(context *verbsContext) uintptr
	createCQ   func(context *verbsContext, entries int32, cqContext, channel uintptr, vector int32) uintptr
	registerMR func(pd uintptr, address *byte, length uintptr, access int32) *memoryRegion
	statusName func(status int32) string
}

// loadLibrary ties the calling goroutine to its thread, where errno lives.
func loadLibrary() (*library, error) {
	runtime.LockOSThread()
	handle, err := purego.Dlopen("librdmacm.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, err
	}
	lib := &library{}
	for name, function := range map[string]any{
		"__errno_location":          &lib.errnoLocation,
		"rdma_create_event_channel": &lib.createChannel,
		"rdma_create_id":            &lib.createID,
		"rdma_bind_addr":            &lib.bind,
		"rdma_listen":               &lib.listen,
		"rdma_get_src_port":         &lib.sourcePort,
		"rdma_resolve_addr":         &lib.resolveAddr,
		"rdma_resolve_route":        &lib.resolveRoute,
		"rdma_create_qp":            &lib.createQP,
		"rdma_connect":              &lib.connect,
		"rdma_accept":               &lib.accept,
		"rdma_get_cm_event":         &lib.getEvent,
		"rdma_ack_cm_event":         &lib.ackEvent,
		"rdma_event_str":            &lib.eventName,
		"ibv_alloc_pd":              &lib.allocPD,
		"ibv_create_cq":             &lib.createCQ,
		"ibv_reg_mr":                &lib.registerMR,
		"ibv_wc_status_str":         &lib.statusName,
	} {
		symbol, err := purego.Dlsym(handle, name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(function, symbol)
	}
	return lib, nil
}

// failed describes the call that has just set errno.
func (l *library) failed(call string) error {
	return fmt.Errorf("%s: %w", call, syscall.Errno(*l.errnoLocation()))
}
