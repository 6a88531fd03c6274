package libdat

import "time"

// EVDCreate calls dat_evd_create, with no notification object.
func (l Library) EVDCreate(ia Handle, length int, stream Stream) (Handle, Return) {
	return l.create("dat_evd_create", word(ia), word(length), null, word(stream))
}

// EVDQuery calls dat_evd_query for every parameter.
func (l Library) EVDQuery(evd Handle) (param EVDParam, ret Return) {
	ret = l.dat("dat_evd_query", word(evd), word(evdFieldAll), ref(&param))
	return param, ret
}

// EVDWait calls dat_evd_wait.
func (l Library) EVDWait(evd Handle, timeout time.Duration, threshold int32) (event Event, more int32, ret Return) {
	ret = l.dat("dat_evd_wait", word(evd), word(timeout.Microseconds()), word(threshold), ref(&event), ref(&more))
	return event, more, ret
}

// EVDDequeue calls dat_evd_dequeue.
func (l Library) EVDDequeue(evd Handle) (event Event, ret Return) {
	ret = l.dat("dat_evd_dequeue", word(evd), ref(&event))
	return event, ret
}

// EVDPostSE calls dat_evd_post_se with a software event that carries token.
func (l Library) EVDPostSE(evd Handle, token uint64) Return {
	event := Event{Number: SoftwareEvent, Data: [5]uint64{token}}
	return l.dat("dat_evd_post_se", word(evd), ref(&event))
}

// EVDResize calls dat_evd_resize.
func (l Library) EVDResize(evd Handle, length int) Return {
	return l.dat("dat_evd_resize", word(evd), word(length))
}

// EVDSetUnwaitable calls dat_evd_set_unwaitable.
func (l Library) EVDSetUnwaitable(evd Handle) Return {
	return l.dat("dat_evd_set_unwaitable", word(evd))
}

// EVDFree calls dat_evd_free.
func (l Library) EVDFree(evd Handle) Return { return l.dat("dat_evd_free", word(evd)) }
