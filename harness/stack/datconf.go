package stack

import (
	"bytes"
	"os"
)

const (
	datOverride = "DAT_OVERRIDE"
	datRegistry = "libdat2.so.2"
)

// datConfLocations are Debian's and Fedora's.
var datConfLocations = []string{"/etc/dat.conf", "/etc/rdma/dat.conf"}

// DatConf returns the path of the dat.conf that the stack's libdat2 reads:
// $DAT_OVERRIDE, which a prefix's own file sets, or else the built-in one.
func (s Stack) DatConf() (path string, found bool) {
	if override, set := environment(s.Env()).lookup(datOverride); set {
		return s.first(s.absolute(override))
	}
	if builtIn := s.builtInDatConfs(); len(builtIn) > 0 {
		return s.first(builtIn...)
	}
	return s.first(datConfLocations...)
}

// builtInDatConfs finds the paths among libdat2's strings. It tries the one of
// its --sysconfdir, and then /etc/dat.conf.
func (s Stack) builtInDatConfs() []string {
	library, found := s.FindLibrary(datRegistry)
	if !found || !isRegular(s.HostPath(library)) {
		return nil
	}
	content, _ := os.ReadFile(s.HostPath(library))
	var paths []string
	for text := range bytes.SplitSeq(content, []byte{0}) {
		if bytes.HasPrefix(text, []byte("/")) && bytes.HasSuffix(text, []byte("/dat.conf")) && string(text) != datConfLocations[0] {
			paths = append(paths, string(text))
		}
	}
	if !bytes.Contains(content, []byte("/dat.conf\x00")) {
		return nil
	}
	return append(paths, datConfLocations[0])
}
