package dat

import (
	"math/rand/v2"

	"rdmacheck/harness/probe/dat/libdat"
)

// queueLength is the length asked of every event dispatcher.
const queueLength = 8

// adapter is an open interface adapter. Its methods take the steps that
// scenarios build on, and end the scenario if one fails.
type adapter struct {
	libdat.Library
	libdat.Attributes
	key     libdat.Key
	ia      libdat.Handle
	address libdat.Address
	pz      libdat.Handle // made on first use
}

func openAdapter(lib libdat.Library, key libdat.Key) *adapter {
	ia, _, ret := lib.IAOpen(key, queueLength)
	must("dat_ia_open", ret)
	attributes, ret := lib.IAQuery(ia)
	must("dat_ia_query", ret)
	return &adapter{Library: lib, Attributes: attributes, key: key, ia: ia, address: lib.ReadAddress(attributes.Adapter.Address)}
}

func (a *adapter) newZone() libdat.Handle {
	pz, ret := a.PZCreate(a.ia)
	must("dat_pz_create", ret)
	return pz
}

// zone is the protection zone that the adapter's endpoints and memory share.
func (a *adapter) zone() libdat.Handle {
	if a.pz == 0 {
		a.pz = a.newZone()
	}
	return a.pz
}

func (a *adapter) newEVD(stream libdat.Stream) libdat.Handle {
	evd, ret := a.EVDCreate(a.ia, queueLength, stream)
	must("dat_evd_create", ret)
	return evd
}

// poll waits one tick for an event.
func (a *adapter) poll(evd libdat.Handle) (event libdat.Event, arrived bool) {
	event, _, ret := a.EVDWait(evd, tick, 1)
	if ret.Type() == libdat.TimeoutExpired || ret.Type() == libdat.InterruptedCall {
		return libdat.Event{}, false
	}
	must("dat_evd_wait", ret)
	return event, true
}

// await returns the next event, or one numbered NoEvent if patience runs out.
func (a *adapter) await(evd libdat.Handle) libdat.Event {
	for range patience {
		if event, arrived := a.poll(evd); arrived {
			return event
		}
	}
	return libdat.Event{}
}

// listener is a public service point.
type listener struct {
	*adapter
	psp, evd  libdat.Handle
	qualifier libdat.Qualifier
}

// Qualifiers become port numbers, to which scm adds 1000. These stay below the
// ports that Linux hands out by itself.
const (
	firstQualifier = 20000
	qualifiers     = 10000
)

// listen takes a free qualifier. It draws at random so that runs which share a
// node do not race for the same ones.
func (a *adapter) listen() listener {
	const attempts = 100
	l := listener{adapter: a, evd: a.newEVD(libdat.RequestStream)}
	var ret libdat.Return
	for range attempts {
		l.qualifier = libdat.Qualifier(firstQualifier + rand.IntN(qualifiers))
		if l.psp, ret = a.PSPCreate(a.ia, l.qualifier, l.evd); ret.Type() != libdat.QualifierInUse {
			break
		}
	}
	must("dat_psp_create", ret)
	return l
}

// memory is a registered buffer.
type memory struct {
	*adapter
	region libdat.Region
	start  libdat.Pointer
	size   int
}

func (a *adapter) register(content []byte) memory {
	return a.registerIn(a.zone(), content)
}

func (a *adapter) registerIn(pz libdat.Handle, content []byte) memory {
	start := a.Allocate(len(content))
	a.Write(start, content)
	region, ret := a.LMRCreate(a.ia, pz, start, len(content))
	must("dat_lmr_create", ret)
	return memory{adapter: a, region: region, start: start, size: len(content)}
}

func (m memory) content() []byte { return m.Read(m.start, m.size) }

// part is a range of the buffer as its own side names it.
func (m memory) part(from, to int) libdat.Segment {
	return libdat.Segment{Address: m.start + libdat.Pointer(from), Length: uint32(to - from), Context: m.region.LocalContext}
}

func (m memory) whole() libdat.Segment { return m.part(0, m.size) }

// remote is the buffer as a peer names it.
func (m memory) remote() libdat.Segment {
	return libdat.Segment{Address: m.start, Length: uint32(m.size), Context: m.region.RemoteContext}
}
