package peer

import (
	"fmt"
	"runtime"
	"syscall"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// pollPause keeps a probe from taking a whole core from someone's job.
const pollPause = time.Millisecond

// queuePair sends one message and receives one, over a reliable connection.
type queuePair struct {
	*library
	qp, sendCQ, recvCQ uintptr
	// memory is the message to send, followed by the one received.
	memory   []byte
	region   *memoryRegion
	deadline time.Time

	postSend, postRecv func(qp uintptr, request *workRequest, refused **workRequest) int32
	pollCQ             func(cq uintptr, entries int32, into *completion) int32
}

// newQueuePair returns a queue pair that is ready to receive.
func newQueuePair(lib *library, id *cmID, deadline time.Time) (*queuePair, error) {
	q := &queuePair{library: lib, deadline: deadline}
	purego.RegisterFunc(&q.postSend, id.verbs.postSend)
	purego.RegisterFunc(&q.postRecv, id.verbs.postRecv)
	purego.RegisterFunc(&q.pollCQ, id.verbs.pollCQ)

	domain := lib.allocPD(id.verbs)
	if domain == 0 {
		return nil, lib.failed("ibv_alloc_pd")
	}
	for _, cq := range []*uintptr{&q.sendCQ, &q.recvCQ} {
		if *cq = lib.createCQ(id.verbs, 2, 0, 0, 0); *cq == 0 {
			return nil, lib.failed("ibv_create_cq")
		}
	}
	attributes := &qpInitAttr{
		sendCQ: q.sendCQ, recvCQ: q.recvCQ,
		maxSendWR: 1, maxRecvWR: 1, maxSendSGE: 1, maxRecvSGE: 1,
		qpType: qpTypeRC, signalEveryOperation: 1,
	}
	if lib.createQP(id, domain, attributes) != 0 {
		return nil, lib.failed("rdma_create_qp")
	}
	q.qp = id.qp

	var err error
	if q.memory, err = unix.Mmap(-1, 0, 2*MessageBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON); err != nil {
		return nil, err
	}
	if q.region = lib.registerMR(domain, &q.memory[0], uintptr(len(q.memory)), accessLocalWrite); q.region == nil {
		return nil, lib.failed("ibv_reg_mr")
	}
	if errno := q.post(q.postRecv, MessageBytes, MessageBytes); errno != 0 {
		return nil, fmt.Errorf("ibv_post_recv: %w", errno)
	}
	return q, nil
}

func (q *queuePair) send(message []byte) error {
	length := copy(q.memory[:MessageBytes], message)
	if errno := q.post(q.postSend, 0, length); errno != 0 {
		return fmt.Errorf("ibv_post_send: %w", errno)
	}
	_, err := q.awaitCompletion(q.sendCQ)
	return err
}

func (q *queuePair) receive() ([]byte, error) {
	done, err := q.awaitCompletion(q.recvCQ)
	if err != nil {
		return nil, err
	}
	return q.memory[MessageBytes:][:min(MessageBytes, done.received)], nil
}

func (q *queuePair) post(call func(uintptr, *workRequest, **workRequest) int32, offset, length int) syscall.Errno {
	entry := &scatterEntry{address: q.region.address + uint64(offset), length: uint32(length), lkey: q.region.lkey}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(entry)
	var refused *workRequest
	return syscall.Errno(call(q.qp, &workRequest{entries: entry, count: 1, opcode: opcodeSend}, &refused))
}

func (q *queuePair) awaitCompletion(cq uintptr) (*completion, error) {
	done := &completion{}
	for {
		// The clock is read first, so that a starved probe still looks once more.
		late := time.Now().After(q.deadline)
		switch found := q.pollCQ(cq, 1, done); {
		case found < 0:
			return nil, fmt.Errorf("ibv_poll_cq returned %d", found)
		case found > 0 && done.status != 0:
			return nil, fmt.Errorf("completion status: %s", q.statusName(done.status))
		case found > 0:
			return done, nil
		case late:
			return nil, errTimedOut
		}
		time.Sleep(pollPause)
	}
}
