// Package datconf knows the static DAT registry, dat.conf: how libdat2 reads
// it, which providers it names, what hardware an entry means, and which
// entries a machine should have.
//
// Nothing here loads a provider or resolves a name.
package datconf

import (
	"strconv"
	"strings"
)

// Version is a DAT API version.
type Version struct {
	Major, Minor uint32
}

// The DAT versions that the OpenFabrics providers implement.
var (
	DAT12 = Version{Major: 1, Minor: 2}
	DAT20 = Version{Major: 2, Minor: 0}
)

// String returns the version as "2.0".
func (v Version) String() string {
	return strconv.FormatUint(uint64(v.Major), 10) + "." + strconv.FormatUint(uint64(v.Minor), 10)
}

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool {
	return v.Major < other.Major || v.Major == other.Major && v.Minor < other.Minor
}

// Key is what dat_ia_openv looks up. All three parts must match exactly.
type Key struct {
	Name       string
	API        Version
	ThreadSafe bool
}

// Entry is one line of a dat.conf.
type Entry struct {
	Key
	Library         string // as given to dlopen
	ProviderVersion string // such as "dapl.2.0"; libdat2 checks its form only
	Params          string // ia_params, such as "ib0 0"
	Platform        string // platform_params, which libdat2 ignores
	Line            int    // counted from 1
}

// String returns the entry as a line of dat.conf, without the newline.
func (e Entry) String() string {
	var fields [FieldCount]string
	for field := range FieldCount {
		fields[field] = e.Field(field)
	}
	return strings.Join(fields[:], " ")
}

// Field returns one field as it is written in a file.
func (e Entry) Field(field Field) string {
	switch field {
	case FieldName:
		return quoteIfNeeded(e.Name)
	case FieldAPI:
		return "u" + e.API.String()
	case FieldThreadSafety:
		if e.ThreadSafe {
			return ThreadSafe
		}
		return NonThreadSafe
	case FieldDefault:
		return Default
	case FieldLibrary:
		return quoteIfNeeded(e.Library)
	case FieldProviderVersion:
		return quoteIfNeeded(e.ProviderVersion)
	case FieldParams:
		return Quote(e.Params)
	default:
		return Quote(e.Platform)
	}
}

// WithParams returns a copy of the entry that has other ia_params.
func (e Entry) WithParams(device string, port int) *Entry {
	e.Params = device + " " + strconv.Itoa(port)
	return &e
}

// Quote returns the quoted field that libdat2 reads as value.
func Quote(value string) string {
	value = strings.ReplaceAll(value, `\`, `\\`)
	return `"` + strings.ReplaceAll(value, `"`, `\"`) + `"`
}

func quoteIfNeeded(value string) string {
	if value == "" || value[0] == '#' || strings.ContainsAny(value, " \t\"") {
		return Quote(value)
	}
	return value
}
