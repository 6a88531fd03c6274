package datconf

import (
	"strconv"
	"strings"
)

// Field is the position of a field in an entry.
type Field int

// The fields of an entry, in order.
const (
	FieldName Field = iota
	FieldAPI
	FieldThreadSafety
	FieldDefault
	FieldLibrary
	FieldProviderVersion
	FieldParams
	FieldPlatform

	// FieldCount is the number of fields in an entry.
	FieldCount
)

// The keywords of the third and fourth fields. libdat2 accepts any word that
// starts with one.
const (
	ThreadSafe    = "threadsafe"
	NonThreadSafe = "nonthreadsafe"
	Default       = "default"
	NonDefault    = "nondefault"
)

// MaxNameLength is the length in bytes of the longest name that libdat2 registers.
const MaxNameLength = 255

var fieldNames = [FieldCount]string{
	"ia_name", "api_version", "threadsafety", "default",
	"lib_path", "provider_version", "ia_params", "platform_params",
}

// String returns the name that the header of the stock dat.conf gives the field.
func (f Field) String() string {
	return fieldNames[f]
}

// acceptance is libdat2's answer to the value of one field.
type acceptance int

const (
	accepted acceptance = iota
	rejected
	// overread: a version lacks a dot, so libdat2 steps over the end of the
	// string and judges whatever follows it on the heap.
	overread
)

// Accepts reports whether libdat2 always takes value in this field.
func (f Field) Accepts(value string) bool {
	return f.judge(value) == accepted
}

func (f Field) judge(value string) acceptance {
	switch f {
	case FieldAPI:
		return judgeAPI(value)
	case FieldThreadSafety:
		return acceptIf(strings.HasPrefix(strings.TrimPrefix(value, "non"), ThreadSafe))
	case FieldDefault:
		return acceptIf(strings.HasPrefix(strings.TrimPrefix(value, "non"), Default))
	case FieldProviderVersion:
		return judgeProviderVersion(value)
	default:
		return accepted
	}
}

// judgeAPI follows dat_sr_convert_api, which lets either number be empty.
func judgeAPI(value string) acceptance {
	if value == "" || value[0] != 'u' && value[0] != 'k' {
		return rejected
	}
	major, minor, dotted := strings.Cut(value[1:], ".")
	if onlyDigits(major) && !dotted {
		return overread
	}
	return acceptIf(onlyDigits(major) && onlyDigits(minor))
}

// judgeProviderVersion follows dat_sr_convert_provider_version: id.major.minor.
func judgeProviderVersion(value string) acceptance {
	id, numbers, dotted := strings.Cut(value, ".")
	if id == "" {
		return rejected
	}
	if !dotted {
		return overread
	}
	major, minor, dotted := strings.Cut(numbers, ".")
	if major == "" || !onlyDigits(major) {
		return rejected
	}
	if !dotted {
		return overread
	}
	return acceptIf(minor != "" && onlyDigits(minor))
}

func acceptIf(condition bool) acceptance {
	if condition {
		return accepted
	}
	return rejected
}

func onlyDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

// parseAPI reads an api_version that libdat2 accepts.
func parseAPI(value string) Version {
	major, minor, _ := strings.Cut(value[1:], ".")
	return Version{Major: truncatedNumber(major), Minor: truncatedNumber(minor)}
}

// truncatedNumber is (uint32_t) strtol(digits). Like strtol, ParseInt yields
// zero for no digits and the largest value for too many.
func truncatedNumber(digits string) uint32 {
	number, _ := strconv.ParseInt(digits, 10, 64)
	return uint32(number)
}
