package libdat

import (
	"encoding/binary"
	"math"
	"time"

	"golang.org/x/sys/unix"
)

// Library is libdat2. Each method is the DAT function of the same name, and
// checks nothing: refusing bad arguments is the library's job.
type Library struct{ Caller }

// Forever is DAT_TIMEOUT_INFINITE.
const Forever = math.MaxUint32 * time.Microsecond

func (l Library) dat(function string, args ...Arg) Return {
	return Return(l.Call(function, args...))
}

// create calls a function whose last argument receives a new handle.
func (l Library) create(function string, args ...Arg) (Handle, Return) {
	var created Handle
	ret := l.dat(function, append(args, ref(&created))...)
	return created, ret
}

// Key is what the registry looks an adapter up by.
type Key struct {
	Name         string
	Major, Minor uint32
	ThreadSafe   bool
}

// ListProviders calls dat_registry_list_providers. With no room it passes a
// null list. A count that the library leaves unset comes back as -1.
func (l Library) ListProviders(room int) (providers []ProviderInfo, count int32, ret Return) {
	size := binary.Size(ProviderInfo{})
	slots := l.Allocate(room * size)
	var list []byte
	for i := range room {
		list = binary.NativeEndian.AppendUint64(list, uint64(slots)+uint64(i*size))
	}

	count = -1
	ret = l.dat("dat_registry_list_providers", word(room), ref(&count), buffer(list))

	providers = make([]ProviderInfo, max(0, min(int(count), room)))
	for i := range providers {
		l.Call("memcpy", ref(&providers[i]), word(slots+Pointer(i*size)), word(size))
	}
	return providers, count, ret
}

// Strerror calls dat_strerror, and reports whether it gave both strings.
func (l Library) Strerror(value Return) (described bool, ret Return) {
	var major, minor Pointer
	ret = l.dat("dat_strerror", word(value), ref(&major), ref(&minor))
	return major != 0 && minor != 0, ret
}

// IAOpen calls dat_ia_openv, and has the provider make the asynchronous EVD.
func (l Library) IAOpen(key Key, asyncLength int) (ia, async Handle, ret Return) {
	threadSafe := 0
	if key.ThreadSafe {
		threadSafe = 1
	}
	ret = l.dat("dat_ia_openv", cString(key.Name), word(asyncLength), ref(&async), ref(&ia),
		word(key.Major), word(key.Minor), word(threadSafe))
	return ia, async, ret
}

// Attributes is all that dat_ia_query gives.
type Attributes struct {
	Async    Handle
	Adapter  IAAttr
	Provider ProviderAttr
}

// IAQuery calls dat_ia_query for every attribute.
func (l Library) IAQuery(ia Handle) (all Attributes, ret Return) {
	ret = l.dat("dat_ia_query", word(ia), ref(&all.Async),
		word(iaFieldAll), ref(&all.Adapter), word(providerFieldAll), ref(&all.Provider))
	return all, ret
}

// ReadAddress copies the address behind a DAT_IA_ADDRESS_PTR. It reads no more
// than a sockaddr where the family says that there is no more.
func (l Library) ReadAddress(from Pointer) (address Address) {
	copy(address[:], l.Read(from, unix.SizeofSockaddrInet4))
	if !address.IP().Is4() {
		copy(address[:], l.Read(from, len(address)))
	}
	return address
}

// IAClose calls dat_ia_close.
func (l Library) IAClose(ia Handle, flags CloseFlags) Return {
	return l.dat("dat_ia_close", word(ia), word(flags))
}

// PZCreate calls dat_pz_create.
func (l Library) PZCreate(ia Handle) (Handle, Return) {
	return l.create("dat_pz_create", word(ia))
}

// PZFree calls dat_pz_free.
func (l Library) PZFree(pz Handle) Return { return l.dat("dat_pz_free", word(pz)) }
