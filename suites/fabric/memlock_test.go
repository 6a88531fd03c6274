package fabric

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyADeliberateGrantOfIPCLockExcusesALowLimit(t *testing.T) {
	for mask, excused := range map[string]bool{
		"0000000000000000": false, // a user
		"00000000a80425fb": false, // a container
		"00000000a80465fb": true,  // a container with --cap-add IPC_LOCK
		"000001ffffffffff": false, // root
	} {
		status := "CapPrm:\t000001ffffffffff\nCapEff:\t" + mask + "\n"
		NewWithT(t).Expect(grantedIPCLock(status)).To(Equal(excused), mask)
	}
}
