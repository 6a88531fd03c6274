package dat

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"time"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"rdmacheck/harness/probe/dat/libdat"
)

// Struggle is how a provider fared in opening, connecting to itself and
// registering memory under a fault.
type Struggle struct {
	// Refusal is the call that failed, if one did.
	Refusal string
	// Event is how the connection attempt ended, if none did.
	Event libdat.EventNumber
}

// struggle opens the entry, calls afterOpen, and goes as far as the provider lets it.
func (s *session) struggle(afterOpen func()) (seen Struggle) {
	stop := guarded(func() reply {
		a := openAdapter(s.lib, s.Entry.Key)
		afterOpen()
		c, l := link{a.newEndpoint(), a.newEndpoint()}, a.listen()
		a.register(make([]byte, 4*lowMemlock))
		must("dat_ep_connect", c.active.call(l, 3*shortTimeout, noData))
		event := l.awaitRequest(c.active)
		if event.Number == libdat.ConnectionRequest {
			must("dat_cr_accept", a.CRAccept(event.Arrival().Request, c.passive.ep, noData))
			event = a.await(c.active.evds.Connection)
		}
		seen.Event = event.Number
		return reply{}
	})
	if stop.Fault != "" {
		panic(stop)
	}
	if stop.Trouble != nil {
		seen.Refusal = stop.Trouble.Detail
	}
	return seen
}

// lowMemlock is the limit that Linux gave users before 5.16.
const lowMemlock = 64 << 10

// WithLowMemlock struggles with little locked memory. It changes only its own process.
var WithLowMemlock = define("with-low-memlock", Alone|Spoils, func(s *session) Struggle {
	var limit unix.Rlimit
	check(unix.Getrlimit(unix.RLIMIT_MEMLOCK, &limit))
	limit.Cur = min(limit.Cur, lowMemlock)
	check(unix.Setrlimit(unix.RLIMIT_MEMLOCK, &limit))
	dropCapability(unix.CAP_IPC_LOCK)
	return s.struggle(func() {})
})

// The next three change the machine and do not change it back, so they are for
// a spare. Each first undoes what another may have done to the interface.

// WithoutPermission struggles with Job.Devices closed to all but a full root.
var WithoutPermission = define("without-permission", Alone|Spoils, func(s *session) Struggle {
	s.restoreNetdev()
	for _, device := range s.Devices {
		if err := os.Chmod(device, 0); !errors.Is(err, fs.ErrNotExist) {
			check(err)
		}
	}
	dropCapability(unix.CAP_DAC_OVERRIDE)
	return s.struggle(func() {})
})

// WithAddressRemoved struggles after Job.Netdev has lost its address under an open adapter.
var WithAddressRemoved = define("with-address-removed", Alone|Spoils, func(s *session) Struggle {
	netdev, address := s.restoreNetdev()
	return s.struggle(func() { check(netlink.AddrDel(netdev, address)) })
})

// WithPortDown struggles with Job.Netdev down, which takes a software adapter's port down too.
var WithPortDown = define("with-port-down", Alone|Spoils, func(s *session) Struggle {
	netdev, _ := s.restoreNetdev()
	check(netlink.LinkSetDown(netdev))
	return s.struggle(func() {})
})

func (s *session) restoreNetdev() (netlink.Link, *netlink.Addr) {
	netdev, err := netlink.LinkByName(s.Netdev)
	check(err)
	address, err := netlink.ParseAddr(s.Address.String())
	check(err)
	check(netlink.LinkSetUp(netdev))
	check(netlink.AddrReplace(netdev, address))
	return netdev, address
}

// dropCapability holds for this thread, and for those that the library starts from it.
func dropCapability(capability uint) {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	check(unix.Capget(&header, &sets[0]))
	sets[0].Effective &^= 1 << capability
	check(unix.Capset(&header, &sets[0]))
}

// ConnectToAbsentHost calls host 254 of the adapter's /24, so it is for isolated
// machines only. It returns nil if the provider's addresses are not IPv4.
var ConnectToAbsentHost = define("connect-to-absent-host", 0, func(s *session) *Ending {
	e := s.adapter().newEndpoint()
	if !e.address.IP().Is4() {
		return nil
	}
	octets := e.address.IP().As4()
	octets[3] = 254
	host := netip.AddrFrom4(octets)

	const timeoutTicks = 15
	ret := e.EPConnect(e.ep, e.address.WithIPv4(host), firstQualifier, timeoutTicks*tick, noData)
	for range timeoutTicks {
		if ret != libdat.Success || e.state() == libdat.StateDisconnected {
			break
		}
		giveUpOn(host)
		time.Sleep(tick)
	}
	ending := e.ending(ret)
	return &ending
})

// giveUpOn ends the kernel's search for a neighbour as three seconds of
// unanswered ARP would, so that the provider hears of it before its timeout.
func giveUpOn(host netip.Addr) {
	routes, _ := netlink.RouteGet(host.AsSlice()) // Without a route there is no search.
	for _, route := range routes {
		check(netlink.NeighSet(&netlink.Neigh{LinkIndex: route.LinkIndex, IP: host.AsSlice(), State: netlink.NUD_FAILED}))
	}
}

// KillPeer kills the passive side of a connection, and follows the active side.
var KillPeer = define("kill-peer", Connects|Apart, func(s *session) Ending {
	c := s.connect()
	guarded(func() reply {
		c.passive.Die()
		return reply{}
	})
	return c.active.ending(libdat.Success)
})
