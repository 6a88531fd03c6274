package dat

import (
	"testing"

	. "github.com/onsi/gomega"

	probe "rdmacheck/harness/probe/dat"
	"rdmacheck/harness/probe/dat/libdat"
)

func TestFatesAreToldApart(t *testing.T) {
	sent := []byte{1, 2, 3, 4}
	arrived := func(received ...byte) probe.Delivery {
		return probe.Delivery{Sent: sent, Arrived: true, Received: received}
	}
	flagged := arrived(1, 2)
	flagged.Flagged = true

	for name, test := range map[string]struct {
		delivery probe.Delivery
		want     fate
	}{
		"padded":         {arrived(1, 2, 3, 4, 0, 0), fate{"intact", "arrive intact", false}},
		"short":          {arrived(1, 2, 3), fate{"truncated", "are silently cut to 3", true}},
		"cut and padded": {arrived(1, 2, 0, 0, 0), fate{"truncated", "are silently cut to 2", true}},
		"flagged":        {flagged, fate{"flagged", "are cut to 2, with truncate_flag set", false}},
		"changed":        {arrived(1, 9, 3, 4), fate{"corrupted", "arrive with a wrong byte at offset 1", true}},
		"refused": {
			probe.Delivery{Sent: sent, Return: libdat.InvalidParameter},
			fate{"refused", "are refused with DAT_INVALID_PARAMETER", false},
		},
		"lost": {probe.Delivery{Sent: sent}, fate{"broken", "are taken, and then lead to no event", true}},
	} {
		t.Run(name, func(t *testing.T) { NewWithT(t).Expect(fateOf(test.delivery)).To(Equal(test.want)) })
	}
}
