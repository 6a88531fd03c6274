package libdat

import "unsafe"

// Region is what dat_lmr_create gives.
type Region struct {
	Handle                      Handle
	LocalContext, RemoteContext uint32
	Size                        uint64
	Address                     Pointer
}

// LMRCreate calls dat_lmr_create for virtual memory, with every privilege.
func (l Library) LMRCreate(ia, pz Handle, memory Pointer, size int) (region Region, ret Return) {
	// DAT_REGION_DESCRIPTION is a 16-byte union passed by value: two registers.
	ret = l.dat("dat_lmr_create", word(ia), word(defaultFlags), word(memory), null,
		word(size), word(pz), word(memPrivAll), word(defaultFlags),
		ref(&region.Handle), ref(&region.LocalContext), ref(&region.RemoteContext),
		ref(&region.Size), ref(&region.Address))
	return region, ret
}

// LMRFree calls dat_lmr_free.
func (l Library) LMRFree(lmr Handle) Return { return l.dat("dat_lmr_free", word(lmr)) }

// LMRSyncRDMAWrite calls dat_lmr_sync_rdma_write.
func (l Library) LMRSyncRDMAWrite(ia Handle, segment Segment) Return {
	return l.dat("dat_lmr_sync_rdma_write", word(ia), ref(&segment), word(1))
}

// LMRSyncRDMARead calls dat_lmr_sync_rdma_read.
func (l Library) LMRSyncRDMARead(ia Handle, segment Segment) Return {
	return l.dat("dat_lmr_sync_rdma_read", word(ia), ref(&segment), word(1))
}

// EPPostSend calls dat_ep_post_send.
func (l Library) EPPostSend(ep Handle, cookie uint64, local Segment) Return {
	return l.dat("dat_ep_post_send", word(ep), word(1), ref(&local), word(cookie), word(defaultFlags))
}

// EPPostRecv calls dat_ep_post_recv with one segment or more.
func (l Library) EPPostRecv(ep Handle, cookie uint64, local ...Segment) Return {
	list := unsafe.Slice((*byte)(unsafe.Pointer(&local[0])), len(local)*int(unsafe.Sizeof(local[0])))
	return l.dat("dat_ep_post_recv", word(ep), word(len(local)), buffer(list), word(cookie), word(defaultFlags))
}

// EPPostRDMAWrite calls dat_ep_post_rdma_write.
func (l Library) EPPostRDMAWrite(ep Handle, cookie uint64, local, remote Segment) Return {
	return l.dat("dat_ep_post_rdma_write", word(ep), word(1), ref(&local), word(cookie), ref(&remote), word(defaultFlags))
}

// EPPostRDMARead calls dat_ep_post_rdma_read.
func (l Library) EPPostRDMARead(ep Handle, cookie uint64, local, remote Segment) Return {
	return l.dat("dat_ep_post_rdma_read", word(ep), word(1), ref(&local), word(cookie), ref(&remote), word(defaultFlags))
}
