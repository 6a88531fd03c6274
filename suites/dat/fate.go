package dat

import (
	"bytes"
	"fmt"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
)

// fate is what became of some private data.
type fate struct {
	name    string // for observed values
	story   string // completes "300 bytes ..."
	harmful bool   // the caller cannot tell from the call that the data did not arrive
}

func fateOf(delivery probe.Delivery) fate {
	kept := probe.Matching(delivery.Received, delivery.Sent)
	switch {
	case delivery.Intact():
		return fate{"intact", "arrive intact", false}
	case delivery.Return != libdat.Success:
		return fate{"refused", fmt.Sprintf("are refused with %v", delivery.Return), false}
	case !delivery.Arrived:
		return fate{"broken", fmt.Sprintf("are taken, and then lead to %v", delivery.Event), true}
	case delivery.Flagged:
		return fate{"flagged", fmt.Sprintf("are cut to %d, with truncate_flag set", kept), false}
	case len(delivery.Received) < len(delivery.Sent), isPadding(delivery.Received[kept:]):
		return fate{"truncated", fmt.Sprintf("are silently cut to %d", kept), true}
	default:
		return fate{"corrupted", fmt.Sprintf("arrive with a wrong byte at offset %d", kept), true}
	}
}

func isPadding(data []byte) bool { return len(bytes.Trim(data, "\x00")) == 0 }

func fateOfTrouble(trouble *probe.Trouble) fate {
	if trouble.Kind == probe.Blocked {
		return fate{"broken", "end in failure: " + trouble.Detail, true}
	}
	return fate{string(trouble.Kind), "are fatal: the provider " + trouble.Detail, true}
}
