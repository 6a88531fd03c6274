package dat

import "rdmacheck/harness/probe/dat/libdat"

// Call is a call, described for a message, and what it returned.
type Call struct {
	What   string
	Return libdat.Return
}

// NullHandles passes DAT_HANDLE_NULL to functions that need a handle.
var NullHandles = define("null-handles", 0, func(s *session) []Call {
	_, query := s.lib.IAQuery(0)
	return []Call{
		{"dat_ia_query", query},
		{"dat_ia_close", s.lib.IAClose(0, libdat.Abrupt)},
		{"dat_pz_free", s.lib.PZFree(0)},
		{"dat_evd_free", s.lib.EVDFree(0)},
		{"dat_ep_free", s.lib.EPFree(0)},
	}
})

// Undescribed lists the defined codes that dat_strerror does not translate.
type Undescribed struct {
	Types, Subtypes []libdat.Return
}

// DescribeDefined has dat_strerror translate every type and every subtype.
var DescribeDefined = define("describe-defined", 0, func(s *session) (seen Undescribed) {
	translates := func(value libdat.Return) bool {
		if value != libdat.Success {
			value |= libdat.ClassError
		}
		described, ret := s.lib.Strerror(value)
		return described && ret == libdat.Success
	}
	for _, returnType := range libdat.ReturnTypes() {
		if !translates(returnType) {
			seen.Types = append(seen.Types, returnType)
		}
	}
	for subtype := range libdat.LastSubtype + 1 {
		if !translates(libdat.InvalidParameter | subtype) {
			seen.Subtypes = append(seen.Subtypes, subtype)
		}
	}
	return seen
})

// DescribeUndefined has dat_strerror translate a type that DAT does not define.
var DescribeUndefined = define("describe-undefined", 0, func(s *session) libdat.Return {
	_, ret := s.lib.Strerror(libdat.ClassError | 0xff0000)
	return ret
})

// Failures makes a provider fail in several everyday ways.
var Failures = define("failures", 0, func(s *session) []Call {
	a := s.adapter()
	evd, l, e := a.newEVD(libdat.SoftwareStream), a.listen(), a.newEndpoint()
	_, dequeue := a.EVDDequeue(evd)
	_, _, wait := a.EVDWait(evd, tick/100, 1)
	_, second := a.PSPCreate(a.ia, l.qualifier, l.evd)
	return []Call{
		{"dat_evd_dequeue on an empty queue", dequeue},
		{"dat_evd_wait that times out", wait},
		{"dat_psp_create on a qualifier in use", second},
		{"dat_ep_disconnect on a new endpoint", a.EPDisconnect(e.ep, libdat.Abrupt)},
		{"dat_evd_free on a dispatcher in use", a.EVDFree(l.evd)},
	}
})
