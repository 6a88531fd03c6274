package libdat

import (
	"fmt"
	"maps"
	"slices"
)

// Return is a DAT_RETURN: a class, a type and a subtype.
type Return uint32

// The parts of a Return.
const (
	ClassError  Return = 0x80000000
	typeMask    Return = 0x3fff0000
	subtypeMask Return = 0x0000ffff
)

// The return types that scenarios and specs name.
const (
	Success          Return = 0
	Abort            Return = 0x010000
	QualifierInUse   Return = 0x020000
	InternalError    Return = 0x040000
	InvalidHandle    Return = 0x050000
	InvalidParameter Return = 0x060000
	InvalidState     Return = 0x070000
	ProviderNotFound Return = 0x0a0000
	QueueEmpty       Return = 0x0d0000
	QueueFull        Return = 0x0e0000
	TimeoutExpired   Return = 0x0f0000
	InvalidAddress   Return = 0x120000
	InterruptedCall  Return = 0x130000
)

// The subtypes of ProviderNotFound. They are the last that dat_error.h defines.
const (
	NameNotRegistered Return = 100 + iota
	MajorNotFound
	MinorNotFound
	ThreadSafetyNotFound
	LastSubtype = ThreadSafetyNotFound
)

var returnNames = map[Return]string{
	Success:          "DAT_SUCCESS",
	Abort:            "DAT_ABORT",
	QualifierInUse:   "DAT_CONN_QUAL_IN_USE",
	0x030000:         "DAT_INSUFFICIENT_RESOURCES",
	InternalError:    "DAT_INTERNAL_ERROR",
	InvalidHandle:    "DAT_INVALID_HANDLE",
	InvalidParameter: "DAT_INVALID_PARAMETER",
	InvalidState:     "DAT_INVALID_STATE",
	0x080000:         "DAT_LENGTH_ERROR",
	0x090000:         "DAT_MODEL_NOT_SUPPORTED",
	ProviderNotFound: "DAT_PROVIDER_NOT_FOUND",
	0x0b0000:         "DAT_PRIVILEGES_VIOLATION",
	0x0c0000:         "DAT_PROTECTION_VIOLATION",
	QueueEmpty:       "DAT_QUEUE_EMPTY",
	QueueFull:        "DAT_QUEUE_FULL",
	TimeoutExpired:   "DAT_TIMEOUT_EXPIRED",
	0x100000:         "DAT_PROVIDER_ALREADY_REGISTERED",
	0x110000:         "DAT_PROVIDER_IN_USE",
	InvalidAddress:   "DAT_INVALID_ADDRESS",
	InterruptedCall:  "DAT_INTERRUPTED_CALL",
	0x140000:         "DAT_CONN_QUAL_UNAVAILABLE",
	0x150000:         "DAT_RESERVED_LMR",
	0x160000:         "DAT_PORT_IN_USE",
	0x170000:         "DAT_COMM_NOT_SUPPORTED",
	0x3fff0000:       "DAT_NOT_IMPLEMENTED",
}

// ReturnTypes lists the types that dat_error.h defines, in order.
func ReturnTypes() []Return {
	return slices.Sorted(maps.Keys(returnNames))
}

// Type is DAT_GET_TYPE. Compare types, because providers often omit the class.
func (r Return) Type() Return { return r & typeMask }

// Subtype is DAT_GET_SUBTYPE.
func (r Return) Subtype() Return { return r & subtypeMask }

// String names the type, and adds the whole value if there is more to it.
func (r Return) String() string {
	name, known := returnNames[r.Type()]
	switch {
	case !known:
		return fmt.Sprintf("%#x", uint32(r))
	case r == r.Type():
		return name
	default:
		return fmt.Sprintf("%s (%#x)", name, uint32(r))
	}
}
