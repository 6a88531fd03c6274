package libdat

import "time"

// Dispatchers are the three EVDs that an endpoint feeds.
type Dispatchers struct {
	Receives, Requests, Connection Handle
}

// PrivateData is a buffer and the size to claim for it, which may be a lie.
type PrivateData struct {
	Size  int
	Bytes []byte
}

// EPCreate calls dat_ep_create.
func (l Library) EPCreate(ia, pz Handle, evds Dispatchers, attr EPAttr) (Handle, Return) {
	return l.create("dat_ep_create", word(ia), word(pz),
		word(evds.Receives), word(evds.Requests), word(evds.Connection), ref(&attr))
}

// EPConnect calls dat_ep_connect.
func (l Library) EPConnect(ep Handle, to Address, qualifier Qualifier, timeout time.Duration, data PrivateData) Return {
	return l.dat("dat_ep_connect", word(ep), ref(&to), word(qualifier), word(timeout.Microseconds()),
		word(data.Size), buffer(data.Bytes), word(defaultFlags), word(defaultFlags))
}

// EPGetStatus calls dat_ep_get_status.
func (l Library) EPGetStatus(ep Handle) (state EPState, ret Return) {
	var receivesIdle, requestsIdle uint32
	ret = l.dat("dat_ep_get_status", word(ep), ref(&state), ref(&receivesIdle), ref(&requestsIdle))
	return state, ret
}

// EPDisconnect calls dat_ep_disconnect.
func (l Library) EPDisconnect(ep Handle, flags CloseFlags) Return {
	return l.dat("dat_ep_disconnect", word(ep), word(flags))
}

// EPReset calls dat_ep_reset.
func (l Library) EPReset(ep Handle) Return { return l.dat("dat_ep_reset", word(ep)) }

// EPFree calls dat_ep_free.
func (l Library) EPFree(ep Handle) Return { return l.dat("dat_ep_free", word(ep)) }

// PSPCreate calls dat_psp_create. The consumer supplies the endpoints.
func (l Library) PSPCreate(ia Handle, qualifier Qualifier, evd Handle) (Handle, Return) {
	return l.create("dat_psp_create", word(ia), word(qualifier), word(evd), word(defaultFlags))
}

// PSPCreateAny calls dat_psp_create_any.
func (l Library) PSPCreateAny(ia, evd Handle) (psp Handle, qualifier Qualifier, ret Return) {
	psp, ret = l.create("dat_psp_create_any", word(ia), ref(&qualifier), word(evd), word(defaultFlags))
	return psp, qualifier, ret
}

// PSPFree calls dat_psp_free.
func (l Library) PSPFree(psp Handle) Return { return l.dat("dat_psp_free", word(psp)) }

// CRQuery calls dat_cr_query for every parameter.
func (l Library) CRQuery(cr Handle) (param CRParam, ret Return) {
	ret = l.dat("dat_cr_query", word(cr), word(crFieldAll), ref(&param))
	return param, ret
}

// CRAccept calls dat_cr_accept.
func (l Library) CRAccept(cr, ep Handle, data PrivateData) Return {
	return l.dat("dat_cr_accept", word(cr), word(ep), word(data.Size), buffer(data.Bytes))
}

// CRReject calls dat_cr_reject.
func (l Library) CRReject(cr Handle, data PrivateData) Return {
	return l.dat("dat_cr_reject", word(cr), word(data.Size), buffer(data.Bytes))
}
