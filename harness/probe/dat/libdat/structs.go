package libdat

import (
	"encoding/binary"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The structs here have the layout of DAT 2.0's on 64-bit Linux. Fields that
// nothing reads are blank. A test compares the rest with the real headers.

// Pointer is an address in the library's process.
type Pointer uint64

// Handle is a DAT_HANDLE.
type Handle uint64

// Qualifier is a DAT_CONN_QUAL, the DAT counterpart of a port number.
type Qualifier uint64

// Name is a fixed-size C string.
type Name [256]byte

func (n Name) String() string { return unix.ByteSliceToString(n[:]) }

// MarshalText keeps the padding out of transcripts.
func (n Name) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText reverses MarshalText.
func (n *Name) UnmarshalText(text []byte) error {
	*n = Name{}
	copy(n[:], text)
	return nil
}

// Address is an adapter's address, with room for a sockaddr_in6. Consumers
// pass it on unread: ucm keeps a LID, a queue pair number and a GID in it.
type Address [unix.SizeofSockaddrInet6]byte

// IP returns the address if it is IPv4 or IPv6, and the zero Addr otherwise.
func (a Address) IP() netip.Addr {
	switch binary.NativeEndian.Uint16(a[:]) {
	case unix.AF_INET:
		return netip.AddrFrom4([4]byte(a[4:8]))
	case unix.AF_INET6:
		return netip.AddrFrom16([16]byte(a[8:24]))
	default:
		return netip.Addr{}
	}
}

// WithIPv4 returns an IPv4 address with its host replaced.
func (a Address) WithIPv4(host netip.Addr) Address {
	copy(a[4:8], host.AsSlice())
	return a
}

// ProviderInfo is a DAT_PROVIDER_INFO.
type ProviderInfo struct {
	Name       Name   `c:"ia_name"`
	Major      uint32 `c:"dapl_version_major"`
	Minor      uint32 `c:"dapl_version_minor"`
	ThreadSafe uint32 `c:"is_thread_safe"`
}

// IAAttr is a DAT_IA_ATTR.
type IAAttr struct {
	AdapterName     Name      `c:"adapter_name"`
	VendorName      Name      `c:"vendor_name"`
	Versions        [4]uint32 `c:"hardware_version_major"` // hardware, then firmware
	Address         Pointer   `c:"ia_address_ptr"`
	MaxEPs          int32     `c:"max_eps"`
	MaxDTOsPerEP    int32     `c:"max_dto_per_ep"`
	MaxReadsIn      int32     `c:"max_rdma_read_per_ep_in"`
	MaxReadsOut     int32     `c:"max_rdma_read_per_ep_out"`
	MaxEVDs         int32     `c:"max_evds"`
	MaxEVDLength    int32     `c:"max_evd_qlen"`
	MaxSegments     int32     `c:"max_iov_segments_per_dto"`
	MaxLMRs         int32     `c:"max_lmrs"`
	MaxLMRBlockSize uint32    `c:"max_lmr_block_size"`
	_               uint64
	MaxPZs          int32  `c:"max_pzs"`
	MaxMessageSize  uint32 `c:"max_message_size"`
	MaxRDMASize     uint32 `c:"max_rdma_size"`
	_               [92]byte
}

// ProviderAttr is a DAT_PROVIDER_ATTR.
type ProviderAttr struct {
	Name           Name `c:"provider_name"`
	_              [2]uint32
	Major          uint32 `c:"dapl_version_major"`
	Minor          uint32 `c:"dapl_version_minor"`
	_              [4]uint32
	ThreadSafe     uint32 `c:"is_thread_safe"`
	MaxPrivateData int32  `c:"max_private_data_size"`
	_              [3]uint32
	Alignment      uint32       `c:"optimal_buffer_alignment"`
	StreamMerging  [6][6]uint32 `c:"evd_stream_merging_supported"`
	_              [5]uint32
	LMRSyncNeeded  uint32 `c:"lmr_sync_req"`
	_              [8]uint32
	_              Pointer
}

// EVDParam is a DAT_EVD_PARAM.
type EVDParam struct {
	_      Handle
	Length int32 `c:"evd_qlen"`
	_      uint32
	CNO    Handle `c:"cno_handle"`
	_      uint32
}

// EPAttr is a DAT_EP_ATTR. Its blank fields ask for a reliable connection with
// default completions.
type EPAttr struct {
	_                uint32
	MaxMessageSize   uint32 `c:"max_message_size"`
	MaxRDMASize      uint32 `c:"max_rdma_size"`
	_                [3]uint32
	MaxReceives      int32 `c:"max_recv_dtos"`
	MaxRequests      int32 `c:"max_request_dtos"`
	MaxRecvSegments  int32 `c:"max_recv_iov"`
	MaxSendSegments  int32 `c:"max_request_iov"`
	MaxReadsIn       int32 `c:"max_rdma_read_in"`
	MaxReadsOut      int32 `c:"max_rdma_read_out"`
	_                int32
	MaxReadSegments  int32 `c:"max_rdma_read_iov"`
	MaxWriteSegments int32 `c:"max_rdma_write_iov"`
	_                int32
	_                [3]uint64
}

// CRParam is a DAT_CR_PARAM.
type CRParam struct {
	RemoteAddress   Pointer `c:"remote_ia_address_ptr"`
	_               uint64
	PrivateDataSize int32   `c:"private_data_size"`
	PrivateData     Pointer `c:"private_data"`
	LocalEP         Handle  `c:"local_ep_handle"`
}

// Segment is a DAT_LMR_TRIPLET or a DAT_RMR_TRIPLET.
type Segment struct {
	Address Pointer `c:"virtual_address"`
	Length  uint32  `c:"segment_length"`
	Context uint32  `c:"lmr_context"`
}

// Event is a DAT_EVENT. Number says which view of Data holds.
type Event struct {
	Number EventNumber `c:"event_number"`
	_      Handle
	Data   [5]uint64 `c:"event_data"`
	_      [8]uint64
}

// Completion is a DAT_DTO_COMPLETION_EVENT_DATA.
type Completion struct {
	_      Handle
	Cookie uint64    `c:"user_cookie"`
	Status DTOStatus `c:"status"`
	Length uint32    `c:"transfered_length"`
	_      [2]uint32
}

// Arrival is a DAT_CR_ARRIVAL_EVENT_DATA.
type Arrival struct {
	ServicePoint Handle `c:"sp_handle"`
	_            Pointer
	Qualifier    Qualifier `c:"conn_qual"`
	Request      Handle    `c:"cr_handle"`
	Truncated    uint32    `c:"truncate_flag"`
}

// ConnectionData is a DAT_CONNECTION_EVENT_DATA.
type ConnectionData struct {
	_               Handle
	PrivateDataSize int32   `c:"private_data_size"`
	PrivateData     Pointer `c:"private_data"`
}

// Completion is the data of a DTOCompletion event.
func (e Event) Completion() Completion { return *(*Completion)(unsafe.Pointer(&e.Data)) }

// Arrival is the data of a ConnectionRequest event.
func (e Event) Arrival() Arrival { return *(*Arrival)(unsafe.Pointer(&e.Data)) }

// Connection is the data of a DAT_CONNECTION_EVENT_* event.
func (e Event) Connection() ConnectionData { return *(*ConnectionData)(unsafe.Pointer(&e.Data)) }

// Token is the pointer that a SoftwareEvent carries.
func (e Event) Token() uint64 { return e.Data[0] }
