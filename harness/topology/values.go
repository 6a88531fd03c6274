package topology

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Numbers that profiles show in hexadecimal.
type (
	// Hex16 is a 16-bit id or mask.
	Hex16 uint16
	// Hex32 is a 32-bit id or mask.
	Hex32 uint32
	// Hex64 is a 64-bit size or mask.
	Hex64 uint64
)

// MarshalYAML implements yaml.Marshaler.
func (h Hex16) MarshalYAML() (any, error) { return plainScalar("0x%04x", uint16(h)), nil }

// MarshalYAML implements yaml.Marshaler.
func (h Hex32) MarshalYAML() (any, error) { return plainScalar("%#x", uint32(h)), nil }

// MarshalYAML implements yaml.Marshaler.
func (h Hex64) MarshalYAML() (any, error) { return plainScalar("%#x", uint64(h)), nil }

func plainScalar(format string, value any) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprintf(format, value)}
}

// GUID is an adapter's 64-bit identity.
type GUID uint64

// String has the kernel's form, 0002:c903:0000:1000.
func (g GUID) String() string {
	return fmt.Sprintf("%04x:%04x:%04x:%04x", uint16(g>>48), uint16(g>>32), uint16(g>>16), uint16(g))
}

// MarshalText implements encoding.TextMarshaler.
func (g GUID) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText takes the kernel's form, or ibstat's 0x0002c90300001000.
func (g *GUID) UnmarshalText(text []byte) error {
	digits := strings.ReplaceAll(strings.TrimPrefix(string(text), "0x"), ":", "")
	value, err := strconv.ParseUint(digits, 16, 64)
	if err != nil || len(digits) != 16 {
		return fmt.Errorf("%.60q is not a GUID such as 0002:c903:0000:1000", text)
	}
	*g = GUID(value)
	return nil
}

// Limit is a resource limit in bytes.
type Limit uint64

// Unlimited is RLIM_INFINITY.
const Unlimited Limit = math.MaxUint64

// String is a number of bytes, or "unlimited".
func (l Limit) String() string {
	if l == Unlimited {
		return "unlimited"
	}
	return strconv.FormatUint(uint64(l), 10)
}

// MarshalYAML implements yaml.Marshaler.
func (l Limit) MarshalYAML() (any, error) { return plainScalar("%s", l), nil }

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *Limit) UnmarshalYAML(node *yaml.Node) error {
	if node.Value == Unlimited.String() {
		*l = Unlimited
		return nil
	}
	bytes, err := strconv.ParseUint(node.Value, 10, 64)
	if err != nil {
		return fmt.Errorf(`%.60q is neither a number of bytes nor "unlimited"`, node.Value)
	}
	*l = Limit(bytes)
	return nil
}
