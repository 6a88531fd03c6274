package libdat

import "fmt"

// EventNumber is a DAT_EVENT_NUMBER.
type EventNumber uint32

// The events that scenarios and specs name. NoEvent is not DAT's: it stands for
// a wait that came to nothing.
const (
	NoEvent               EventNumber = 0
	DTOCompletion         EventNumber = 0x00001
	ConnectionRequest     EventNumber = 0x02001
	Established           EventNumber = 0x04001
	PeerRejected          EventNumber = 0x04002
	NonPeerRejected       EventNumber = 0x04003
	AcceptCompletionError EventNumber = 0x04004
	Disconnected          EventNumber = 0x04005
	Broken                EventNumber = 0x04006
	TimedOut              EventNumber = 0x04007
	Unreachable           EventNumber = 0x04008
	SoftwareEvent         EventNumber = 0x10001
)

var eventNames = map[EventNumber]string{
	DTOCompletion:         "DAT_DTO_COMPLETION_EVENT",
	ConnectionRequest:     "DAT_CONNECTION_REQUEST_EVENT",
	Established:           "DAT_CONNECTION_EVENT_ESTABLISHED",
	PeerRejected:          "DAT_CONNECTION_EVENT_PEER_REJECTED",
	NonPeerRejected:       "DAT_CONNECTION_EVENT_NON_PEER_REJECTED",
	AcceptCompletionError: "DAT_CONNECTION_EVENT_ACCEPT_COMPLETION_ERROR",
	Disconnected:          "DAT_CONNECTION_EVENT_DISCONNECTED",
	Broken:                "DAT_CONNECTION_EVENT_BROKEN",
	TimedOut:              "DAT_CONNECTION_EVENT_TIMED_OUT",
	Unreachable:           "DAT_CONNECTION_EVENT_UNREACHABLE",
	SoftwareEvent:         "DAT_SOFTWARE_EVENT",
	0x40000:               "DAT_IB_DTO_EVENT",
}

func (n EventNumber) String() string {
	if n == NoEvent {
		return "no event"
	}
	return nameOf(n, eventNames, "event")
}

// EPState is a DAT_EP_STATE.
type EPState uint32

// The endpoint states that scenarios and specs name.
const (
	StateUnconnected  EPState = 0
	StateConnected    EPState = 9
	StateDisconnected EPState = 11
	StateSinglePath   EPState = 13
	StateMultiPath    EPState = 14
)

var stateNames = map[EPState]string{
	StateUnconnected:  "DAT_EP_STATE_UNCONNECTED",
	6:                 "DAT_EP_STATE_ACTIVE_CONNECTION_PENDING",
	StateConnected:    "DAT_EP_STATE_CONNECTED",
	10:                "DAT_EP_STATE_DISCONNECT_PENDING",
	StateDisconnected: "DAT_EP_STATE_DISCONNECTED",
	12:                "DAT_EP_STATE_COMPLETION_PENDING",
	StateSinglePath:   "DAT_EP_STATE_CONNECTED_SINGLE_PATH",
	StateMultiPath:    "DAT_EP_STATE_CONNECTED_MULTI_PATH",
}

func (s EPState) String() string { return nameOf(s, stateNames, "state") }

// DTOStatus is a DAT_DTO_COMPLETION_STATUS.
type DTOStatus uint32

// The completion statuses that specs name.
const (
	DTOSuccess      DTOStatus = 0
	DTOFlushed      DTOStatus = 1
	DTOLocalLength  DTOStatus = 2
	DTOLocalEP      DTOStatus = 3
	DTORemoteAccess DTOStatus = 6
)

var statusNames = map[DTOStatus]string{
	DTOSuccess:      "DAT_DTO_SUCCESS",
	DTOFlushed:      "DAT_DTO_ERR_FLUSHED",
	DTOLocalLength:  "DAT_DTO_ERR_LOCAL_LENGTH",
	DTOLocalEP:      "DAT_DTO_ERR_LOCAL_EP",
	4:               "DAT_DTO_ERR_LOCAL_PROTECTION",
	5:               "DAT_DTO_ERR_BAD_RESPONSE",
	DTORemoteAccess: "DAT_DTO_ERR_REMOTE_ACCESS",
	7:               "DAT_DTO_ERR_REMOTE_RESPONDER",
	8:               "DAT_DTO_ERR_TRANSPORT",
	9:               "DAT_DTO_ERR_RECEIVER_NOT_READY",
	10:              "DAT_DTO_ERR_PARTIAL_PACKET",
}

func (s DTOStatus) String() string { return nameOf(s, statusNames, "status") }

func nameOf[T ~uint32](value T, names map[T]string, kind string) string {
	if name, known := names[value]; known {
		return name
	}
	return fmt.Sprintf("%s %#x", kind, uint32(value))
}

// CloseFlags is a DAT_CLOSE_FLAGS.
type CloseFlags uint32

// The ways to close an adapter or end a connection.
const (
	Abrupt   CloseFlags = 0
	Graceful CloseFlags = 1
)

// Stream is a DAT_EVD_FLAGS: the kind of event that a dispatcher takes.
type Stream uint32

// The event streams that scenarios use.
const (
	SoftwareStream   Stream = 0x01
	RequestStream    Stream = 0x10
	DTOStream        Stream = 0x20
	ConnectionStream Stream = 0x40
)

// OptimalAlignment is DAT_OPTIMAL_ALIGNMENT.
const OptimalAlignment = 256

// Masks and flags that the binding always passes.
const (
	iaFieldAll       = 0x3fffffffff
	providerFieldAll = 0x7fffffff
	evdFieldAll      = 0x1f
	crFieldAll       = 0x1f
	memPrivAll       = 0x33
	defaultFlags     = 0 // also best effort, virtual memory and consumer-made endpoints
)
